-- A figure of the study's own: how far the training accuracy runs ahead of the test accuracy.
--   dbpc run experiments/examples/own_figure.lua

-- This gives the points of one run. The figure shows their means over seeds, with a line for each arm.
local function gap_by_epoch(run)
  local trained, points = run:history("train", "accuracy"), {}
  for epoch, tested in pairs(run:history("test", "accuracy")) do
    points[#points + 1] = { x = epoch, y = trained[epoch] - tested }
  end
  return points
end

return study {
  base = { rule = "backprop", layers = "fc128 fc10", epochs = 10, test_limit = 2000 },
  arms = grid { train_limit = { 500, 2000 } },
  seeds = 3,
  report = {
    figure { name = "gap", points = gap_by_epoch, x_label = "Epoch", y_label = "Training less test accuracy (points)" },
  },
}
