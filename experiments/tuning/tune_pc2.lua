-- With unit variances PC-2's accuracy falls back in the middle of training. These are the variances tried: those,
-- a looser output as Whittington and Bogacz describe, and the authors' own.
return tune {
  title = "Tuning PC-2",
  base = preset "pc2/fcn-mnist",
  arms = {
    { name = "unit variances", variance = 1 },
    { name = "looser output", variance = { 1, 1, 10 } },
    { name = "authors' variances", variance = { 3, 20, 100 } },
  },
  validation = 5000,
  trial = { epochs = 3, seeds = 1, test_limit = 100 },
  rungs = {},
  seeds = 0,
  quick = { train_limit = 1000 },
}
