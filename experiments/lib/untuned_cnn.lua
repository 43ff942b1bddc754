-- The MNIST CNN before any search: the paper's squared error and augmentation, with reconstruction in every batch.
-- Studies that start from here keep their stored runs when the preset is tuned again.
return preset "tuned/cnn-mnist" {
  translate = 0.1,
  output = "relu_pass",
  lr_w = 1e-3,
  beta_r = { 2, 0.3, 0.1, 0.1, 0.1, 0.02 },
  reconstruct_every = 1,
}
