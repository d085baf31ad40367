#!/bin/sh
# compute_sanitizer.sh TOOL COMMAND SUITE: runs the table of digests, the timed problems and random
# calls on the GPU, under one of compute-sanitizer's tools.
set -eu

tool=$1 command=$2 suite=$3
export LOCKSTEP_BACKEND=cuda
if ! command -v compute-sanitizer >/dev/null || ! "$command" info | grep -q 'cuda:0  *available'; then
    echo "This needs a GPU, and compute-sanitizer on the PATH"
    exit 77
fi

sanitize() {
    compute-sanitizer --tool "$tool" --target-processes all --error-exitcode 1 "$@"
}

sanitize "$command" check --backend cuda --size 3000001
sanitize "$suite" --filter random/sound_calls
# Bad offsets leave the outputs undefined, and initcheck rightly says so.
[ "$tool" = initcheck ] || sanitize "$suite" --filter random/doubtful_calls
