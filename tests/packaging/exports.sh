#!/bin/sh
# A shared library exports the functions of its headers, and nothing else. liblockstep has two more,
# for liblockstep-mpi. The static one defines no name that could clash with a program's own.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

sed -n 's/^LKS_API [^(]*\(lks_[a-z0-9_]*\)(.*/\1/p' "$source_dir"/include/lockstep/*.h \
    "$source_dir/src/ranks/ranks.h" | sort >"$work/functions"
case $library in
*liblockstep-mpi.*) grep '^lks_mpi_' "$work/functions" ;;
*) grep -v '^lks_mpi_' "$work/functions" ;;
esac >"$work/declared"
nm --dynamic --defined-only "$library" | awk '{ print $3 }' | sort >"$work/exported"
diff "$work/declared" "$work/exported"

# C++ names are in the namespace lks or in none at all, and the sanitizers' start with __.
nm --extern-only --defined-only "${library%.so*}.a" | awk 'NF == 3 { print $3 }' >"$work/defined"
grep -Eqx 'lks_(mpi_)?reduce' "$work/defined"
if grep -Ev '^lks_|^_Z.*(3lks|_GLOBAL__N)|^__' "$work/defined"; then
    exit 1
fi

# Only liblockstep-mpi needs MPI.
case $library in
*liblockstep.*) ! nm --dynamic --undefined-only "$library" | grep -i mpi_ ;;
esac
