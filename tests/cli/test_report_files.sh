#!/usr/bin/env bash
# A report replaces only what dbpc wrote, all at once, and never a fuller report.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

write_study s 'seeds = 2, arms = grid { lr_w = { 0.01, 0.02 } }, report = { summary {}, reconstructions { where = { lr_w = 0.01 } } }'
home=results/s
picture=$home/reconstructions-lr_w-0.01.png

# Files in the way stay: the user's own, a listing of them, a folder, and a table that was edited.
mkdir -p $home/index.html
printf '%s\n' notes.txt runs.csv summary.csv >$home/files.txt
echo mine | tee $home/notes.txt $home/table.md >/dev/null
dbpc run s.lua
has err "table.md is not as dbpc wrote it"
has $home/table.dbpc.md Accuracy
is_file $home/index.dbpc.html
echo "% edited" >>$home/table.tex
dbpc report s.lua
has $home/table.tex "% edited"
is_file $home/table.dbpc.tex
equal "$(cat $home/{notes.txt,table.md} $home/files.txt | xargs)" "mine mine notes.txt runs.csv summary.csv"
rm -r $home/{table.tex,table.md,files.txt,index.html}
dbpc report s.lua
equal "$(find $home -name '*.dbpc.*')" ""
(cd $home && grep -v '^#' files.txt | sha256sum --check --quiet) || fail "files.txt has wrong checksums"

# Drawing again gives the same bytes, and drawing that fails changes nothing.
checksums $home >whole
dbpc report s.lua
unchanged whole
cp s.lua first.txt
sed -i 's/summary {}/summary { name = "other" }/' s.lua
PATH=/absent "$DBPC" report s.lua >out 2>err && fail "a report without its figures passed"
unchanged whole
is_absent $home/other.md

# An edited study takes the old report's place only once it has all its runs.
sed 's/0.02/0.03/' first.txt >s.lua
dbpc report s.lua
has out "stays, since it has 2 results that this one lacks"
unchanged whole
has $home/unfinished/runs.csv missing
dbpc run s.lua
has $home/table.md 0.03
is_absent $home/unfinished

# An added arm loses nothing, so its report goes in at once.
sed -i 's/0.03/0.03, 0.04/' s.lua
dbpc report s.lua
has $home/runs.csv missing
dbpc run s.lua

# What git carries is enough to redraw everything, and to know what a report without its runs would lose.
cp $picture picture.png
rm -r tiny $home/{.written,runs.csv,*.gp,*.pdf,*.svg} results/runs-v1/*/{*.safetensors,reconstructions.csv}
mv results/runs-v1 away
dbpc report s.lua
has out stays
has $home/table.md 0.04
mv away results/runs-v1
dbpc report s.lua
is_file "${picture%.png}.pdf"
same $picture picture.png

# A picture whose source is gone stays too.
rm $home/run-*-reconstructions.csv
dbpc report s.lua
has out "has no reconstructions.csv"
same $picture picture.png

# A folder that version 0.1.0 wrote is dbpc's own too, and is kept from a report that has none of its runs.
mkdir released
cp -r "$source_dir"/tests/cli/released/* released
cd released
easy_data
mv results/runs-v1 away
checksums results/old >whole
dbpc report old.lua
unchanged whole
mv away results/runs-v1
dbpc report old.lua
has results/old/table.tex '\label'
equal "$(find results -name '*.dbpc.*')" ""

# Ctrl-C at any rename leaves the old report or the new one. After a kill, the next report still knows its files.
cc -D_GNU_SOURCE -shared -fPIC -o fatal.so "$source_dir/tests/cli/fatal_rename.c"
swap() { echo "return study { base = include 'easy.lua', seeds = $1, report = { summary { name = '$2' } } }" >swap.lua; }
shown() { (cd "$1/swap" && sha256sum -- *.{csv,md,tex,txt,html}); }
swap 2 later
dbpc run swap.lua --results cut
cp -r cut new
swap 1 earlier
dbpc run swap.lua --results cut
cp -r cut old
swap 2 later
mixed=0
is_whole() { [[ $(shown cut) == "$(shown old)" || $(shown cut) == "$(shown new)" ]]; }
for ((rename = 1, status = 1; status != 0; rename += 3)); do
    for signal in 15 9; do
        rm -rf cut && cp -r old cut
        status=0
        RENAME=$rename SIGNAL=$signal LD_PRELOAD=$PWD/fatal.so ASAN_OPTIONS=verify_asan_link_order=0 \
            "$DBPC" report swap.lua --results cut >out 2>err || status=$?
        if [[ $signal == 9 ]] && ! is_whole; then
            mixed=$((mixed + 1))
            dbpc report swap.lua --results cut
        fi
        is_whole || fail "signal $signal at rename $rename"
    done
done
((mixed > 1)) || fail "no kill landed in the swap"
