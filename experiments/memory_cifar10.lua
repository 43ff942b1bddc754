-- The associative memory on CIFAR-10. For a copy as JPEG files, add `data=cifar10-jpeg`.
local fields = include "lib/memory_study.lua"(preset "decoder/memory-fashion" { data = "cifar10" })
-- Only the table, so that the stored results hold none of the set's images.
fields.report = { fields.report[1] }
return study(fields)
