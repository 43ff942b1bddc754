-- The paper's own mechanism, with our cures. Chosen on held-out images by experiments/tuning/tune_live.lua. The
-- winner of its last stage fell short of Table IV at layer 4, so the second beta_r is 0.05 in place of its 0.03.
return preset "tuned/fcn-mnist" {
  epochs = 20,
  output = "linear",
  predictions = "live",
  readout = "settle",
  contrastive = true,
  stabilise = true,
  iterations = 3,
  lambda_b = { 0.1, "...", 0 },
  -- The last hidden layer moves slowly, so that feedback errors hardly change the answer. The label's error has a
  -- large weight, to move that layer all the same.
  lr_y = { 0.03, "...", 0.001, 0.001 },
  lambda_f = { 1, "...", 50 },
  lr_w = 3e-4,
  weight_decay = 0.5,
  beta_r = { 0.7, 0.05, "...", 0.1, 0 },
}
