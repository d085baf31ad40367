# shellcheck shell=sh
# Shared by the scripts here. Each takes the source folder, the shared library, and then a compiler
# with its options. If $MPI_LIBRARY names liblockstep-mpi, the compiler is MPI's wrapper.
set -eu
source_dir=$1
library=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# compile COMPILER... FILE: compiles as a user of the library would, with warnings as errors.
compile() {
    "$@" -Wall -Wextra -Wpedantic -Werror -I"$source_dir/include"
}

# run_program COMPILER... FILE: links the file to the shared library, and runs it, on $RANKS ranks
# if that is set.
run_program() {
    set -- "$@" -o "$work/program" -x none
    for linked in ${MPI_LIBRARY:+"$MPI_LIBRARY"} "$library"; do
        set -- "$@" "$linked" -Wl,-rpath,"$(dirname "$linked")"
    done
    compile "$@"
    ${RANKS:+"$source_dir/tests/mpi/launch.sh" "$RANKS"} "$work/program"
}
