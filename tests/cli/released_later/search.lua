return tune {
  base = include "easy.lua", arms = grid { lr_w = { 0.0001, 0.01 } }, validation = 40, rungs = { 1 }, keep = 0.5,
  report = { summary {} },
}
