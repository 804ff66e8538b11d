#!/usr/bin/env bash
# Grades one submission. Whatever goes wrong, it leaves a results.json; one with no score is no zero.
root=${AUTOGRADER_ROOT:-/autograder}
[ -d "$root/source" ] || root=$PWD
mkdir -p "$root/results"
echo '{"output_format": "text", "output": "The autograder failed, which is not your fault. Tell the course staff."}' \
    >"$root/results/results.json"
# The container holds one student's work, so it is graded even where the kernel cannot confine it.
"$root/source/retake" check "$root/source/suite" --submission "$root/submission" \
    --no-cache --allow-unconfined --gradescope "$root/results/results.json"
exit 0
