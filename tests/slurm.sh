#!/usr/bin/env bash
# Grades the sample class on a real one-node Slurm, and compares the report with a single run's.
# Run as root after: apt install slurmctld slurmd slurm-client munge iproute2
# Usage: tests/slurm.sh PATH-TO-RETAKE
set -euo pipefail

# The daemons get a network of their own, with nothing in it but loopback.
if [[ ${1-} != --inside ]]; then
    exec unshare --net --uts "$0" --inside "$(realpath "${1:?give the path of retake}")"
fi
retake=$2
class=$(realpath "$(dirname "$0")/../fixtures/csed101-assn3/class")
hostname localhost
ip link set lo up
# Slurm resolves no name while 127.0.0.1 is the only address.
ip address add 127.0.0.2/8 dev lo

work=$(mktemp -d)
chmod 755 "$work"
daemons=()
trap 'kill "${daemons[@]}" || true; wait; rm -rf "$work"' EXIT
cd "$work"
mkdir state spool
export SLURM_CONF=$work/slurm.conf XDG_CACHE_HOME=$work/cache
# With the v1 plugin and nothing that uses it, Slurm changes no control group.
echo CgroupPlugin=cgroup/v1 >cgroup.conf
cat >slurm.conf <<END
ClusterName=retake
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
END

wait_for() {
    for _ in {1..60}; do
        eval "$1" && return
        sleep 1
    done
    find . -name "*.log" -exec tail -n 20 {} +
    echo "gave up waiting for: $1" >&2
    return 1
}

mungekey --create --keyfile=munge.key
munged --foreground --force --key-file=munge.key --socket="$work/munge.socket" --pid-file=munge.pid --seed-file=munge.seed >munge.log 2>&1 &
daemons+=($!)
wait_for '[[ -S munge.socket ]]'
slurmctld -D >slurmctld.log 2>&1 &
daemons+=($!)
slurmd -D -N localhost >slurmd.log 2>&1 &
daemons+=($!)
wait_for 'timeout 1 sinfo --noheader 2>/dev/null | grep -q idle'

"$retake" export slurm csed101-assn3 "$class" --shards 3 --cores 1 --out job
sh job/submit.sh
wait_for '[[ -z $(squeue --noheader) ]]'
"$retake" grade csed101-assn3 "$class" --no-cache --out single >/dev/null
diff -r job/report single
echo "$(sinfo --version): three shards and their merge gave the report of a single run."
