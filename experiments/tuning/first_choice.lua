-- The winner of the first stage of tune_cnn_mnist.lua was scored on the test set too. It stays on record.
return study {
  title = "The first choice for the MNIST CNN",
  seeds = 1,
  quick = { epochs = 1, train_limit = 1000, test_limit = 500 },
  arms = {
    include "../lib/untuned_cnn.lua" {
      name = "first choice", beta_r = { 2, 0.6, 0.3, 0.3, 0.3, 0.06 }, reconstruct_every = 8,
    },
  },
  report = { summary { metrics = { "accuracy", "psnr_released:6" } } },
}
