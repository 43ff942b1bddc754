-- Wording, and the quoting that keeps a user's text as text in other languages.
local text = {}

local LONGEST_LABEL = 300

---Whether every table and figure can show it.
---@return boolean
function text.is_label(value)
  return type(value) == "string" and value:find "%S" ~= nil and #value <= LONGEST_LABEL
    and utf8.len(value) ~= nil and not value:find "%c"
end

text.LABEL_RULE = ("one line of UTF-8 text, of at most %d bytes"):format(LONGEST_LABEL)

---@param number number
---@return string # 60000 as "60,000"
function text.grouped(number)
  return (("%.0f"):format(number):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

---@param count integer
---@param noun string
---@return string # "1 run", "2 runs"
function text.count(count, noun)
  return ("%s %s%s"):format(text.grouped(count), noun, count == 1 and "" or "s")
end

---@param seconds number
---@return string
function text.duration(seconds)
  if seconds < 90 then return text.count(math.ceil(seconds), "second") end
  if seconds < 90 * 60 then return text.count(math.ceil(seconds / 60), "minute") end
  return ("%.1f hours"):format(seconds / 3600)
end

---The first few names, and how many more there are.
---@param names string[]
---@param most integer
---@return string
function text.some(names, most)
  local shown = table.concat(names, ", ", 1, math.min(#names, most))
  return #names > most and ("%s and %s more"):format(shown, text.grouped(#names - most)) or shown
end

---@param line string
---@return integer # characters
function text.width(line)
  return utf8.len(line) or #line
end

---@param paragraph string
---@param width integer
---@return string[]
function text.wrap(paragraph, width)
  local lines = {}
  for word in paragraph:gmatch "%S+" do
    if lines[1] and text.width(lines[#lines]) + text.width(word) < width then
      lines[#lines] = lines[#lines] .. " " .. word
    else
      lines[#lines + 1] = word
    end
  end
  return lines
end

---A line of progress, on standard error.
---@param format string
function text.say(format, ...)
  io.stderr:write(format:format(...) .. "\n")
end

---@param word string
---@return string
function text.for_shell(word)
  return "'" .. word:gsub("'", [['\'']]) .. "'"
end

---Inside double quotes gnuplot would run backquotes, and single quotes cannot hold every text.
---@param value string
---@return string
function text.for_gnuplot(value)
  local escapes = { ["\\"] = "\\134", ['"'] = '\\"', ["`"] = "\\140", ["@"] = "\\100", ["\n"] = "\\n", ["\r"] = "\\r" }
  return '"' .. value:gsub('[\\"`@\r\n]', escapes) .. '"'
end

---@param value string
---@return string
function text.for_markdown(value)
  return (value:gsub("[\\`*_%[%]<>|&~$]", "\\%0"))
end

local latex = {
  ["\\"] = "\\textbackslash{}", ["~"] = "\\textasciitilde{}", ["^"] = "\\textasciicircum{}", ["<"] = "\\textless{}",
  [">"] = "\\textgreater{}", ["|"] = "\\textbar{}", ["`"] = "\\textasciigrave{}", ["'"] = "\\textquotesingle{}",
  ["["] = "{[}", ["]"] = "{]}", ["*"] = "{*}", ["±"] = "$\\pm$",
}
for special in ("#$%&_{}"):gmatch "." do latex[special] = "\\" .. special end
-- pdfLaTeX has Greek letters only in mathematics.
for letter, name in ([[α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta θ theta ι iota κ kappa
  λ lambda μ mu ν nu ξ xi π pi ρ rho σ sigma τ tau υ upsilon φ varphi χ chi ψ psi ω omega Γ Gamma Δ Delta
  Θ Theta Λ Lambda Ξ Xi Π Pi Σ Sigma Φ Phi Ψ Psi Ω Omega]]):gmatch "(%S+)%s+(%S+)" do
  latex[letter] = "$\\" .. name .. "$"
end

---@param value string
---@return string
function text.for_latex(value)
  return (value:gsub(utf8.charpattern, latex):gsub("%-%-+", function(dashes) return dashes:gsub("%-", "-{}") end))
end

return text
