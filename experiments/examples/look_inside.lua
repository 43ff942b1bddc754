-- Reads a trained network's activities, errors and weights, and hands the activities to NumPy.
--   dbpc run experiments/examples/look_inside.lua
-- For stored weights, put `open "FOLDER"` in place of the training.
local run = create(preset "tuned/fcn-mnist" { epochs = 1, train_limit = 6000 })
while run:epoch() do end

for layer = 2, run:layers() do
  local silent = 100 * run:activities(layer):eq(0):mean()
  local error_norm = (run:errors(layer, { count = 1000 }):flat() ^ 2):sum(2):sqrt():mean()
  print(("layer %d: %4.1f%% silent, error norm %.4f, weights' deviation %.4f"):format(
    layer, silent, error_norm, run:weights(layer - 1):std()))
end

run:activities(run:layers() - 1):save "activities.npy"
run:labels():save "labels.npy"
