-- Text survives the languages that it is written into.
local csv = require "csv"
local latex_text = require "plots.text.latex_text"
local processes = require "native.processes"
local text = require "text"

local pieces = { "'", '"', "`", "\\", "@", "$", "%", " ", "#", ";", ",", "n", "0", "λ", "(", "*", "&" }
local samples = {}
for _, first in ipairs(pieces) do
  for _, second in ipairs(pieces) do samples[#samples + 1] = "x" .. first .. second .. first end
end
local wanted = table.concat(samples, "\n") .. "\n"

local function echoed(command, write)
  local lines = {}
  for at, sample in ipairs(samples) do lines[at] = write(sample) end
  command[#command + 1] = table.concat(lines, "; ")
  local status, output = processes.execute(command)
  assert(status == 0 and output == wanted, command[1] .. " changed the text: " .. output)
end
echoed({ "sh", "-c" }, function(sample) return "printf '%s\\n' " .. text.for_shell(sample) end)
echoed({ "gnuplot", "-d", "-e" }, function(sample) return "print " .. text.for_gnuplot(sample) end)

local records = {}
for at, sample in ipairs(samples) do records[at] = { name = sample, value = -at / 8 } end
for at, record in ipairs(csv.records(csv.parse(csv.format({ "name", "value" }, records), "test"))) do
  assert(record.name == samples[at] and tonumber(record.value) == -at / 8, record.name)
end
assert(csv.format({ "a" }, { { a = "=1+1" }, { a = "-x" }, { a = "@y" } }) == "a\n'=1+1\n'-x\n'@y\n")

assert(latex_text.of "[a_b] 5% -- λ~" == "{[}a\\_b{]} 5\\% -{}-{} $\\lambda$\\textasciitilde{}")
assert(text.grouped(999) == "999" and text.grouped(1225000) == "1,225,000" and text.grouped(424848) == "424,848")
assert(not text.is_label "a\nb" and not text.is_label "\xFF" and not text.is_label " ")
