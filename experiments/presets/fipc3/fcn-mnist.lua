-- The rates of the authors' one-stage demonstration; their three-stage settings are not published. The first
-- two of the 22 epochs pre-train, on 20 images at a time where the authors take one. Their fine-tuning rate of
-- 10 learns nothing at this size, and 2.5 comes from their search grid.
return {
  rule = "fipc3",
  data = "mnist",
  layers = "fc1000 fc400 fc100 fc10",
  epochs = 22,
  pretrain_share = 2 / 22,
  pretrain_batch = 20,
  batch = 100,
  bias = true,
  init = "xavier",
  init_gain = 4,
  lr_w = 2.5,
}
