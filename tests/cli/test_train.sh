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
long=(train tiny.lua epochs=60 rotate=10 translate=0.1 "layers=conv4 fc16 fc10")
dbpc "${long[@]}" --out alone
dbpc "${long[@]}" threads=2 --out two
same alone/weights.safetensors two/weights.safetensors
interrupt KILL "epoch 3/" "${long[@]}" --out disturbed
interrupt TERM "epoch" "${long[@]}" --out disturbed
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
