-- Does reconstructing images without labels help a classifier that has few? Each rule is trained in three ways, which
-- all see the same labelled images equally often. Each way gets four candidates, judged on held-out images.
local BATCH, CLASSES = 100, 10

local methods = {
  preset "tuned/fcn-mnist" { name = "DBPC", translate = 0, rotate = 0, beta_r = function(s) return s.weight end },
  {
    name = "Backprop", rule = "semisupervised", init = "he", schedule = "cosine",
    reconstruction = function(s) return s.weight / 10 end,
  },
}

local function labels(s) return s.labels end
-- As many updates as there are batches with a label among all the images.
local function labelled_share_of_batch(s) return math.max(1, BATCH * CLASSES * s.labels // s.train_limit) end

local reconstructing = grid { lr_w = { 1e-3, 4e-3 }, weight = { 0.03, 1 } }
local ways = join(
  cross(grid { way = { { name = "with unlabelled", labels_per_class = labels, batch = BATCH } } }, reconstructing),
  cross(grid { way = { { name = "labelled only", per_class = labels, batch = labelled_share_of_batch } } },
    reconstructing),
  -- The very same batches as with the unlabelled images, which then teach nothing.
  grid {
    way = { { name = "no reconstruction", labels_per_class = labels, batch = BATCH } },
    lr_w = { 1e-3, 2e-3, 4e-3, 8e-3 }, weight = { 0 },
  }
)

return tune {
  title = "Few labels",
  base = { data = "mnist", layers = "fc128 fc64 fc10", train_limit = 20000, epochs = 8, skip = "reconstructions" },
  arms = cross(grid { method = methods, labels = scale == "quick" and { 1, 10 } or { 1, 10, 100, 1000 } }, ways),
  by = { "method", "way", "labels" },
  validation = 2000,
  rungs = {},
  seeds = 3,
  quick = { train_limit = 1000, epochs = 2, test_limit = 500, seeds = 2 },
  report = {
    style { labels = { labels = "Labels a class", way = "Training" } },
    lines { name = "accuracy", x = "labels", by = "way", panels = "method", log_x = true },
    trials { x = "lr_w" },
    summary { rows = { "method", "way" }, columns = "labels", metrics = { "accuracy" } },
    contrast { against = { way = "no reconstruction" } },
    contrast {
      name = "unlabelled", against = { way = "labelled only" },
      where = { way = { "with unlabelled", "labelled only" } },
    },
  },
}
