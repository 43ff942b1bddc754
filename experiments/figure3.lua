-- Figure 3: accuracy on MNIST after each epoch.
local paper = include "paper_arms.lua"

local fcn, cnn = preset "released/fcn-mnist", preset "released/cnn-mnist"
-- Its seeds differ by whole classes, so their mean describes none of them.
local apart = "released/fcn-mnist"

return study {
  arms = paper.arms {
    "released/fcn-mnist", "tuned/fcn-mnist", "backprop/fcn-mnist",
    "released/cnn-mnist", "released/cnn-mnist, chosen seed", "tuned/cnn-mnist", "backprop/cnn-mnist",
  },
  report = {
    curves { name = "figure3", title = "Accuracy on MNIST", quoted = { "DBPC-FCN", "DBPC-CNN" }, apart = apart },
    curves {
      name = "detail-fcn", title = "The FCN's accuracy on MNIST, from 96%", where = { layers = fcn.layers },
      quoted = { "DBPC-FCN" }, apart = apart, y_range = { 96, 100 },
    },
    curves {
      name = "detail-cnn", title = "The CNN's accuracy on MNIST, from 98%", where = { layers = cnn.layers },
      quoted = { "DBPC-CNN" }, y_range = { 98, 100 },
    },
  },
}
