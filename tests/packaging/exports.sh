#!/bin/sh
# A shared library exports the names of its list in exports/, and nothing else. The static one defines
# no name that could clash with a program's own.
# shellcheck source=tests/packaging/common.sh
. "$(dirname "$0")/common.sh"

name=$(basename "${library%.so*}")
list=$source_dir/tests/packaging/exports/$name.txt
ours='^lks_'
case $name in
*-mpi-fortran) ours="$ours|^__lockstep_mpi_MOD_" ;;
*-fortran) ours="$ours|^__lockstep_MOD_" ;;
esac

fail() {
    echo "$name: $*" >&2
    exit 1
}

nm --dynamic --defined-only "$library" | awk '{ print $3 }' | LC_ALL=C sort >"$work/exported"
! grep -Ev "$ours" "$work/exported" || fail "it exports these names, which are not ours"
diff "$list" "$work/exported" || fail "add the names with > to $list, and bring back those with <"
readelf --dynamic "$library" | grep -qF "soname: [$name.so.0]" ||
    fail "a new soname would shut out the programs of earlier releases"

# The C libraries export the functions of their headers, and two more for liblockstep-mpi.
sed -n 's/^LKS_API [^(]*\(lks_[a-z0-9_]*\)(.*/\1/p' "$source_dir"/include/lockstep/*.h \
    "$source_dir/src/ranks/ranks.h" | LC_ALL=C sort >"$work/declared"
case $name in
liblockstep) grep -v '^lks_mpi_' "$work/declared" | diff - "$list" ;;
liblockstep-mpi) grep '^lks_mpi_' "$work/declared" | diff - "$list" ;;
esac || fail "its headers (<) and its exports (>) differ"

nm --extern-only --defined-only "${library%.so*}.a" | awk 'NF == 3 { print $3 }' >"$work/defined"
! grep -Fvxf "$work/defined" "$list" || fail "the static library lacks these names"
# C++ names are in the namespace lks or in none at all, and the sanitizers' start with __.
! grep -Ev '^lks_|^_Z.*(3lks|_GLOBAL__N)|^__' "$work/defined" ||
    fail "the static library defines these names, which are not ours"

case $name in
*-mpi*) ;;
*) ! nm --dynamic --undefined-only "$library" | grep -i mpi_ || fail "it needs MPI" ;;
esac
