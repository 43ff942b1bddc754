-- FIPC3's three-stage settings are not published. Does any other point of its authors' grid close the gap to the
-- quoted figure? Pre-training averages over 20 images where theirs takes one, so higher rates make up for that.
local function phases(pretraining, fine_tuning)
  return { epochs = pretraining + fine_tuning, pretrain_share = pretraining / (pretraining + fine_tuning) }
end

local fipc3 = preset "fipc3/fcn-mnist" (phases(2, 20))

return tune {
  title = "Tuning FIPC3",
  arms = {
    fipc3 { name = "the preset" },
    fipc3(phases(0, 22)) { name = "no pre-training" },
    fipc3(phases(2, 80)) { name = "80 epochs of fine-tuning" },
    fipc3 { name = "fine-tuning at rate 7", lr_w = 7 },
    fipc3(phases(2, 80)) { name = "80 epochs at rate 7", lr_w = 7 },
    fipc3(phases(2, 80)) { name = "80 epochs at rate 15", lr_w = 15 },
    fipc3 { name = "smaller starting weights", init_gain = 1 },
    fipc3 { name = "generation 20 times as fast", lr_generation = 0.1 },
    fipc3 { name = "pre-training 20 times as fast", lr_regression = 1, lr_generation = 0.1, lr_classifier = 0.1 },
  },
  validation = 10000,
  trial = { train_limit = 15000, seeds = 1, test_limit = 32, preview = 32 },
  rungs = {},
  seeds = 0,
  quick = { train_limit = 200 },
}
