#!/usr/bin/env bash
# The shipped studies and examples, on tiny data.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

experiments=$source_dir/experiments
small=(data=tiny epochs=2 threads=1)

dbpc run "$experiments/examples/sweep.lua" "${small[@]}" "layers=fc9 fc9 fc9 fc10" seeds=2 --jobs 2
is_file results/sweep/contrast.tex
is_file results/sweep/accuracy-map.png
sed 's/validation = 5000/validation = 8/' "$experiments/examples/tune.lua" >tune.lua
dbpc run tune.lua "${small[@]}" "layers=fc9 fc9 fc9 fc10" seeds=1 --jobs 2
has results/tune/tuning.md winner
dbpc run "$experiments/examples/robustness.lua" "${small[@]}" "layers=fc9 fc9 fc9 fc10" seeds=1 --jobs 2
is_file results/robustness/accuracy-by-noise.svg
is_file results/robustness/dead-by-layer.pdf
dbpc run "$experiments/examples/by_hand.lua" "${small[@]}" "layers=fc9 fc9 fc9 fc10" validation=8
has out "test accuracy"

# The quick table trains every method, and prints the quoted, the stored and its own figure for each.
dbpc run "$experiments/table2.lua" "${small[@]}" train_limit=8 test_limit=4 --jobs 2
table=results/table2/table2.csv
full=$source_dir/results/full
equal "$(cell $table accuracy_quoted arm=unmasked/fcn-mnist)" 97.67
equal "$(cell $table accuracy_stored arm=unmasked/fcn-mnist)" \
    "$(cell "$full/table2/summary.csv" mean arm=unmasked/fcn-mnist split=test metric=accuracy)"
equal "$(cell $table arm accuracy=)" live/cnn-mnist # the one arm that is too slow for it
equal "$(cell $table accuracy_stored arm=live/cnn-mnist)" 98.75
has out "output=relu_pass"
has out "2 of 50 epochs"
has results/table2/reconstructions-tuned-cnn-mnist.svg "Reduced"
dbpc report "$experiments/table4.lua" "${small[@]}" train_limit=8 test_limit=4
row=(arm=tuned/fcn-mnist layer=3)
equal "$(cell results/table4/table4.csv psnr_released_quoted "${row[@]}")" 10.29
equal "$(cell results/table4/table4.csv psnr_released_black "${row[@]}")" \
    "$(cell results/table2/summary.csv mean arm=tuned/fcn-mnist metric=psnr_released_black)"

# Every study can be planned at both scales with no data set at all.
export DBPC_DATA=$PWD/no-data DBPC_OFFLINE=1
while read -r study; do
    for scale in quick full; do dbpc run "$study" scale=$scale --dry-run; done
done < <(grep -rlE '^return (study|tune)' "$experiments" --include='*.lua' --exclude='*cifar10.lua' \
    --exclude=pcx_vgg5_short.lua)
# CIFAR-10 cannot be described without its file. Figures from a JPEG copy must say so.
cp -r tiny tiny-jpeg
dbpc run "$experiments/cifar10.lua" data=tiny-jpeg --dry-run
equal "$(grep -c 'JPEG copy' out)" 3
for scale in quick full; do
    dbpc run "$experiments/pcx_vgg5_short.lua" scale=$scale data=tiny-jpeg data_colour=colour data_size=32x32 --dry-run
    equal "$(grep -c 'JPEG copy' out)" 4
done

# The docs quote the committed reports, so each must come again from the stored runs, and with no data.
mkdir -p clone/results
cp -r "$experiments" clone
cp -r "$full" clone/results
rm clone/results/full/*/*.{md,png}
for manifest in clone/results/full/*/study.json; do
    folder=$(dirname "$manifest")
    dbpc report "clone/results/full/$(python3 -c 'import json, sys; print(json.load(sys.stdin)["file"])' <"$manifest")" \
        --results clone/results/full
    is_absent "$folder/unfinished"
done
for figure in "$full"/*/*.png; do is_file "clone/${figure#"$source_dir/"}"; done
for table in "$full"/*/*.md; do same <(grep '^|' "$table") <(grep '^|' "clone/${table#"$source_dir/"}"); done
rows=0
while IFS='|' read -r _ _ preset quoted measured _; do
    grep -F "${preset//[\` ]/}" "$full/table2/table2.md" >row
    has row "|$quoted|${measured//\*/}|"
    rows=$((rows + 1))
done < <(grep -E '^\|.*-mnist` \|' "$source_dir/README.md" | sed 's/| |/|  |/g; s/| |/|  |/g')
equal $rows 10
is_absent no-data
