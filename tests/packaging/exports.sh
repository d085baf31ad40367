#!/bin/sh
# The shared library exports the functions of the public headers, and nothing else.
# The static one defines no name that could clash with a program's own.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

sed -n 's/^LKS_API [^(]*\(lks_[a-z0-9_]*\)(.*/\1/p' "$source_dir"/include/lockstep/*.h |
    sort >"$work/declared"
nm --dynamic --defined-only "$library" | awk '{ print $3 }' | sort >"$work/exported"
test -s "$work/declared"
diff "$work/declared" "$work/exported"

# C++ names are in the namespace lks or in none at all, and the sanitizers' start with __.
nm --extern-only --defined-only "$(dirname "$library")/liblockstep.a" | awk 'NF == 3 { print $3 }' >"$work/defined"
grep -qx lks_reduce "$work/defined"
if grep -Ev '^lks_|^_Z.*(3lks|_GLOBAL__N)|^__' "$work/defined"; then
    exit 1
fi
