#!/usr/bin/env bash
# dbpc train: config files, stopping, resuming, and the folder of a run.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

# A copy of the program needs no other file.
cp "$DBPC" copied
DBPC=$PWD/copied
dbpc presets
has out released/cnn-fashion
dbpc presets released/fcn-mnist
has out optimizer=adam_released
dbpc options
has out lambda_b
dbpc --version
has out dbpc
dbpc train --help
has out --out

# A file as Windows saves it, in another folder, whose paths start there.
mkdir elsewhere
printf '\xEF\xBB\xBFlocal s = preset "tuned/fcn-mnist"\r\ns.data = "../tiny"\r\nreturn s\r\n' >elsewhere/run.lua
dbpc train elsewhere/run.lua epochs=1 "layers=fc8 fc10" "beta_r={1, 0.5}" --out first
has out accuracy
has err images/s
has first/run.json '"epochs": 1'
cp first/weights.safetensors kept
refuses "different run" train elsewhere/run.lua epochs=2 "layers=fc8 fc10" beta_r=1 --out first
same kept first/weights.safetensors

# Killed, stopped, or on two threads, a run ends with the same bits.
long=(train tiny.lua epochs=100 rotate=10 translate=0.1 "layers=conv4 fc16 fc10")
dbpc "${long[@]}" --out alone
dbpc "${long[@]}" threads=2 --out two
same alone/weights.safetensors two/weights.safetensors
interrupt KILL "epoch 3/" "${long[@]}" --out disturbed
equal "$status" 137
has disturbed/run.json '"running"'
interrupt TERM "epoch" "${long[@]}" --out disturbed
has disturbed/run.json '"running"'
dbpc "${long[@]}" --out disturbed
same alone/weights.safetensors disturbed/weights.safetensors
same alone/metrics.csv disturbed/metrics.csv

for signal in INT TERM; do
    interrupt "$signal" "epoch" train tiny.lua epochs=100000 --out "endless-$signal"
    equal "$status" 1
    has err "repeat the command"
    is_file "endless-$signal/checkpoint.safetensors"
done

"$DBPC" train tiny.lua epochs=100000 --out busy 2>busy.log &
wait_until test -e busy/metrics.csv
exits 1 train tiny.lua epochs=100000 --out busy
has err "another process"
kill $!

exits 1 train tiny.lua optimizer=sgd lr_w=1e6 activation=linear output=linear --out wild
has wild/run.json diverged
dbpc train tiny.lua init=normal init_std=0 --out idle
has idle/run.json collapsed
exits 1 train tiny.lua lr_y=5 --out exploded
has err exploded

# A file of metrics that has lost its last line is not the run's result.
sed -i '$d' two/metrics.csv
refuses two/metrics.csv "${long[@]}" --out two

# Stored weights settle, and say when they did not.
dbpc eval alone missing=0.5 fill=settle reconstruct=settle generate=settle linear_probe=20 test_limit=3 --out seen
lacks err settle_limit
is_file seen/generated.png
equal "$(cell seen/metrics.csv layer metric=settle_iterations | xargs)" "1 2 3 4"
equal "$(cell seen/metrics.csv layer metric=linear_accuracy | xargs)" "1 2 3 4"
dbpc eval alone reconstruct=settle settle_limit=1
has err settle_limit

# A class's name stays text in a spreadsheet, and a limit on sorted images names the right ones.
{
    echo label,a,b,c,d
    for _ in 1 2 3 4 5 6; do echo "=1+1,255,0,0,0"; done
    for _ in 1 2 3 4 5 6; do echo "plain,0,0,0,255"; done
} >named.csv
{ cat named.csv && echo "plain,0,0,0,250"; } >more.csv
dbpc train tiny.lua data=named.csv layers=fc2 epochs=30 --out named
dbpc eval named more.csv test_limit=2 --out names
equal "$(cell names/predictions.csv name image=1)" "'=1+1"
equal "$(cell names/predictions.csv name image=7)" plain

# An evaluation replaces an earlier one's files, and nobody else's.
dbpc eval named --out names
for name in metrics.csv predictions.csv reconstructions.png layer2/1.png; do
    mkdir -p "mine/$(dirname "$name")"
    echo mine >"mine/$name"
    refuses "mine/${name%/*}" eval named --layer 2 --out mine
    equal "$(find mine -type f -exec cat {} +)" mine
    rm -r mine
done
