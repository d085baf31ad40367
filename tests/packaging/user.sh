# shellcheck shell=bash
# What a user does with lockstep, and how the result is judged. Each function runs in a folder that
# holds a copy of programs/, and fails at its first command that fails.
: "${root:?}"

# The source, compiler, CMake language and package of each program.
programs=(
    'sum.c cc C lockstep'
    'sum.cc c++ CXX lockstep'
    'sum.f90 gfortran Fortran lockstep-fortran'
    'ranks.c cc C lockstep-mpi'
    'ranks.cc c++ CXX lockstep-mpi'
    'ranks.f90 gfortran Fortran lockstep-mpi-fortran'
)

# snippet NAME: the block of docs/installing.md that follows the comment <!-- NAME -->.
snippet() {
    sed -n "/^<!-- $1 -->\$/,/^\`\`\`\$/p" "$root/docs/installing.md" | sed '1,2d; $d' | grep '' ||
        die "docs/installing.md has no snippet $1"
}

run_snippet() {
    local commands
    commands=$(snippet "$1")
    eval "$commands"
}

# use_prefix PREFIX LIBDIR
use_prefix() {
    prefix=$1 libdir=$1/$2
    export PKG_CONFIG_PATH=$libdir/pkgconfig CMAKE_PREFIX_PATH=$prefix
}

# works shared|static PROGRAM: it is linked in that way, and prints the sum of the README.
works() {
    local linked=static dynamic launch=() printed
    dynamic=$(readelf --dynamic "$2")
    [[ $dynamic != *'[liblockstep'* ]] || linked=shared
    [[ $linked == "$1" ]] || die "$2 is linked to the $linked library"
    [[ $(nm "$2") != *lks_mpi_* && $dynamic != *liblockstep-mpi* ]] ||
        launch=("$root/tests/mpi/launch.sh" 3)
    printed=$("${launch[@]}" "$2")
    [[ $printed == 14.3927307 ]] || die "$2 printed: $printed"
}

# by_pkg_config SOURCE COMPILER PACKAGE. The eval undoes the escapes of a prefix with a space.
by_pkg_config() {
    local shared static archives
    eval "shared=($(pkg-config --cflags --libs "$3"))"
    eval "static=($(pkg-config --static --cflags --libs "$3"))"
    "$2" "$1" -o shared -Wall -Werror "${shared[@]}" -Wl,-rpath,"$libdir"
    works shared ./shared

    mapfile -t archives < <(printf '%s\n' "${static[@]}" | sed -n 's/^-l\(lockstep.*\)/-l:lib\1.a/p')
    "$2" "$1" -o static "${archives[@]}" -Wl,--as-needed "${static[@]}"
    works static ./static
}

# by_cmake SOURCE LANGUAGE PACKAGE [OPTION...]
by_cmake() {
    local component=${3#lockstep-}
    cmake -S . -B build -G Ninja -DSOURCE="$1" -DLANGUAGE="$2" -DCOMPONENT="${component//-/_}" "${@:4}"
    cmake --build build
    works shared build/shared
    works static build/static
}

# by_meson PACKAGES [OPTION...]: the manual's project, and in it every program of those packages.
by_meson() {
    local program source language package static built=()
    snippet meson-project >meson.build
    for program in "${programs[@]}"; do
        read -r source _ language package <<<"$program"
        [[ " $1 " == *" $package "* ]] || continue
        language=${language/CXX/cpp}
        echo "add_languages('${language,,}', native: false)"
        for static in false true; do
            echo "executable('$source-$static', '$source',
                dependencies: dependency('$package', static: $static))"
        done
        built+=("$source")
    done >>meson.build
    meson setup build "${@:2}"
    meson compile -C build
    works shared build/sum
    for source in "${built[@]}"; do
        works shared "build/$source-false"
        works static "build/$source-true"
    done
}

# fails_with TEXT COMMAND...
fails_with() {
    local output
    if output=$("${@:2}" 2>&1); then
        die "this succeeded: ${*:2}"
    fi
    # CMake wraps its messages.
    [[ $(tr -s '\n ' ' ' <<<"$output") == *"$1"* ]] || die "this does not say \"$1\": $output"
}

# names_no FOLDER...: neither the prefix's text files nor its search paths name one of them.
names_no() {
    local folder text
    text=$(cat "$libdir"/pkgconfig/* "$libdir"/cmake/lockstep/* &&
        readelf --dynamic "$prefix/bin/lockstep" "$libdir"/*.so | grep -E 'NEEDED|PATH')
    for folder; do
        ! grep -F -- "$folder" <<<"$text" || die "this names $folder"
    done
}

command_works() {
    [[ $("$prefix/bin/lockstep" --version) == "lockstep $(pkg-config --modversion lockstep)" ]]
    "$prefix/bin/lockstep" check --size 1000
    [[ $(ldd "$prefix/bin/lockstep") == *"liblockstep.so.0 => $prefix/"* ]]
}
