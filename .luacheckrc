std = "lua54"
max_line_length = 120

-- What a preset or a study is given; docs/studies.md describes each name.
local script = {
  read_globals = {
    "preset", "include", "study", "scale", "grid", "zip", "vary", "search", "range", "log_range", "join", "cross",
    "integer_range", "filter", "tune", "summary", "comparison", "contrast", "curves", "lines", "heatmap", "tradeoff",
    "reconstructions", "generated", "latent", "create", "by_layer", "by_epoch", "published", "confusion", "filters",
    "style", "subscript", "open",
  },
}
files["experiments"] = script
files["tests"] = script
