#!/usr/bin/env bash
# A two-column paper takes a study's tables and figures as they come, whatever its names are.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

command -v pdflatex >/dev/null && kpsewhich booktabs.sty >/dev/null || exit 77

cat >paper.lua <<'LUA'
local names = {
  "≈ − ∞ x₁ ę ł ß «a» “b”", "Привет, ёж", "网络 🙂 e\u{301}", [[\end{table} $#%&_^~ [x] <|> "q" --- it's]],
  ("long/"):rep(30), ("W"):rep(90),
}
local arms = {}
for at, name in ipairs(names) do arms[at] = { name = name, lr_w = at / 100 } end
-- Every character that LaTeX has ever heard of, and many more.
local alphabets = {}
for _, range in ipairs { { 0x21, 0x7E }, { 0xA0, 0x52F }, { 0x1E00, 0x1EFF }, { 0x2000, 0x22FF }, { 0xFB00, 0xFB06 } } do
  for code = range[1], range[2] do alphabets[#alphabets + 1] = utf8.char(code) end
end
local report = {
  summary {}, summary { name = "wide", metrics = { "accuracy", "loss", "psnr", "psnr_released", "correlation" } },
  summary { name = "pivot", rows = "noise", columns = "name" }, summary { name = "narrow", width = 3.1 },
  contrast { against = { name = names[2] }, title = names[1] .. names[2] .. names[3] .. names[4] },
  lines { x = "noise", by = "name", notes = false }, confusion { where = { noise = 0, name = names[1] } },
}
for first = 1, #alphabets, 400 do
  local notes = { table.concat(alphabets, " ", first, math.min(#alphabets, first + 399)) }
  report[#report + 1] = summary { name = "letters", where = { noise = 0, name = names[1] }, notes = notes }
end
return study {
  base = include "tiny.lua", seeds = 2, quick = { epochs = 1 }, arms = arms, report = report,
  test = grid { noise = { 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8 } },
}
LUA
dbpc run paper.lua
cd results/paper
! grep -l 'resizebox\|scalebox' ./*.tex || fail "a table is scaled"
has pivot.tex '\label{tab:paper:pivot}'
has table.tex "continued"
lacks narrow.tex 'table*'
{
    printf '%s\n' '\documentclass[twocolumn]{article}' '\usepackage{booktabs,graphicx}' '\setlength{\textwidth}{6.75in}' \
        '\begin{document}' '\listoftables\newpage'
    for table in *.tex; do [[ $table == *.caption.tex ]] || printf '\\input{%s}\\clearpage\n' "$table"; done
    for figure in *.pdf; do
        printf '\\begin{figure}\\includegraphics{%s}\\caption[]{\\input{accuracy-by-noise.caption}}\\end{figure}\n' "$figure"
    done
    printf '%s\n' '\end{document}'
} >document.latex
# A draft has every box, and needs no bitmaps of fonts.
pdflatex -draftmode -interaction=nonstopmode -halt-on-error document.latex >out 2>err || fail "pdflatex failed"
! grep -a -A3 'Overfull\|Float too large' document.log || fail "something does not fit"
pdflatex -draftmode -interaction=nonstopmode -halt-on-error document.latex >out 2>err || fail "the list of tables failed"
