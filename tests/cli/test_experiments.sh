#!/usr/bin/env bash
# The shipped studies and examples, on tiny data.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

experiments=$source_dir/experiments
small=(data=tiny epochs=2 threads=1)

for example in sweep tune robustness by_hand; do
    (($(wc -l <"$experiments/examples/$example.lua") < 40)) || fail "$example.lua has grown too long"
done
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

dbpc run "$experiments/table2.lua" "${small[@]}" train_limit=8 test_limit=4 --jobs 2
equal "$(cell results/table2/table2.csv accuracy_quoted arm=released/cnn-mnist)" 99.33
equal "$(cell results/table2/table2.csv accuracy method=GoogLeNet)" ""
equal "$(cell results/table2/table2.csv accuracy | grep -c .)" 7
has out "Reduced: 2 of 50 epochs"
has results/table2/accuracy.svg "Reduced: 2 of 50 epochs"
has results/table2/reconstructions-tuned-cnn-mnist.svg "Reduced:"
dbpc report "$experiments/table4.lua" "${small[@]}" train_limit=8 test_limit=4
row=(arm=tuned/fcn-mnist layer=3)
equal "$(cell results/table4/table4.csv psnr_released_quoted "${row[@]}")" 10.29
equal "$(cell results/table4/table4.csv psnr_released_black "${row[@]}")" \
    "$(cell results/table2/summary.csv mean arm=tuned/fcn-mnist metric=psnr_released_black)"

# Every study can be planned at both scales with no data set at all.
export DBPC_DATA=$PWD/no-data
while read -r study; do
    for scale in quick full; do dbpc run "$study" scale=$scale --dry-run; done
done < <(grep -rlE '^return (study|tune)' "$experiments" --include='*.lua')
is_absent no-data

# The docs quote the committed reports, so each must have all its runs beside it.
full=$source_dir/results/full
equal "$(grep -l ,missing, "$full"/*/runs.csv)" ""
while read -r run; do is_file "$full/$run/metrics.csv"; done < <(grep -oh 'runs-v1/[0-9a-f]*' "$full"/*/runs.csv | sort -u)
