# shellcheck shell=bash
# Builds the working tree as a subproject from a git URL, and from an archive. Both are without CUDA,
# which takes many minutes to compile.
: "${work:?}" "${root:?}" "${packages:?}"

# flags_of PATTERN: the command that compiles the first source whose path matches.
flags_of() {
    jq -er --arg path "$1" 'map(select(.file | test($path)))[0].command' build/compile_commands.json
}

as_subproject() {
    mkdir subprojects
    snippet wrap | sed "s|/path/to/lockstep|$work/repository|" >subprojects/lockstep.wrap
    # The parent keeps Meson's default buildtype, debug. -Og comes last, and saves most of the time.
    by_meson "$packages" --force-fallback-for lockstep -Dlockstep:cuda=disabled -Dc_std=c99 \
        -Dc_args='-Og -g0' --fatal-meson-warnings

    [[ $(flags_of 'reduce_tmpl\.c' | grep -Eo ' (-O|--optimize=).' | tr -d '\n') == *'3 -Og' ]] ||
        die "without -Og, the kernels would not be optimised"
    flags_of '^\.\./sum\.c$' >flags
    ! grep -E -- '-O3|--optimize|-std=c11|-ffp|-fopenmp|-fvisibility|_GNU_SOURCE|-Wshadow|/src\b' flags ||
        die "our flags reach the parent's code"
    meson introspect build --targets >targets
    ! grep -Eo 'subprojects/lockstep/(tests|examples|bench)/meson.build' targets ||
        die "the parent builds more than it needs"
}

# The manual's commands, in an archive that is unpacked far from git and the tests' data.
from_archive() {
    meson setup dist "$work/repository" -Dcuda=disabled -Dtests=disabled
    meson dist -C dist --no-tests
    tar -xf dist/meson-dist/lockstep-*.tar.xz
    rm -r dist
    cd lockstep-*/ || return
    # shellcheck disable=SC2317 # the snippet calls it
    meson() {
        [[ $1 != setup ]] || set -- "$@" -Dcuda=disabled -Doptimization=g
        command meson "$@"
    }
    HOME=$work/user run_snippet install
    unset -f meson
    use_prefix "$work/user/.local" lib
    command_works
    names_no "$work"

    # The same objects, in another layout and with fewer parts.
    meson configure build --prefix "$work/first place" --libdir lib64 -Dmpi=disabled -Dfortran=disabled
    meson install -C build
    mv "$work/first place" "$work/second place"
    rm -r "$PWD" "$work/user"
}

missing_component() {
    fails_with 'no component "mpi". It has: lockstep.' \
        cmake -S . -B build -DLANGUAGE=C -DCOMPONENT=mpi
}

check "commit the working tree" commit_working_tree "$work/repository"
check "a subproject from a git URL: $packages" as_subproject
check "install from an archive, move the prefix, and delete the build" from_archive

use_prefix "$work/second place" lib64
export lockstep_DIR=$work/second\ place/lib64/cmake/lockstep # Debian's CMake does not search lib64
check "lib64 and a space: no path of the prefix or the build" names_no "$work"
check "lib64 and a space: the command" command_works
check "lib64 and a space: pkg-config" by_pkg_config sum.c cc lockstep
check "lib64 and a space: CMake" by_cmake sum.c C lockstep
check "CMake: a component that was not built" missing_component
