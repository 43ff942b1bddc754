-- The CIFAR-10 settings of the authors' code, without the output's mask. It has not been run in full.
-- None of their networks has the journal's 1.109M parameters; this one has 1.191M. They standardise each channel
-- by itself, and these are the means of their three figures. Five iterations carry no classification error to the
-- lowest two links.
return preset "unmasked/cnn-mnist" {
  data = "cifar10",
  layers = "conv16 conv32 conv32 conv64 conv64 conv96 conv96 fc10",
  epochs = 100,
  input_mean = 0.4734,
  input_std = 0.2009,
  lr_y = 0.01,
  lr_w = 1e-4,
  beta_c = 1,
  beta_r = 0.1,
}
