# shellcheck shell=bash
# Installs the build in $folder under DESTDIR, moves the prefix, and uses it in every way.
: "${folder:?}" "${work:?}" "${root:?}" "${programs:?}"

install_and_move() {
    meson install -C "$folder" --no-rebuild --destdir "$work/destdir"
    mv "$work/destdir$(option_of "$folder" prefix)" "$work/moved"
    [[ -z $(find "$work/destdir" ! -type d) ]] || die "some files lie outside the prefix"
}

# if_built PACKAGE COMMAND...
if_built() {
    [[ " $packages " == *" $1 "* ]] || skip "this build has no $1"
    "${@:2}"
}

manual_pkg_config() {
    run_snippet pkg-config
    works shared ./sum
    run_snippet static
    works static ./sum
}

all_static() {
    [[ $(pkg-config --static --libs lockstep) != *-lomp* ]] || skip "LLVM has no static OpenMP runtime"
    run_snippet all-static
    works static ./sum
}

manual_cmake() {
    snippet cmake-project >CMakeLists.txt
    run_snippet cmake
    works shared build/sum
}

cmake_versions() {
    local version wanted
    version=$(pkg-config --modversion lockstep)
    for wanted in 0.0.1 "$version;EXACT" "0...$version"; do
        by_cmake sum.c C lockstep -DVERSION="$wanted"
    done
    for wanted in "$version.1" '0.0.1;EXACT' "0...<$version"; do
        fails_with "version: $version" cmake -B build -DVERSION="$wanted"
    done
}

# The program's own CUDA runtime takes the place of the copy in the prefix.
cmake_with_toolkit() {
    has_cuda "$folder" || skip "this build has no CUDA"
    PATH=${PATH#*:} by_cmake sum.cc CXX lockstep -DFIND_FIRST=CUDAToolkit
    ! grep -F lockstep/libcudart_static.a build/build.ninja || die "it has two CUDA runtimes"
}

# An MPI's archives need libraries that its wrapper does not name. Empty ones stand in for them.
meson_beside_mpi_archives() {
    local name
    cp -a "${prefix:?}" copy
    use_prefix "$PWD/copy" "$(realpath --relative-to "$prefix" "${libdir:?}")"
    for name in $(pkg-config --libs "$packages" | grep -oP ' -l(:lib)?\Kmpi\w*'); do
        ar rc "$libdir/lib$name.a"
    done
    compgen -G "$libdir/libmpi*.a" || skip "the compiler itself knows this MPI"
    by_meson "$packages"
}

packages=$(packages_of "$folder")
check "install under DESTDIR, and move the prefix" install_and_move
use_prefix "$work/moved" "$(option_of "$folder" libdir)"
check "no path of the build or the source" names_no "$folder" "$root"
check "the command" command_works

check "pkg-config: the manual" manual_pkg_config
check "pkg-config: cc -static" all_static
check "CMake: the manual" manual_cmake
for program in "${programs[@]}"; do
    read -r source compiler language package <<<"$program"
    check "pkg-config: $source" if_built "$package" by_pkg_config "$source" "$compiler" "$package"
    check "CMake: $source" if_built "$package" by_cmake "$source" "$language" "$package"
    [[ $package != *mpi* ]] || check "CMake: $source, after FindMPI" \
        if_built "$package" by_cmake "$source" "$language" "$package" -DFIND_FIRST=MPI
done
check "CMake: after FindCUDAToolkit" cmake_with_toolkit
check "CMake: versions" cmake_versions
check "Meson, through pkg-config: $packages" by_meson "$packages"
check "Meson, with an MPI that has archives" if_built lockstep-mpi meson_beside_mpi_archives
