#!/bin/sh
# poisson.sh EXAMPLE COMMAND cpu | mixed: the example prints the same on any ranks and backends, and
# leaves traces that agree. With plain sums it does neither.
set -eu
example=$1
command=$2
launch=$(dirname "$0")/launch.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LOCKSTEP_BACKEND=cpu

backends=cpu
counts="2 3 5 8"
if [ "$3" = mixed ]; then
    if ! "$command" info --backend cuda >/dev/null; then
        [ "${LOCKSTEP_TEST_REQUIRE_GPU:-}" != 1 ] || exit 1
        exit 77
    fi
    backends="cuda cpu"
    counts="1 2 3"
fi

# run NAME RANKS ARGUMENT...: the ranks take the backends in turn.
run() {
    name=$1
    ranks=$2
    shift 2
    # shellcheck disable=SC2016 # each rank expands these
    LOCKSTEP_TRACE=$work/$name.trace BACKENDS=$backends "$launch" "$ranks" sh -c '
        turn=$((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} % 2))
        [ $turn = 0 ] && LOCKSTEP_BACKEND=${BACKENDS% *} || LOCKSTEP_BACKEND=${BACKENDS#* }
        exec "$@"' sh "$example" "$@" >"$work/$name"
}

LOCKSTEP_TRACE=$work/alone.trace "$launch" 1 "$example" 40 >"$work/alone"
test "$(grep -c residual "$work/alone")" -ge 3
for count in $counts; do
    run many "$count" 40
    diff "$work/alone" "$work/many"
    "$command" diff "$work/alone.trace" "$work/many.trace" >/dev/null
done

# Two of the ranks have no rows.
"$launch" 1 "$example" 3 >"$work/alone-small"
run small 5 3
diff "$work/alone-small" "$work/small"

run plain 3 --plain 40
if cmp -s "$work/alone" "$work/plain"; then
    echo "plain sums did not drift" >&2
    exit 1
fi
status=0
"$command" diff --checkpoints "$work/alone.trace" "$work/plain.trace" >"$work/report" || status=$?
test "$status" = 1
grep -q solution "$work/report"
