# shellcheck shell=bash
# What the scripts share: installing packages, finding CUDA, and configuring a build folder.
# All of it prints to standard error, which leaves standard output to the program that is run.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

say() {
    printf '==> %s\n' "$*" >&2
}

die() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

# links COMPILER FLAG...: whether a small C program builds.
links() {
    local program status=0
    program=$(mktemp)
    printf '#include <stdio.h>\nint main(void) { return puts(""); }\n' |
        "$1" -x c - -o "$program" "${@:2}" || status=$?
    rm -f "$program"
    return "$status"
}

# Whether what a Debian package provides is here, wherever it came from.
have() {
    case $1 in
    gcc) command -v cc ;;
    g++) command -v c++ ;;
    libc6-dev) links cc ;;
    ninja-build) command -v ninja ;;
    xz-utils) command -v xz ;;
    llvm) command -v llvm-symbolizer ;;
    qemu-user) command -v qemu-aarch64 && command -v qemu-x86_64 ;;
    gcc-aarch64-linux-gnu) command -v aarch64-linux-gnu-gcc ;;
    libopenmpi-dev) command -v mpicc ;;
    openmpi-bin) command -v mpirun ;;
    python3-venv) python3 -c 'import ensurepip' ;;
    python3-dev) python3 -c 'import sysconfig; open(sysconfig.get_path("include") + "/Python.h")' ;;
    libcriterion-dev) pkg-config --exists criterion ;;
    libomp-dev) links clang -fopenmp -include omp.h ;;
    libclang-rt-dev) links clang -fsanitize=address,undefined ;;
    lib*) [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1") == installed ]] ;;
    *) command -v "$1" ;;
    esac >/dev/null 2>&1
}

# Installs those of the packages that are missing; if it cannot, names them and fails.
install_missing() {
    local package missing=() as_root=()
    for package; do
        have "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ! have apt-get; then
        say "Missing, under Debian's names: ${missing[*]}"
        return 1
    fi
    if ((EUID != 0)); then
        if ! have sudo; then
            say "There is no sudo. As root, run: apt-get install ${missing[*]}"
            return 1
        fi
        as_root=(sudo)
    fi
    say "Installing with apt: ${missing[*]}"
    # One unreachable source fails the update, though the others may have the packages.
    "${as_root[@]}" apt-get update -qq >&2 || say "Not every package list could be updated"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}" >&2
}

require() {
    install_missing "$@" || die "install the packages named above, then run this again"
}

# require_build_tools [FURTHER PACKAGE...]
# shellcheck disable=SC2120 # the scripts pass arguments
require_build_tools() {
    require gcc libc6-dev meson ninja-build pkg-config "$@"
}

# Puts nvcc on the PATH, if the machine has it.
find_nvcc() {
    have nvcc && return
    local home
    for home in ${CUDA_HOME:+"$CUDA_HOME"} /usr/local/cuda; do
        if [[ -x $home/bin/nvcc ]]; then
            export PATH=$home/bin:$PATH
            return
        fi
    done
    return 1
}

# The architectures of this machine's GPUs, as in "80,90", and without a GPU "90".
local_archs() {
    local archs
    archs=$("$root/src/cuda/native-archs.sh" nvcc | paste -sd,)
    echo "${archs:-90}"
}

# has_cuda FOLDER: whether a configured build has the CUDA backend.
has_cuda() {
    grep -q '\.cu\b' "$1/build.ninja"
}

# configure FOLDER [MESON OPTION...]: sets up a build folder, whether it is new, used or broken.
configure() {
    local folder=$1 options=() log
    shift
    require_build_tools
    if find_nvcc; then
        require g++ # nvcc's host compiler
        [[ $* == *-Dcuda-archs=* ]] || options+=("-Dcuda-archs=$(local_archs)")
    fi
    options+=("$@" "$folder" "$root")

    say "Configuring $folder"
    local again=()
    [[ ! -f $folder/meson-private/coredata.dat ]] || again=(--reconfigure)
    if ! log=$(meson setup "${again[@]}" "${options[@]}" 2>&1); then
        # Meson stops before its banner if it cannot read the folder's state, which then has to go.
        if ((${#again[@]} == 0)) || [[ $log == *"The Meson build system"* ]] ||
            ! log=$(meson setup --wipe "${options[@]}" 2>&1); then
            printf '%s\n' "$log" >&2
            die "Meson could not configure $folder"
        fi
    fi

    if has_cuda "$folder"; then
        say "This build has the CPU and CUDA backends"
    elif have nvcc; then
        say "This build is CPU-only: CUDA is switched off, or nvcc is unusable: -Dcuda=enabled says why"
    else
        say "This build is CPU-only: there is no nvcc on the PATH, in CUDA_HOME or in /usr/local/cuda"
    fi
}

# build FOLDER [TARGET...]
build() {
    say "Building"
    ninja -C "$@" >&2
}

# commit_working_tree FOLDER: makes a repository there. A git URL and an archive take only commits.
commit_working_tree() {
    git init --quiet --initial-branch main "$1"
    git -C "$1" --work-tree "$root" add --all
    git -C "$1" -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message tree
    git -C "$1" checkout --quiet .
}

# check_table [EMULATOR...] COMMAND: that build of the command gives all digests of the table, with
# kernels that are compiled afresh. Threads sleep when idle, since three may share two cores.
check_table() {
    local output status=0
    output=$(LOCKSTEP_CACHE_DIR='' OMP_WAIT_POLICY=passive "$@" check --table) || status=$?
    printf '%s\n' "$output" >&2
    ((status == 0)) || die "$* does not give the table's digests"
    [[ $output != *"Kernels on "* ]] || die "$* could not compile kernels"
}
