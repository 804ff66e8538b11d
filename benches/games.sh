#!/usr/bin/env bash
# The figures of docs/random.md: the samples of tests/games, each graded alone against gcc building a game.
# Usage, from the repository's root: benches/games.sh [GAME...]
set -euo pipefail
retake=${RETAKE:-target/release/retake}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work/cache TIMEFORMAT=%R

seconds() { { time "$@" >"$work/said" 2>&1; } 2>&1; }
median() { sort -n | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'; }
grade() { "$retake" grade "$work/$1" "$work/class" --no-diagnosis --jobs 1 --out "$work/report"; }

build=$(for _ in {1..21}; do seconds gcc -w -o "$work/game" tests/games/craps/solution.c; done | median)
(($#)) || set -- $(ls tests/games)
for game; do
    cp -r "tests/games/$game" "$work"
    "$retake" check "$work/$game" --bless >/dev/null
    # The reference is surveyed once for a whole class, so that comes before the clock starts.
    for sample in "$work/$game"/solution.* "$work/$game"/class/*; do
        rm -rf "$work/class" && mkdir "$work/class" && cp "$sample" "$work/class"
        taken=$(seconds grade "$game")
        [[ $sample == */class/* ]] || continue
        ratio=$(awk "BEGIN { printf \"%.1f\", $taken / $build }")
        echo "$ratio" >>"$work/ratios"
        printf '%7s× %-16s %-5s %s\n' "$ratio" "$game" "${sample##*.}" "$(grep -m1 /100 "$work/said")"
    done
done
echo "The median sample takes $(median <"$work/ratios") times a build of $build s."
