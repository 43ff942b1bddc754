return study(include "lib/memory_study.lua"(preset "decoder/memory-fashion"))
