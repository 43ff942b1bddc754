#!/usr/bin/env bash
# What --slurm asks of Slurm, whose programs are stand-ins here.
# shellcheck source=tests/cli/common.sh
source "$(dirname "$0")/../cli/common.sh"

mkdir bin
cat >bin/sbatch <<'SH'
#!/bin/sh
[ ! -e only-gpus ] || echo "$*" | grep -q gpu: || { echo "no GPU asked for"; exit 1; }
id=$(($(cat last-job 2>/dev/null || echo 0) + 1))
echo $id | tee last-job
printf '%s\n' "$@" "$SBATCH_PARTITION" >job-$id
SH
printf '#!/bin/sh\ncat queue\n' >bin/squeue
printf '#!/bin/sh\necho "MaxArraySize            = 5"\n' >bin/scontrol
chmod +x bin/*
PATH=$PWD/bin:$PATH
: >queue
given() { for word in "${@:2}"; do grep -qxF -- "$word" "job-$1" || fail "job $1 lacks $word: $(cat "job-$1")"; done; }

write_study sweep 'seeds = 3, report = {}'
dbpc run sweep.lua --slurm --throttle 2 --sbatch-report --mem=1G \
    --sbatch "--comment=\"my study\" -p long --acc='a b' -c 8 --mem 64G --gres=lscratch:9 --exclusive -t 2-00 --wckey=x\\ \$y"
given 1 --array=1-3%2 "--comment=my study" -c 8 --mem 64G --exclusive 2-00 "--wckey=x \$y"
given 2 "--comment=my study" -p long "--acc=a b" --cpus-per-task=1 --time=30 --mem=1G --dependency=afterany:1
for resource in 64G gres exclusive 2-00 array; do lacks job-2 $resource; done

# What waits or runs is not submitted again, not even by another study.
printf '1_1\n1_2\n1_3\n2\n' >queue
dbpc run sweep.lua --slurm
has out "Already in the queue: 3 runs"
is_absent job-3
write_study more 'seeds = 4, report = {}'
dbpc run more.lua --slurm --sbatch --time=10:00
grep -qxE -- '--array=[1-4]' job-3 || fail "more than the new run was submitted"
given 4 --dependency=afterany:1:3 --time=10:00

# What has left the queue unfinished is.
echo 1_2 >queue
dbpc run sweep.lua --slurm
given 5 --array=1,3

# An array fits the cluster, and its tasks still cover every run.
: >queue
dbpc run sweep.lua seeds=9 --slurm
given 7 --array=1-4
for task in 1 2 3 4; do SLURM_ARRAY_TASK_ID=$task sh results/sweep/slurm/train.sh >out 2>err; done
equal "$(cell results/sweep/summary.csv seeds split=test metric=accuracy)" 9
echo mine >results/sweep/slurm/train.sh
dbpc run sweep.lua epochs=1 --slurm --tasks 2
given 9 --array=1-2
has results/sweep/slurm/train.sh mine

# Runs on a GPU ask for one, unless the user has; the report does not. Submitting needs none.
lacks job-9 gres
dbpc run sweep.lua epochs=3 device=cuda --slurm
given 11 --gres=gpu:1
lacks job-12 gres
dbpc run sweep.lua epochs=4 device=cuda:1 --slurm
given 13 --gres=gpu:2
dbpc run sweep.lua epochs=5 device=cuda --slurm --sbatch '-G a100:1'
lacks job-15 gres

# The user's other resources stay. The report leaves the nodes that have GPUs, however they were chosen.
dbpc run sweep.lua epochs=6 device=cuda --slurm --sbatch '--gres lscratch:9 -p accel -C a100 --qos=big -A lab'
equal "$(grep gres job-17 | tail -n 1)" --gres=lscratch:9,gpu:1
given 18 -A lab
for option in accel a100 big gres; do lacks job-18 $option; done
SBATCH_GRES=lscratch:9 SBATCH_PARTITION=accel dbpc run sweep.lua epochs=7 device=cuda --slurm --sbatch-report '-p short'
given 19 --gres=lscratch:9,gpu:1 accel
given 20 -p short
lacks job-20 accel
SBATCH_GRES=gpu:a100:1 dbpc run sweep.lua epochs=8 device=cuda --slurm
lacks job-21 gres

# On a cluster that takes no job without a GPU, it follows the training and asks for one.
touch only-gpus
dbpc run sweep.lua epochs=9 device=cuda --slurm --sbatch '-p accel'
given 24 -p accel --gres=gpu:1 --dependency=afterany:23

refuses "not closed" run sweep.lua --slurm --sbatch '--comment="my'
refuses "--throttle N" run sweep.lua --slurm --sbatch '--array=1-9%2'
refuses "needs --slurm" run sweep.lua --throttle 2
