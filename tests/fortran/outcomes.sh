#!/bin/sh
# outcomes.sh PROGRAM VERSION: what only another process can see, namely ERROR STOP and a trace.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

status=0
LOCKSTEP_BACKEND=cpu LOCKSTEP_TRACE=$work/trace "$1" >"$work/out" 2>"$work/err" || status=$?
test "$status" = 1
test "$(cat "$work/out")" = "$2"
grep -x 'ERROR STOP lks_reduce: dim is 2, and in has rank 1' "$work/err"

# The two checkpoints have one label, without its blanks, and one digest.
test "$(grep -o 'label=the%20label @in=[^ ]*' "$work/trace" | uniq -c | awk '{ print $1 }')" = 2

LOCKSTEP_BACKEND=cpu "$1" errmsg 2>&1 | grep '^ERROR STOP .*errmsg needs to be a CHARACTER scalar'

if LOCKSTEP_BACKEND=abacus "$1" >"$work/out" 2>"$work/err"; then
    exit 1
fi
grep '^ERROR STOP lks_checkpoint: LOCKSTEP_BACKEND is "abacus"' "$work/err"
