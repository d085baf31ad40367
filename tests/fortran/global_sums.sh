#!/bin/sh
# global_sums.sh EXAMPLE: the example prints the same on any number of ranks, and with plain sums
# it does not.
set -eu
launch=$(dirname "$0")/../mpi/launch.sh
alone=$(LOCKSTEP_BACKEND=cpu "$launch" 1 "$1")
echo "$alone"
test "$(echo "$alone" | grep -c 'sum.*E+1.*mean')" = 3
for count in 1 2 3 4 6 8; do
    test "$("$launch" "$count" "$1")" = "$alone"
done

plain_alone=$("$launch" 1 "$1" --plain)
plain_blocks=$("$launch" 4 "$1" --plain)
test "$plain_alone" != "$plain_blocks"
# Both ways add the same terms, so their first digits agree.
test "$(echo "$plain_blocks" | cut -c -28)" = "$(echo "$alone" | cut -c -28)"
