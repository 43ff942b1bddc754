#!/bin/bash
# dbpc data and dbpc eval, on a user's own files.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO" >&2; cat out err >&2' ERR
cd "$scratch"
export DBPC_OFFLINE=1

dbpc() { "$DBPC" "$@" >out 2>err; }

refused() { # words, then the command
    local status=0
    dbpc "${@:2}" || status=$?
    [[ $status == 2 ]] && grep -q -- "$1" err
}

bars() { # rows, then the kinds: 4x4 images with a bar at the top or at the left
    awk -v rows="$1" -v kinds="$2" 'BEGIN {
        count = split(kinds, kind)
        printf "label"; for (p = 0; p < 16; p++) printf ",pixel%d", p; print ""
        for (row = 0; row < rows; row++) {
            name = kind[row % count + 1]; printf "%s", name
            for (p = 0; p < 16; p++) printf ",%d", (row * 7 + p * 3) % 40 + ((name == "top" ? p < 4 : p % 4 == 0) ? 200 : 0)
            print ""
        }
    }'
}

metric() { grep ",test,$2,${3:-}," "$1/metrics.csv" | tail -1 | cut -d, -f5; }

bars 100 "top left" >bars.csv
dbpc data bars.csv
grep -q '^shape    4x4, grey' out
grep -q '20 of 100 images are held out' out
grep -Eq '^ +1 +[0-9]+ +[0-9]+  top' out
[[ $(head -c 4 dbpc-sheet.png | tail -c 3) == PNG ]]
refused "did you mean 'data_label'" data bars.csv data_lable=last

network=(tuned/fcn-mnist data=bars.csv beta_r=0.1 lr_w=0.01 epochs=10 batch=8 translate=0 rotate=0 threads=1)
refused 'fc2' train "${network[@]}" layers="fc12 fc1" --out run
dbpc train "${network[@]}" layers="fc12 fc2" --out run
grep -q 'held out' err
grep -q '"column_names": "pixel#"' run/run.json
before=$(cat run/* | cksum)

# Its own data gives the stored figures, and naming that data again keeps the split.
dbpc eval run data=./bars.csv --out again
grep -q '^20 test images' out
[[ $(metric again psnr 3) == "$(metric run psnr 3)" && $(metric again accuracy) == 100 ]]

# Here top is the only class, and so would be number 0; the network knows it as 1.
bars 6 top >tops.csv
dbpc eval run tops.csv --out tops --layer 2
[[ $(metric tops accuracy) == 100 && $(tail -1 tops/predictions.csv) == 6,1,1,top,,* ]]

# So it does with a mark that cannot be seen. A linear probe belongs to the run's own images.
sed $'s/^top/top\xc2\xa0/' tops.csv >marked.csv
dbpc train "${network[@]}" layers="fc12 fc2" linear_probe=20 --out probed
dbpc eval probed marked.csv --out marked
[[ $(metric marked accuracy) == "$(metric tops accuracy)" ]]

# Pictures with no labels are classified, whatever their size.
dbpc eval run tops/layer2
grep -Eq '^ +6  (top|left) +tops/layer2/6.png' out
[[ $(grep -c accuracy out || true) == 0 ]]
dbpc eval run tops/reconstructions.png
grep -q 'scaled to 4x4' err

# The listed classes are those that the accuracy counts.
dbpc eval run noise=1 --out noisy
right=$(awk -F, 'NR > 1 && $2 == $3 { right++ } END { print 5 * right }' noisy/predictions.csv)
[[ $(metric noisy accuracy) == "$right" && $right -lt 100 ]]

# New data is read as the run read its own, as far as its form allows.
awk -F, -v OFS=, 'NR == 1 { $1 = "kind" } NR > 1 { for (i = 2; i <= NF; i++) $i *= 4 } 1' bars.csv >wide.csv
head -21 wide.csv >more.csv
cut -d, -f2- more.csv >unlabelled.csv
dbpc train "${network[@]}" layers="fc12 fc2" data=wide.csv data_label=kind data_range=0,1020 data_invert=true \
    data_transpose=yes data_size=2x2 --out turned
dbpc eval turned more.csv --out more
[[ $(metric more accuracy) == 100 ]]
grep -q 'data_transpose=yes' err
dbpc eval turned more.csv data_transpose=no --out more
[[ $(metric more accuracy) == 0 ]]
dbpc eval turned unlabelled.csv
dbpc eval turned tops/reconstructions.png

# What dbpc writes beside the data does not change it, and a user's file of the same name hides nothing.
mkdir -p trees/elm trees/oak
cp tops/layer2/[123].png trees/elm
cp tops/layer2/[456].png trees/oak
echo '{ "format": "tall" }' | tee trees/oak/run.json trees/oak/study.json >trees/oak/metrics.csv
dbpc data trees data_range=0,255 --sheet trees/dbpc-sheet.png
grep -q '^classes  2' out
grep -q 'Left out: 3 of 9' out
grep -v sheet out >alone
cp -r run tops trees
dbpc data trees data_range=0,255 --sheet trees/dbpc-sheet.png
grep -v sheet out | cmp - alone
refused 'no contact sheet' data trees data_range=0,255 --sheet more.csv

refused 'layers 2 to 3' eval run --out deep --layer 4
refused 'holds a run' eval run --out run
[[ $(cat run/* | cksum) == "$before" ]]

printf 'XXXX' | dd of=run/weights.safetensors bs=1 seek=500 conv=notrunc status=none
refused 'weights.safetensors: damaged' eval run
