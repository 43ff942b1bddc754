#!/usr/bin/env bash
# dbpc eval repeats a run's final values, and never scores it on the images that trained it.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

# repeats SETTINGS...: each value that eval gives is the run's last, and it leaves out none but best_epoch.
repeats() {
    rm -rf run seen
    dbpc train tiny.lua "$@" --out run
    dbpc eval run --out seen
    last() { awk -F, '$2 != "train" && $3 != "best_epoch" { last[$2 " " $3 " " $4] = $5 }
                      END { for (key in last) print key, last[key] }' "$1/metrics.csv" | sort; }
    diff <(last run) <(last seen) || fail "eval differs under $*"
}
repeats validation=6 linear_probe=12 noise=0.1 missing=0.2 fill=neighbours reconstruct_limit=5
repeats epochs=3 readout=settle lambda_b=0.2 predictions=live "lr_y={{0.1},{0.2},{0.05}}" "iterations={{2},{3},{5}}"
repeats rule=pc "layers=conv4 norm drop0.2 fc10" validation=6 label_noise=0.3 test_limit=12
repeats epochs=6 validation=8 patience=2 stop_on=loss readout=settle lambda_b=0.3 predictions=live lr_w=0.03 \
    "lr_y={{0.1},{0.1},{0.1},{0.2},{0.3},{0.05}}" recall=5 pca=12
has run/run.json final_epoch
repeats tasks="0-4 5-9" task_outputs=shared generate=feedback

# The outputs are those from which the class was chosen.
largest() { awk -F, 'NR > 1 { best = 6; for (i = 7; i <= NF; i++) if ($i > $best) best = i; print best - 6 }' "$1"; }
has seen/predictions.csv file,score0,score1,
equal "$(largest seen/predictions.csv)" "$(cell seen/predictions.csv predicted)"
equal "$(awk -F, 'NR > 1 && $4 != $3 "/" $3 + 5' seen/predictions.csv)" ""

easy_data
cp easy/train.csv all.csv
dbpc train easy.lua data=all.csv validation=20 --out drawn
cp all.csv copy.csv
dbpc eval drawn copy.csv
has out "24 test images"
dbpc eval drawn data_invert=true
refuses data_seed eval drawn data_seed=2
refuses "held out 20" eval drawn validation=40
head -4 easy/test.csv >>all.csv
refuses "has changed since the run" eval drawn
echo 'open("drawn")' >opens.lua
refuses "has changed since the run" run opens.lua

# Test images in a file of their own stay test images.
dbpc train easy.lua validation=20 --out declared
head -4 easy/test.csv >>easy/train.csv
dbpc eval declared --out grown
has err "validation images are lost"
lacks grown/metrics.csv validation
equal "$(cell grown/metrics.csv value metric=accuracy)" \
    "$(cell declared/metrics.csv value metric=accuracy split=test epoch=4)"

# A study's metric may build on one that only the last epoch has, and its arms are measured by name.
write_study sweep 'seeds = 2, arms = grid { lr_w = { 0.01, 0.03 } }, test = grid { noise = { 0.5 } },
    metrics = { probed = function(run) return run:metric(run:split(), "linear_accuracy", 2) end }'
refuses "not trained yet" eval sweep.lua --arm "lr_w=0.01"
dbpc run sweep.lua linear_probe=20 --jobs 1
is_of() { equal "$(cell seen/metrics.csv value metric=loss | xargs printf %.5f)" \
    "$(cell results/sweep/runs.csv value metric=loss split=test "arm=$1" "seed=$2" | xargs printf %.5f)"; }
dbpc eval sweep.lua --arm "lr_w=0.03" --seed 2 --out seen
is_of "lr_w=0.03, tested: noise=0.5" 2
has err "The arm 'lr_w=0.03, tested: noise=0.5', seed 2"
refuses "lr_w=0.01" eval sweep.lua
refuses "study" eval declared --arm "lr_w=0.01"

# Kernel sets round differently, so weights are measured with the set that their run asked for.
dbpc train tiny.lua "layers=conv3 pool2 fc10" kernels=portable epochs=1 --out portable
dbpc eval portable --out again
equal "$(cell again/metrics.csv value split=test)" "$(cell portable/metrics.csv value split=test)"

# A table's columns are matched by name to those that the run trained on.
measured() { # the header, then the awk fields in that order
    echo "$1"
    awk -v OFS=, "BEGIN { for (i = 0; i < 40; i++) {
        y = i % 2; a = 200 * y + i; b = 240 - a; c = i * 37 % 256; d = i * 91 % 256; print $2 } }"
}
accuracy_on() { dbpc eval named "$1" --out matched && cell matched/metrics.csv value metric=accuracy; }
mkdir table
measured y,a,b,c,d y,a,b,c,d | tee table/train.csv >table/test.csv
dbpc train easy.lua data=table "layers=fc8 fc2" --out named
measured B,y,a,c,d b,y,a,c,d >swapped.csv
equal "$(accuracy_on swapped.csv)" 100
printf 'y,a,b,c,d\n1,200.1,40,9,9\n1,200.4,40,9,9\n' >alike.csv
equal "$(accuracy_on alike.csv)" 100
measured y,b,a,c,e y,b,a,c,d >odd.csv
refuses "a column 'e'" eval named odd.csv
measured y,b,a,c,d y,b,a,c,d >table/train.csv
equal "$(accuracy_on table)" 100
cp -r table moved
cat >opens.lua <<'LUA'
for _, changes in ipairs { {}, { data = "moved" } } do
  local run = open("named", changes)
  assert(run:guesses():eq(run:labels()):mean() == 1)
