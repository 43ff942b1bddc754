#!/usr/bin/env bash
# dbpc net, which rules take which networks, and lists by link and by epoch.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"

total() { awk '$1 == "total" { print $2 }' out; }
dbpc net mobilenet/cnn-mnist
equal "$(total)" 2236106
dbpc net googlenet/cnn-mnist
equal "$(total)" 5603882
dbpc net "conv8k5s2 norm 2*res(dw) avg fc10" data=tiny bias=true
equal "$(awk '$1 == 2 { print $2, $3, $4 }' out)" "8x6x6 216 7200"
equal "$(total)" $((216 + 2 * 80 + 90))
dbpc net "conv4 f pool2 conv4p0 pool2 fc10" data=tiny activation=gelu
has out "conv4 gelu pool2"
has out "conv4p0 pool2 gelu"
refuses "last layer of a classifier must be a dense one" net "conv4 pool2" data=tiny

# A published set's shape is known without its files.
image_of() {
    DBPC_DATA=$PWD/empty DBPC_OFFLINE=1 dbpc net "$@"
    awk '$1 == 1 { print $2 }' out
}
equal "$(image_of fc10 data=cifar10)" 3x32x32
equal "$(image_of fc10 data=cifar100 data_colour=grey data_size=20x16 data_transpose=yes data_trim=1)" 1x14x18
equal "$(image_of pcx/vgg5-tiny-bp-ce)" 3x56x56
is_absent empty

refuses "nest deeper" net "$(printf '2*%.0s' {1..40})fc10"

deep="layers=conv4s2 norm cat(conv3k1 | dw norm conv3 | pool3s1p1) drop0.1 res(conv10 conv10) mean2 fc8 norm fc10"
for rule in backprop pc ipc nudged epc pc1 pc2; do
    printf 'return { rule = "%s", data = "tiny", epochs = 1, batch = 23, threads = 1 }' $rule >any.lua
    dbpc train any.lua "$deep" --out $rule
done
refuses "layer 2: rule dbpc needs a way down, and there is none through 'norm'" train tiny.lua "$deep" --out refused
refuses "layer 3: rule bpc needs a way down" train tiny.lua rule=bpc "layers=fc8 res(fc8 fc8) fc10" --out refused
refuses "layer 3: rule fipc3 needs dense layers only" train tiny.lua rule=fipc3 "layers=fc8 res(fc8) fc10" --out refused
refuses "layer 2 has a stride" train tiny.lua feedback=reshape "layers=conv4s2 fc10" --out refused
refuses "needs a batch of 2" train tiny.lua rule=pc batch=1 "layers=fc8 norm fc10" --out refused
dbpc train tiny.lua "layers=fc4 1022*res(fc4) fc10" epochs=1 test_limit=2 --out deepest

# same_run A B: the two ways of writing a setting give one id.
same_run() {
    rm -rf one
    dbpc train tiny.lua "layers=4*fc4 fc10" "$1" --out one
    dbpc train tiny.lua "layers=4*fc4 fc10" "$2" --out one
}
same_run "beta_r={1,0.2,...,0.01}" "beta_r={1,0.2,0.2,0.2,0.01}"
same_run "beta_r={1,2,3,4,5,6,...,0.01}" "beta_r=1,2,3,4,0.01"
same_run "lr_y={{0.3},{0.3}}" lr_y=0.3
refuses "different run" train tiny.lua "layers=4*fc4 fc10" "lr_y={{0.3},{0.2}}" --out one
refuses "lr_y has values for 3 epochs, but epochs is 2" train tiny.lua "lr_y={{1},{2},{3}}" --out refused
refuses "lr_w has 2 values, but layers has 3 links" train tiny.lua "lr_w={{1},{2,3}}" --out refused
refuses "the same for every layer" train tiny.lua "iterations={1,2,3}" --out refused
refuses "stands once" train tiny.lua "lr_w={...,1}" --out refused
refuses "must be a number" train tiny.lua "lr_w={{1}" --out refused
refuses "out of range" train tiny.lua "lr_w={{1},{-1}}" --out refused

# A rate of 0 in the second epoch leaves the first one's weights.
dbpc train tiny.lua epochs=1 --out short
dbpc train tiny.lua "lr_w={{0.01},{0}}" --out halted
same short/weights.safetensors halted/weights.safetensors

refuses "unknown setting 'dropout'" train tiny.lua dropout=0.1 --out refused
lacks err "did you mean"
