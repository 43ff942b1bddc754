-- Any text as LaTeX that pdfLaTeX compiles with no package.
local text = require "text"

local latex_text = {}

local known = {
  ["\\"] = "\\textbackslash{}", ["~"] = "\\textasciitilde{}", ["^"] = "\\textasciicircum{}", ["<"] = "\\textless{}",
  [">"] = "\\textgreater{}", ["|"] = "\\textbar{}", ["`"] = "\\textasciigrave{}", ["'"] = "\\textquotesingle{}",
  ['"'] = '\\texttt{"}', ["["] = "{[}", ["]"] = "{]}", ["*"] = "{*}", ["–"] = "{--}", ["—"] = "{---}",
  ["…"] = "\\dots{}", ["\u{A0}"] = "~", ["\0"] = "{}",
}
for special in ("#$%&_{}"):gmatch "." do known[special] = "\\" .. special end
for character, formula in ([[α \alpha β \beta γ \gamma δ \delta ε \varepsilon ζ \zeta η \eta θ \theta ι \iota
  κ \kappa λ \lambda μ \mu ν \nu ξ \xi ο o π \pi ρ \rho ς \varsigma σ \sigma τ \tau υ \upsilon φ \varphi χ \chi
  ψ \psi ω \omega ϵ \epsilon ϕ \phi Γ \Gamma Δ \Delta Θ \Theta Λ \Lambda Ξ \Xi Π \Pi Σ \Sigma Υ \Upsilon Φ \Phi
  Ψ \Psi Ω \Omega µ \mu ± \pm ∓ \mp − - × \times ÷ \div · \cdot ° ^\circ ≈ \approx ∼ \sim ≠ \neq ≡ \equiv
  ≤ \leq ≥ \geq ≪ \ll ≫ \gg ∝ \propto ∞ \infty √ \surd ∂ \partial ∇ \nabla ∑ \Sigma ∈ \in ∅ \emptyset ℓ \ell
  ‖ \| ′ ' ← \leftarrow → \rightarrow ↑ \uparrow ↓ \downarrow ↔ \leftrightarrow ⇒ \Rightarrow ⊙ \odot ⊗ \otimes
  ⊕ \oplus ⊤ \top † \dagger ‡ \ddagger ⁺ ^+ ⁻ ^- ₊ _+ ₋ _-]]):gmatch "(%S+)%s+(%S+)" do
  known[character] = "$" .. formula .. "$"
end
for digit, raised in ipairs { "⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹" } do
  known[raised], known[utf8.char(0x2080 + digit - 1)] = ("$^%d$"):format(digit - 1), ("$_%d$"):format(digit - 1)
end

-- For documents without Cyrillic fonts: the letters from U+0430 on, in Latin ones.
local romanised = {}
local code = 0x430
for letters in ("a b v g d e zh z i j k l m n o p r s t u f kh c ch sh shch '' y ' e ju ja "
  .. "e e dj gj je dz i ji j lj nj c kj i u dz"):gmatch "%S+" do
  romanised[code], romanised[code - (code < 0x450 and 0x20 or 0x50)] = letters, letters:gsub("^%l", string.upper)
  code = code + 1
end

---What is printed for a character that the document has no font for.
---@param character string
---@return string
function latex_text.stand_in(character)
  return romanised[utf8.codepoint(character)] or ("(U+%04X)"):format(utf8.codepoint(character))
end

-- XeLaTeX and LuaLaTeX take any character, and pdfLaTeX those of the font encodings that the document loads.
local DEFINITION = [[
\protected\gdef\dbpcchar#1#2#3{\ifdefined\Umathchar#1\else\ifcsname u8:\detokenize{#1}\endcsname
\ifcsname T@#2\endcsname{\fontencoding{#2}\selectfont#1}\else#3\fi\else#3\fi\fi}%
]]

-- The font encoding that may have a character, by its block of 256: Latin, Cyrillic and punctuation.
local ENCODINGS = { [0] = "T1", [1] = "T1", [4] = "T2A", [0x20] = "T1" }

local function escape_character(character)
  if known[character] or #character == 1 then return known[character] end
  local block = utf8.codepoint(character) >> 8
  local encoding = ENCODINGS[block] or "none"
  return ("\\dbpcchar{%s}{%s}{%s}"):format(character, encoding, latex_text.stand_in(character))
end

local function escape(plain)
  local without_ligatures = plain:gsub("%-%-+", function(dashes) return ("-\0"):rep(#dashes) end)
  return (without_ligatures:gsub(utf8.charpattern, escape_character):gsub("(%a)\\textquotesingle{}([%a ])", "%1'%2"))
end

---@param label string
---@return string
function latex_text.of(label)
  return text.render(text.printable(label), escape, "\\textsubscript{", "}")
end

---Like `of`, with places to break in words that would overrun a line.
---@param paragraph string
---@return string
function latex_text.flowing(paragraph)
  return (text.printable(paragraph):gsub("%S+", function(word)
    local pieces = text.wrap(word, 16)
    for at, piece in ipairs(pieces) do pieces[at] = latex_text.of(piece) end
    return table.concat(pieces, "\\allowbreak{}")
  end))
end

---Like `of`, without anything that needs `file`'s definition.
---@param label string
---@return string
function latex_text.bare(label)
  return (latex_text.of(label):gsub("\\dbpcchar%b{}%b{}(%b{})", "%1"))
end

---@param body string
---@return string # with the definition that it needs
function latex_text.file(body)
  return (body:find("\\dbpcchar", 1, true) and DEFINITION or "") .. body
end

---@param label string
---@return string # the ASCII or the mathematics that is as wide as it may come out
function latex_text.widest(label)
  return (label:gsub(utf8.charpattern, function(character)
    if #character == 1 or known[character] or utf8.codepoint(character) >> 8 == 0xF8 then return nil end
    return utf8.codepoint(character) < 0x180 and "G" or latex_text.stand_in(character) .. "i"
  end))
end

return latex_text
