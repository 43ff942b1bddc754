return study { base = include "easy.lua", seeds = 2, bands = { seeds = 6 } }
