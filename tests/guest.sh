#!/bin/sh
# guest.sh STATIC_LIBRARY SHARED_LIBRARY: what the linker can tell of how the library behaves in a
# program. It has no means to print or to end the process, loads without CUDA, and stays mapped.
set -eu

fail() {
    echo "$*" >&2
    exit 1
}

# nvcc gives some device functions a stub for the host, which exits and is never called.
imports=$(nm --print-file-name --undefined-only "$1" | grep -v '\.cu\.o: *U exit$')
echo "$imports" | grep -q ' U free$' || fail "nm lists no imports of $1"
! echo "$imports" |
    grep -E ' U _*(v?printf(_chk)?|puts|putchar|perror|stdout|stderr|(quick_)?[eE]xit|abort|assert_fail)$' ||
    fail "the library can print, exit or abort"

dynamic=$(readelf --dynamic "$2")
! echo "$dynamic" | grep -E 'NEEDED.*(cuda|nvrtc|stdc\+\+)' || fail "it cannot load without these"
echo "$dynamic" | grep -q NODELETE || fail "dlclose would unmap it"
