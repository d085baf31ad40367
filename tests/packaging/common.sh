# shellcheck shell=sh
# Shared by the scripts here. Each takes the source folder, the shared library, and then a compiler
# with its options.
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

# run_program COMPILER... FILE: links the file to the shared library, and runs it.
run_program() {
    compile "$@" -o "$work/program" -x none "$library" -Wl,-rpath,"$(dirname "$library")"
    "$work/program"
}
