#!/bin/sh
# -ffast-math in a user's own program changes no result, and cannot reach their kernels.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"
export LOCKSTEP_BACKEND=cpu LOCKSTEP_CACHE_DIR="$work/kernels" OMP_WAIT_POLICY=passive

tools=$source_dir/tools
"$tools/table/embed.sh" "$tools/table/digests.txt" >"$work/digests.c"
compile "$@" -O2 -ffast-math -D_GNU_SOURCE -I"$tools" "$source_dir/tests/packaging/fast_math.c" \
    "$work/digests.c" "$tools/table/fills.c" "$tools/table/row.c" "$tools/table/solve.c" \
    "$tools/message.c" -o "$work/program" "$library" -Wl,-rpath,"$(dirname "$library")"
"$work/program" ' '

# kernels_with FLAG ROWS: runs them with a LOCKSTEP_CC that adds the flag.
kernels_with() {
    printf '#!/bin/sh\nexec %s %s "$@"\n' "$COMPILER" "$1" >"$work/cc"
    chmod +x "$work/cc"
    rm -rf "$LOCKSTEP_CACHE_DIR"
    LOCKSTEP_CC=$work/cc "$work/program" "$2"
}

kernels_with '-Ofast -ffp-contract=fast' kernel # lockstep's own flags come later, and override these
flags=-ffast-math
[ "$(uname -m)" != x86_64 ] || flags="$flags -fno-signed-zeros -freciprocal-math"
for flag in $flags; do
    kernels_with "$flag" kernel_map | grep -E 'needs IEEE arithmetic|when precise is disabled'
done
