#!/usr/bin/env bash
# Usage: with_slurm.sh FOLDER COMMAND...
# Runs a command beside a Slurm of two nodes, and leaves Slurm's record of its jobs in FOLDER/jobs.
# The nodes share the files, but each has its own network, host name and temporary folder.
# It must be the first process of new mount, network, host-name and process namespaces: then the
# machine sees neither the configuration nor the ports, and the daemons end with this script.
# The exit status is 77 if Slurm cannot start.
set -euo pipefail
[ $$ = 1 ] || { echo "Start this through unshare." >&2; exit 2; }
folder=$1
shift
trap 'exit 77' EXIT

hostname login
ip link set lo up
ip link add cluster type bridge
ip address add 10.0.0.254/24 dev cluster
ip link set cluster up
mount -t tmpfs tmpfs /etc/slurm
mount -t tmpfs tmpfs /run
export TMPDIR=/run/scratch
mkdir /run/munge /run/state $TMPDIR
printf '%s\n' "127.0.0.1 localhost" "10.0.0.254 login" "10.0.0.1 node1" "10.0.0.2 node2" > /run/hosts
mount --bind /run/hosts /etc/hosts

cat > /etc/slurm/slurm.conf <<END
ClusterName=test
SlurmctldHost=login
SlurmUser=root
StateSaveLocation=/run/state
SlurmdSpoolDir=$TMPDIR/spool
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=$TMPDIR/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MinJobAge=3600
SlurmdTimeout=20
JobRequeue=0
BatchStartTimeout=120
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=node[1-2] CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES State=UP
END

await() {
    while ((SECONDS < 120)); do
        "$@" && return
        sleep 0.2
    done
    tail -n 3 "$folder"/*.log >&2
    return 1
}
idle() { [ "$(sinfo --noheader --format '%D %t' 2> /dev/null)" = "2 idle" ]; }

# Each machine needs its own, since one would take a message to both nodes for a replay.
start_munge() {
    mount -t tmpfs tmpfs /run/munge
    munged --force --key-file /run/key --seed-file /run/munge/seed --log-file /run/munge/log
}

# In new namespaces: take one end of a cable to the bridge, and start the daemon.
node() {
    hostname "node$1"
    mount -t tmpfs tmpfs $TMPDIR
    ip link add eth0 type veth peer name "cable$1" netns 1
    nsenter --target 1 --net ip link set "cable$1" master cluster up
    ip address add "10.0.0.$1/24" dev eth0
    ip link set eth0 up
    ip link set lo up
    start_munge
    exec slurmd -D -N "node$1"
}
export -f start_munge node

(umask 077 && head -c 1024 /dev/urandom > /run/key)
start_munge &> "$folder/munged.log"
slurmctld -D &> "$folder/slurmctld.log" &
for number in 1 2; do
    unshare --net --mount --uts bash -ec "node $number" &> "$folder/node$number.log" &
done
await idle
trap - EXIT

"$@"
squeue --noheader --states all --format '%k %T %m %l %N' > "$folder/jobs"
