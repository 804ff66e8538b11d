#!/usr/bin/env bash
# The figures of docs/audit.md: each built-in suite against the mutants of every right C sample.
# Usage, from the repository's root: benches/audit.sh [SUITE...]
set -euo pipefail
retake=${RETAKE:-target/release/retake}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A sample is right if it gets full marks.
is_right_c() { compgen -G "$2/*.c" >/dev/null && "$retake" check "$1" --submission "$2" >/dev/null; }

(($#)) || set -- gears crypt-kicker csed101-assn3
for suite; do
    for sample in fixtures/"$suite"/{reference,other-solution,class/*}; do
        is_right_c "$suite" "$sample" || continue
        copy=$work/$suite-${sample##*/}
        "$retake" export suite "$suite" --whole --out "$copy" >/dev/null
        own=("$sample"/*.c) replaced=("$copy"/reference/*.c)
        if ((${#replaced[@]} == 1)); then cp "${own[0]}" "${replaced[0]}"; else cp "${own[@]}" "$copy/reference"; fi
        "$retake" audit "$copy" --out "retake-audit/$suite-${sample##*/}" >"$copy.txt"
        echo "$suite ${sample##*/}: $(grep '^Caught' "$copy.txt")"
    done
done
