#!/usr/bin/env bash
# Grades the sample classes, confined, on Debian 12's own kernel under QEMU, and compares the marks with this machine's.
#   tests/kernels.sh arm64|amd64 RETAKE-FOR-THAT-PROCESSOR RETAKE-FOR-THIS-MACHINE
# Run it as root on Debian, with mmdebstrap, cpio, and qemu-system-arm or qemu-system-x86.
set -euo pipefail
arch=$1 guest=$(realpath "$2") host=$(realpath "$3")
repository=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

packages=busybox-static,dash,gcc,g++,libc6-dev,python3,linux-image-$arch
{ cat /etc/apt/sources.list.d/debian.sources || cat /etc/apt/sources.list; } 2>/dev/null |
    mmdebstrap --quiet --variant=extract --architectures="$arch" --include="$packages" bookworm root -
mv root/boot/vmlinuz-* kernel
rm -rf root/lib/modules root/usr/share/{doc,man,locale} root/var/cache/apt root/var/lib/apt
ln -sf gcc root/usr/bin/cc
mkdir -p root/work/{saving/cases,class} root/{proc,dev,tmp}
cp "$guest" root/usr/bin/retake
for suite in csed101-assn3 crypt-kicker gears; do
    cp -r "$repository/fixtures/$suite/class" "root/work/$suite-class"
done
# The guest has no JDK.
rm -r root/work/*-class/*-java
# The processors differ in the call behind rename, and in the sign of char.
cat >root/work/saving/save.c <<'END'
#include <stdio.h>
int main(void) { char byte = 200; fclose(fopen("new", "w")); printf("%d %d\n", rename("new", "kept"), byte); }
END
cp root/work/saving/save.c root/work/class/right.c
printf 'import os\nopen("new", "w").close()\nos.rename("new", "kept")\nprint(0, -56)\n' >root/work/class/python.py
printf 'format = 1\n[[part]]\nreference = ["save.c"]\n' >root/work/saving/suite.toml
touch root/work/saving/cases/once.in
mv root/work/class root/work/saving-class
"$host" check root/work/saving --bless >/dev/null

cat >root/work/grade <<'END'
for suite in saving gears crypt-kicker csed101-assn3; do
    "$1" grade $suite $suite-class --out "$2/$suite" --no-diagnosis --no-search --no-cache 2>&1 >/dev/null | $3 cat
    $3 grep -h '"confined"' "$2/$suite/report.json" | $3 sed "s/^/MARK $suite/"
    $3 cut -d, -f1-4 "$2/$suite/grades.csv" | $3 sed "s/^/MARK $suite /"
done
END
cat >root/init <<'END'
#!/bin/busybox sh
export PATH=/usr/bin:/bin HOME=/tmp
busybox mount -t proc proc /proc
busybox mount -t devtmpfs dev /dev
busybox mkdir /dev/pts
busybox mount -t devpts pts /dev/pts
busybox mount -t tmpfs tmp /tmp
busybox --install -s /bin
uname -rm
retake doctor
cd /work && sh grade retake /tmp busybox
poweroff -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >initrd

case $arch in
arm64) machine=(qemu-system-aarch64 -M virt -cpu cortex-a72) console=ttyAMA0 ;;
amd64) machine=(qemu-system-x86_64 -cpu max) console=ttyS0 ;;
esac
# The guest's clock counts instructions, so that a slow emulator does not use up time limits.
"${machine[@]}" -icount shift=0,sleep=off -m 4G -nographic -no-reboot -nic none -kernel kernel -initrd initrd \
    -append "console=$console quiet panic=-1" </dev/null | tr -d '\r' | tee there.txt
(cd root/work && sh grade "$host" "$scratch/reports" "") | tr -d '\r' >here.txt
diff <(grep -a '^MARK' here.txt) <(grep -a '^MARK' there.txt)
echo "The marks on $arch are this machine's."
