#!/usr/bin/env bash
# Each study file, scale and set of overrides has a report of its own, and none replaces another.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

write_study s 'seeds = 3, quick = { epochs = 1 }, report = { summary {} }'
home=results/s
shows() { equal "$(cell "$1/summary.csv" epochs metric=accuracy split=test),$(cell "$1/summary.csv" seeds metric=accuracy split=test)" "$2"; }

dbpc run s.lua scale=full
cp $home/table.tex full.tex
echo mine >$home/notes.txt

# A report is the same from wherever it is made.
checksums results >stored
mkdir below
(cd below && dbpc report "$scratch/s.lua" --results ../results)
unchanged stored

# A look changes nothing that is stored, and is not remembered.
dbpc report s.lua scale=full seeds=2
has out "are in $home/others/full-seeds=2-"
shows $home/others/full-seeds=2-* 2,2
dbpc report s.lua seeds=2
has err "The last run had scale=full"
dbpc report s.lua
unchanged stored

# The study's folder shows the last run. What it held is kept whole, and comes back when that is run again.
dbpc run s.lua
has err "it is kept in $home/others/full-"
shows $home 1,3
full=$(echo $home/others/full-??????)
same full.tex "$full/table.tex"
dbpc report s.lua scale=full
has out "are in $full"
shows $home 1,3
dbpc run s.lua scale=full
lacks err epoch
same full.tex $home/table.tex
is_absent "$full"
shows $home/others/quick-?????? 1,3
has $home/notes.txt mine

# A run that has not ended leaves the report in place, though `report` then follows it.
interrupt KILL epoch run s.lua epochs=100000
same full.tex $home/table.tex
dbpc report s.lua
has out "Missing or unfinished: 3 of 3"
same full.tex "$full/table.tex"
dbpc run s.lua scale=full

# Another file of the same name, even with the same text, and even once the first has gone.
mkdir other
cp -r s.lua tiny other
sed 's/fc16/fc9/' tiny.lua >other/tiny.lua
mv s.lua away.lua
dbpc run other/s.lua scale=full
same full.tex "$full/table.tex"
mv away.lua s.lua
dbpc report s.lua
has out "are in $full"
dbpc report other/s.lua
lacks out others

# A study that has only moved keeps its report.
mv other moved
ls $home/others >folders
(cd moved && dbpc run s.lua scale=full --results ../results)
equal "$(ls $home/others)" "$(cat folders)"

# A study.json that is not dbpc's stays, and stops the run before any training.
mkdir -p theirs/s
echo '{"format": "A4"}' >theirs/s/study.json
refuses "move it away" run s.lua --results theirs
has theirs/s/study.json A4
is_absent theirs/runs-v1

# Threads are an override like any other where they are an axis.
write_study timed 'arms = grid { threads = { 1, 2 } }, report = {}'
dbpc run timed.lua
cp results/timed/runs.csv both.csv
dbpc run timed.lua threads=1
same both.csv results/timed/others/*/runs.csv

# Neither the data nor the starting weights are needed for a report.
dbpc train tiny.lua --out start
write_study later 'seeds = 2, arms = { { name = "on", init_from = "start/weights.safetensors" } }, report = {}'
dbpc run later.lua
rm -r start tiny
dbpc report later.lua scale=quick seeds=1
shows results/later/others/quick-seeds=1-* 2,1
dbpc report later.lua
shows results/later 2,2
