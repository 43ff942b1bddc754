#!/bin/bash
# Published layouts, crops, standardising by channel, and training with few labels or none.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/common.sh"
export DBPC_OFFLINE=1 DBPC_DATA=$PWD/cache

lay_out() { python3 "$source_dir/tests/data/published_layouts.py" "$@"; }
final() { cell "$1/metrics.csv" value split=test "metric=$2" "${@:3}" | tail -1; }

# A folder that has a newer known set's name is still read.
exits 1 data cifar100 --no-sheet
has err cifar-100-binary.tar.gz
lay_out cifar100 cifar100
dbpc data cifar100 --no-sheet
has out "classes  100,"
dbpc data cifar100 data_label=coarse --no-sheet
has out "classes  20,"
lay_out cifar10 twice
cp twice/cifar-10-batches-bin/data_batch_1.bin "twice/cifar-10-batches-bin/data_batch_1 (1).bin"
refuses "could both be the training images" data twice --no-sheet
lay_out tiny_imagenet imagenet 12 6
dbpc data imagenet data_trim=4 --no-sheet
has out "56x56, colour"
has out "test     6 images"
has out n01444537
refuses "data_trim = 32 leaves nothing" data imagenet data_trim=32 --no-sheet

# Each channel has its own mean: with nothing sent down, the reconstruction is that colour.
python3 -c '
import random
for split in "train", "test":
    with open(f"paint-{split}.csv", "w") as table:
        print("label", *(f"pixel{i}" for i in range(48)), sep=",", file=table)
        for label in 0, 1, 0, 1:
            print(label, *[51] * 16, *[102] * 16, *[204] * 16, sep=",", file=table)'
mkdir paint
mv paint-*.csv paint
paint=(tiny.lua data=paint data_size=4x4 data_layout=channels_first epochs=0)
for layers in "fc4 fc2" "conv2 fc2"; do
    rm -rf painted
    dbpc train "${paint[@]}" "layers=$layers" "input_mean={0.2,0.4,0.8}" "input_std={1,2,3}" --out painted
    awk -v mse="$(final painted mse layer=2)" 'BEGIN { exit !(mse != "" && mse < 1e-10) }' || fail "the colour is wrong"
done
refuses "input_mean has a value for each of 3 channels" train tiny.lua "input_mean={0.2,0.4,0.8}" --out bad

# A trimmed run is measured on the centres, and trains on the margins only if the crop moves.
crop=(tiny.lua data=imagenet "layers=fc4 fc12" data_trim=28 epochs=1)
dbpc train "${crop[@]}" --out centre
dbpc train "${crop[@]}" crop_shift=4 --out moved
! cmp -s centre/weights.safetensors moved/weights.safetensors || fail "crop_shift changes nothing"
cp -r imagenet copy
dbpc eval moved copy --out again
equal "$(final again loss)" "$(final moved loss)"
refuses "out of view" train "${crop[@]}" crop_shift=8 --out bad

# The same images without labels are one data set, in every form.
mkdir flat
cp imagenet/*/val/images/* flat
refuses data_label=none train tiny.lua data=flat --out bad
refuses "rule dbpc needs labels" train tiny.lua data=flat data_label=none --out bad
latent=(tiny.lua rule=generative "layers=fc8 fc3" data_label=none)
sed -i 's/ lr_y = 0.5,//' tiny.lua
dbpc train "${latent[@]}" data=flat data_size=8x8 --out unlabelled
lacks unlabelled/metrics.csv accuracy
dbpc eval unlabelled --out seen
equal "$(final seen psnr)" "$(final unlabelled psnr)"
refuses "linear_probe needs labels" train "${latent[@]}" data=flat linear_probe=4 --out bad
easy_data
mkdir bare named
for split in train test; do
    cut -d, -f2- easy/$split.csv >bare/$split.csv
    { echo "class$(printf ',p%d' {1..16})" && sed 's/^[01],/,/' easy/$split.csv; } >named/$split.csv
done
for form in easy bare named; do
    dbpc data $form data_label=none --no-sheet
    grep ^hash out >$form.hash
    same easy.hash $form.hash
done
dbpc data tiny data_label=none --no-sheet
has out "classes  none"
{ echo "split,$(head -1 named/train.csv)" && sed '1d; 2s/^/,/; 3,$s/^/test,/' named/train.csv; } >mixed.csv
refuses "several splits" data mixed.csv data_label=none --no-sheet

# A rule that needs labels trains on just the images that per_class draws.
dbpc train tiny.lua data=easy rule=pc labels_per_class=3 --out few
dbpc train tiny.lua data=easy rule=pc per_class=3 --out only
same few/weights.safetensors only/weights.safetensors
refuses "labels_per_class = 31, but class 0 has only 30" train easy.lua labels_per_class=31 --out bad
