-- As live/fcn-mnist. Chosen by experiments/tuning/tune_live.lua in short trials on held-out images. The weight
-- decay was not searched.
return preset "tuned/cnn-mnist" {
  predictions = "live",
  readout = "settle",
  contrastive = true,
  stabilise = true,
  lambda_b = { 0.1, "...", 0 },
  lr_y = { 0.2, 0.15, 0.1, "...", 0.05, 0.001, 0.001 },
  lambda_f = { 1, "...", 30 },
  lr_w = 2e-3,
  weight_decay = 0.1,
  beta_r = { 0.3, 0.1, 0.1, 0.05, "...", 0.03, 0 },
  reconstruct_every = 1,
}
