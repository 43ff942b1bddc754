#!/usr/bin/env bash
# The short examples, on tiny data.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

example() {
    local path=$source_dir/experiments/examples/$1.lua
    dbpc run "$path" data=tiny threads=1 "layers=fc9 fc9 fc9 fc10" seeds=1 "${@:2}"
}
distinct() { cell "results/$1/summary.csv" mean split=test "${@:2}" | sort -u | wc -l; }

example precision
equal "$(distinct precision metric=loss)" 4
is_file results/precision/accuracy-by-ratio.png
example rising_feedback
equal "$(distinct rising_feedback metric=loss)" 3
example sparsity batch=4 # one step of Adam would keep little but the gradient's sign
equal "$(distinct sparsity metric=loss)" 3
equal "$(cell results/sparsity/summary.csv layer arm=DBPC metric=sparsity | xargs)" "2 3 4"
is_file results/sparsity/sparsity-by-layer.png
example two_tasks
is_file results/two_tasks/accuracy_task1-by-epoch.png
equal "$(cell results/two_tasks/summary.csv arm metric=accuracy_task2 split=test | wc -l)" 2
example few_shot data=shapes_c images=50 test_limit=20
equal "$(distinct few_shot metric=loss)" 6
is_file results/few_shot/accuracy-by-per_class.png
example look_inside
has out "layer 5:"
is_file activities.npy
