#!/bin/sh
# Runs a kubelet where it can change nothing of the host's: jail.sh FOLDER KUBELET ARGUMENT...
# It must be the first process of new namespaces. Should any step fail, the kubelet does not start.
set -eu
[ $$ = 1 ] || { echo "jail.sh: run this under unshare" >&2 && exit 1; }
folder=$1
shift

# With bind, only this namespace's mount turns read-only, and not the file system.
mount --bind /proc/sys /proc/sys
for target in /proc/sys $(findmnt --submounts --list --noheadings --output TARGET /sys); do
	mount -o remount,bind,ro "$target"
done

# A kubelet sets these unless it finds them so already.
for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
	kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
	stand_in=$(mktemp -p "$folder")
	echo "${setting#*=}" >"$stand_in"
	mount --bind "$stand_in" "/proc/sys/${setting%=*}"
done

for target in /proc/sys/vm/swappiness /sys/kernel /sys/fs/cgroup; do
	[ ! -w $target ] || { echo "jail.sh: $target is still writable" >&2 && exit 1; }
done

# Whatever its flags say, it writes under the first two, and looks for the host's container runtimes under the third.
for target in /var/lib /var/log /run; do
	mount -t tmpfs tmpfs $target
done

ip link set lo up
"$folder/relay" &
exec "$@"
