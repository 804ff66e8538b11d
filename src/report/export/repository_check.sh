#!/usr/bin/env bash
# Checks the work in this repository, and prints its feedback. It fails unless the work gets full marks.
set -euo pipefail
cd "$(dirname "$0")/.."
retake=.retake-check/retake-$(uname -m)
if [[ ! -f $retake ]]; then
    echo "This repository has no retake for $(uname -m). Push your work to see its feedback, or ask the course staff." >&2
    exit 2
fi
[[ -x $retake ]] || chmod +x "$retake"
# It is the student's own code, on their own machine.
status=0
feedback=$("$retake" check .retake-check/suite --submission . --allow-unconfined 2>&1) || status=$?
# GitHub would obey a line that starts with two colons, and show the rest as Markdown unless it is indented.
sed 's/^/| /' <<<"$feedback"
[[ -z ${GITHUB_STEP_SUMMARY:-} ]] || sed 's/^/    /' <<<"$feedback" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
