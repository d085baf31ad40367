#!/bin/sh
# Each public header compiles alone, and twice over, and the macros give the right types.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

for header in "$source_dir"/include/lockstep/*.h; do
    name=lockstep/$(basename "$header")
    [ "$name" != lockstep/mpi.h ] || [ -n "${MPI_LIBRARY:-}" ] || continue
    printf '#include <%s>\n' "$name" "$name" >"$work/alone.c"
    compile "$@" -c -o "$work/alone.o" "$work/alone.c"
done
run_program "$@" "$source_dir/tests/packaging/types.c"
