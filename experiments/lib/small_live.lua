-- The small live DBPC of the sweeps. All layers move at one rate, so that feedback errors do reach the answer. It
-- then needs a strong weight decay: without one, it collapsed on held-out images.
return {
  rule = "dbpc",
  data = "mnist",
  layers = "2*fc64 fc10",
  epochs = 5,
  batch = 64,
  output = "linear",
  predictions = "live",
  readout = "settle",
  contrastive = true,
  stabilise = true,
  iterations = 4,
  lr_y = 0.05,
  lambda_b = { 0.1, "...", 0 },
  beta_r = { 0.3, "...", 0 },
  schedule = "cosine",
  lr_w = 1e-3,
  weight_decay = 1,
  reconstruct_limit = 1000,
}
