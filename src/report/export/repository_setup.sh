#!/usr/bin/env bash
# Installs what the check needs, on Debian or Ubuntu.
set -euo pipefail
cd "$(dirname "$0")"
as_root=()
((EUID == 0)) || as_root=(sudo)
missing=()
while read -r package; do
    dpkg --status "$package" &>/dev/null || missing+=("$package")
done <packages.txt
if ((${#missing[@]})); then
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi
while read -r pinned; do
    PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install --quiet "${pinned%%==*}"
done <imported.txt
