#!/bin/sh
# The first C block of the file in $PAGE is a whole program, and prints the first text block after it.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

awk -v source="$work/example.c" -v output="$work/expected" '
    /^```$/ { file = "" }
    file { print > file }
    /^```c$/ && blocks == 0 { file = source; blocks++ }
    /^```text$/ && blocks == 1 { file = output; blocks++ }
' "$source_dir/$PAGE"
run_program "$@" "$work/example.c" >"$work/printed"
diff "$work/expected" "$work/printed"
