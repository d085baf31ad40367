#!/bin/sh
# constants.sh HEADERS COMPILER...: the module has each number of the C headers, with its value.
# Fortran has no use for the element types, and cannot test a version while it compiles.
set -eu
headers=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

{
    echo 'use lockstep'
    echo 'implicit none'
    cat "$headers"/*.h | sed -E 's/^#define (LKS_[A-Z_]+) ([0-9]+)$/\1 = \2/' |
        grep -Eo 'LKS_[A-Z_]+ = [0-9]+' | grep -v '^LKS_VERSION' |
        sed -E 's|(.*) = (.*)|if (\1 /= \2) error stop "\1 is \2 in C"|'
    echo 'end'
} >"$work/constants.f90"
test "$(grep -c 'error stop' "$work/constants.f90")" -ge 31
"$@" "$work/constants.f90" -o "$work/constants"
"$work/constants"
