#!/usr/bin/env bash
# usage: cluster.sh COMMAND...
# Runs the command beside a real one-node Slurm. The daemons have a network of their own, which holds nothing
# but loopback, and end with the command. Exits with 77 where that cannot be done.
set -euo pipefail
PATH=$PATH:/usr/sbin

if [[ ${1:-} != --inside ]]; then
    for program in slurmctld slurmd sbatch munged ip; do
        command -v $program >/dev/null || { echo "skipped: $program is not installed"; exit 77; }
    done
    unshare --net --uts true || { echo "skipped: a private network needs root"; exit 77; }
    exec unshare --net --uts bash "$0" --inside "$@"
fi
shift
hostname localhost
ip link set lo up
# Slurm resolves no name on a machine whose only address is 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

state=$(mktemp -d)
trap 'jobs -p | xargs -r kill || true; wait; rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir "$state/controller" "$state/node"
(umask 077 && head -c 128 /dev/urandom >"$state/key")

export SLURM_CONF=$state/slurm.conf
echo CgroupPlugin=cgroup/v1 >"$state/cgroup.conf"
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$state/munge.socket,cred_expire=5
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
MaxArraySize=4
NodeName=localhost CPUs=2
PartitionName=all Nodes=ALL Default=YES State=UP
CONF

waiting() {
    local limit=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < limit)) || { tail -n 20 "$state"/*.log; exit 1; }
        sleep 0.1
    done
}
node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

munged --foreground --force --key-file "$state/key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --seed-file "$state/munge.seed" &>"$state/munge.log" &
waiting test -S "$state/munge.socket"
slurmctld -D &>"$state/controller.log" &
slurmd -D &>"$state/node.log" &
waiting node_is_idle

"$@" || { grep -iE 'error|requeue' "$state"/*.log | tail -n 12; exit 1; }
