-- For `dbpc regress`. regress.bands.csv holds the bands, and `dbpc regress ... --update` derives them again.
if scale == "full" then
  -- The reported accuracies, with the spread of the reported runs.
  local paper = include "paper_arms.lua"
  return study { arms = paper.arms(paper.names()), bands = { metrics = { "accuracy" } } }
end

-- Short runs through each path of the engine: the one sweep and the loop, dense and convolutional.
return study {
  base = { epochs = 1, test_limit = 1000 },
  seeds = 2,
  arms = {
    preset "released/fcn-mnist" { name = "released FCN", train_limit = 6000 },
    preset "tuned/fcn-mnist" { name = "tuned FCN", train_limit = 6000 },
    preset "tuned/fcn-mnist" {
      name = "live FCN", layers = "fc200 fc100 fc50 fc10", predictions = "live", iterations = 5, train_limit = 6000,
    },
    preset "tuned/cnn-mnist" { name = "tuned CNN", train_limit = 2000, test_limit = 500 },
    preset "pc/fcn-mnist" { name = "PC", layers = "fc200 fc100 fc50 fc10", train_limit = 6000 },
    preset "backprop/fcn-mnist" { name = "backprop MLP", train_limit = 6000 },
  },
  bands = { seeds = 10, metrics = { "accuracy", "psnr" } },
}
