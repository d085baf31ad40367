#!/bin/sh
# The shared library exports the functions of the public headers, and nothing else.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

sed -n 's/^LKS_API [^(]*\(lks_[a-z0-9_]*\)(.*/\1/p' "$source_dir"/include/lockstep/*.h |
    sort >"$work/declared"
nm --dynamic --defined-only "$library" | awk '{ print $3 }' | sort >"$work/exported"
test -s "$work/declared"
diff "$work/declared" "$work/exported"
