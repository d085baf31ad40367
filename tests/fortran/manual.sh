#!/bin/sh
# manual.sh PAGE COMPILER...: the page's first Fortran block is a program, and prints its first text
# block.
set -eu
page=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

first_block() {
    awk -v fence="\`\`\`$1" 'inside && /^```$/ { exit } inside; $0 == fence { inside = 1 }' "$page"
}

first_block fortran >"$work/example.f90"
"$@" "$work/example.f90" -o "$work/example"
"$work/example" >"$work/printed"
first_block text | diff - "$work/printed"
