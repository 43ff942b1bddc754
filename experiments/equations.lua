-- How well does the paper learn as written, with live predictions, feedback errors, SGD and settling at test time?
return study {
  title = "The paper's equations on MNIST",
  arms = {
    preset "equations/fcn-mnist" { seeds = 3 },
    preset "equations/cnn-mnist" { seeds = 1, reduced = { epochs = 3, train_limit = 8000 } },
  },
  quick = { seeds = 1, epochs = 2, train_limit = 1000, test_limit = 500 },
  report = {
    summary { metrics = { "accuracy", "psnr:2" }, best = false },
    curves { labels = { ["equations/fcn-mnist"] = "FCN", ["equations/cnn-mnist"] = "CNN" } },
  },
}
