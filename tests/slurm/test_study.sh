#!/usr/bin/env bash
# A study through real Slurm, with a requeue, gives the summary of one run directly.
[[ ${1:-} == --on-cluster ]] || exec bash "$(dirname "$0")/cluster.sh" bash "$0" --on-cluster
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

queue_is_empty() { queue=$(squeue --noheader) && [[ -z $queue ]]; }
write_study sweep 'seeds = 2, arms = { { name = "short" }, { name = "long", epochs = 400, seeds = 1 } }'
results="it's 100%a"
dbpc run sweep.lua rotate=5 --results direct

dbpc run sweep.lua rotate=5 --results "$results" --slurm --throttle 2 \
    --sbatch '--time=10 --hold --comment="my study" --cpus-per-task=2'
array=$(grep -oP 'array \K[0-9]+' out)
report=$(grep -oP 'job \K[0-9]+' out)
has out "3 tasks"
scontrol show job "$array" >shown
for fact in "Comment=my study" ArrayTaskThrottle=2 CPUs/Task=2; do has shown "$fact"; done
scontrol show job "$report" >shown
for fact in "Comment=my study" CPUs/Task=1; do has shown "$fact"; done
dbpc run sweep.lua rotate=5 --results "$results" --slurm
has out "Already in the queue: 3 runs"
lacks out Submitted

# The first task has the costliest run. It is requeued in the middle of it.
log=$results/sweep/slurm/train-${array}_1.log
scontrol release "${array}_1"
wait_until grep -qs "epoch 2/400" "$log"
scontrol requeue "${array}_1"
scontrol release "${array}_2,${array}_3,$report"
wait_until queue_is_empty

# For the message of a failure.
{ tail -n 8 "$log" && scontrol show job "${array}_1" | grep -E 'JobState|ExitCode'; } >err || true
has "$log" "stopped"
equal "$(grep -c 'epoch 1/400' "$log"),$(grep -c 'epoch 400/400' "$log")" "1,1"
has "$results/sweep/slurm/report-$report.log" "Tables and figures are in"
same direct/sweep/summary.csv "$results/sweep/summary.csv"

# Only what is new is submitted.
dbpc run sweep.lua rotate=5 --results "$results" --slurm
lacks out Submitted
exits 1 run sweep.lua --results "$results" --slurm --sbatch --partition=absent
has err "sbatch did not accept"

# This cluster allows no index above 3.
dbpc run sweep.lua seeds=5 --results wide --slurm --sbatch --hold
has out "3 tasks"
