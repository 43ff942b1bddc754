-- The PCX benchmark's network with a rising nudge, and the rest from pc/fcn-mnist. Not tuned. The benchmark's own
-- settings, with a constant nudge of 0.55, are pcx/mlp-mnist-pn.
return preset "pc/fcn-mnist" {
  rule = "nudged",
  layers = "3*fc128 fc10",
  translate = 0,
  rotate = 0,
  lr_w = 2e-3,
  nudge = by_epoch(function(epoch) return math.min(1, 0.3 + 0.02 * (epoch - 1)) end),
}