end
LUA
dbpc run opens.lua

# A copy with its columns moved is still the run's own data, so only its held-out rows are tests.
measured y,a,b,c,d y,a,b,c,d >whole.csv
dbpc train easy.lua data=whole.csv "layers=fc8 fc2" --out held
measured y,b,a,c,d y,b,a,c,d >turned.csv
dbpc eval held turned.csv
has out "8 test images"

# `open` reads other data as `eval` does: classes by name, and pixels in the run's way.
trees() { # the classes of each row in turn
    awk -v names="$1" 'BEGIN { print "label,a,b,c,d"; count = split(names, name)
        for (i = 0; i < 60; i++) { tree = name[i % count + 1]
            print tree "," 200 * (tree == "ash") + i % 50 "," 200 * (tree == "elm") + i % 40 "," \
                200 * (tree == "oak") + i % 30 "," i * 91 % 256 } }'
}
trees "ash elm oak" >three.csv
trees "elm oak" >two.csv
trees "elm fir oak" >mixed.csv
trees "fir yew" >foreign.csv
dbpc train easy.lua data=three.csv data_invert=true data_seed=3 "layers=fc16 fc3" epochs=20 --out trees
cp three.csv same.csv
cat >opens.lua <<'LUA'
local two = open("trees", { data = "two.csv" })
assert(two:guesses():eq(two:labels()):mean() == 1)
assert(open("trees", { data = "same.csv" }):labels():eq(open("trees"):labels()):mean() == 1)
local share_of_yews = open("trees", { data = "foreign.csv" }):labels():mean()
assert(0 < share_of_yews and share_of_yews < 1)
LUA
dbpc run opens.lua
has err "knows none of these classes"
echo 'open("trees", { data = "mixed.csv" })' >opens.lua
refuses "no class named 'fir'" run opens.lua
trees "Elm Oak" >mixed.csv
refuses "no class named" run opens.lua
trees "0 1 2" >numbered.csv
dbpc train easy.lua data=numbered.csv "layers=fc16 fc3" --out numbered
seed=0
for class in 1 2 other; do
    mkdir -p "mixed/$class"
    dbpc data numbered.csv "data_seed=$((++seed))"
    for i in 1 2 3 4 5; do cp dbpc-sheet.png "mixed/$class/$class-$i.png"; done
done
echo 'open("numbered", { data = "mixed", data_size = "2x2", data_colour = "grey" })' >opens.lua
refuses "no class named 'other'" run opens.lua

# A script that names data gets all of it, in the run's colours, and with the labels that it asks for.
dbpc train easy.lua data=three.csv "layers=fc16 fc3" data_colour=colour --out coloured
cut -d, -f2- two.csv >bare.csv
dbpc train easy.lua data=three.csv "layers=fc16 fc3" test_limit=5 --out limited
echo 'return { rule = "generative", layers = "fc4 fc2", epochs = 1 }' >codes.lua
dbpc train codes.lua data=three.csv data_label=none --out unlabelled
cat >opens.lua <<'LUA'
assert(open("limited", { data = "three.csv" }):labels():shape()[1] == 12)
assert(open("coloured", { data = "two.csv" }):activities(1):shape()[2] == 3)
assert(open("unlabelled", { data = "two.csv", data_label = "" }):labels():mean() > 0)
local chars = open("unlabelled", { data = "mixed", data_label = "", data_size = "2x2", data_colour = "grey" })
assert(chars:labels():mean() > 0)
local bare = open("unlabelled", { data = "bare.csv" })
assert(#bare:activities(2) == 12 and not pcall(bare.labels, bare))
LUA
dbpc run opens.lua

# A record with no names takes the columns in order.
python3 -c 'import json; run = json.load(open("named/run.json")); del run["column_names"]
json.dump(run, open("named/run.json", "w"))'
equal "$(accuracy_on table/test.csv)" 100
