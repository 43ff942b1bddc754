-- Pixels go missing, and the network is told which. Does inferring them beat black, the mean image, or the known
-- pixels nearby? Every method meets the same holes. Then only a label is held, and the whole image is inferred.
local networks = {
  preset "tuned/fcn-mnist" { name = "DBPC, strong β" .. subscript "r", beta_r = { 1, 0.2, 0.1, 0.1 } },
  preset "tuned/fcn-mnist" { name = "DBPC" },
  preset "bpc/fcn-mnist" { name = "bPC" },
  preset "backprop/fcn-mnist" { name = "Backprop" },
}

local missing = scale == "quick" and { 0, 0.5, 0.8 } or { 0, 0.1, 0.3, 0.5, 0.7, 0.8, 0.9 }
local holes = filter(grid { missing = missing, fill = { "zero", "mean", "neighbours", "settle" } }, function(hole)
  return hole.missing > 0 or hole.fill == "zero"
end)

local function with_missing(name, share)
  return summary {
    name = name, title = ("With %.0f%% of the pixels missing"):format(100 * share),
    metrics = { "accuracy", "psnr:1", "settle_iterations:1" }, where = { missing = share },
    notes = { "bPC's weights settle in the same loop as the others', not by its own inference." },
  }
end

local function by_share_missing(name, metric)
  return lines {
    name = name, x = "missing", y = metric, by = "fill", panels = "network", panel_columns = 2,
    where = { generate = "auto" }, x_label = "Share of pixels missing",
  }
end

return study {
  title = "Filling in missing pixels",
  base = { reduced = { epochs = 3, test_limit = 1000 } },
  seeds = 3,
  quick = { epochs = 1, train_limit = 4000, test_limit = 100, seeds = 1 },
  arms = grid { network = networks },
  -- Layer 3 was chosen from the first network's pictures: 2 gives strokes, 3 digits, and 4 dim smudges.
  test = join(holes, { { name = "from a label", generate = "settle", fill_layer = 3 } }),
  report = {
    style { labels = {
      ["fill=zero"] = "black", ["fill=mean"] = "mean image", ["fill=neighbours"] = "neighbours",
      ["fill=settle"] = "settled",
    } },
    with_missing("half", 0.5),
    with_missing("most", 0.8),
    summary {
      name = "whole", title = "Whole images: classified, and generated from their label",
      metrics = { "accuracy", "generated_psnr" }, where = { generate = "settle" },
    },
    contrast { title = "Accuracy gained, with 80% missing", against = { fill = "zero" }, where = { missing = 0.8 } },
    by_share_missing("accuracy", "accuracy"),
    by_share_missing("psnr", "psnr:1"),
    lines { name = "settled", x = "missing", y = "accuracy", by = "network", where = { fill = "settle" } },
    reconstructions { panels = "network", panel_columns = 2, where = { missing = 0.8, fill = "settle" } },
    generated { panels = "network", panel_columns = 1, where = { generate = "settle" } },
  },
}
