#!/bin/sh
# -ffast-math and its kind are refused by name, however they reach lockstep's build. $1 is the
# source folder, and $2 the compiler.
set -eu
source_dir=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset CFLAGS CPPFLAGS LDFLAGS FFLAGS NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS
export CC="$2"
vet=$source_dir/src/flags/vet.sh

# refused WORDS COMMAND...: it fails, with these words in its message.
refused() {
    words=$1
    shift
    if "$@" >log 2>&1 || ! grep -qF -e "$words" log; then
        cat log
        echo "This was not refused with \"$words\": $*"
        exit 1
    fi
}

# set_up VARIABLE=VALUE [OPTION...]
set_up() {
    setting=$1
    shift
    rm -rf build
    env "$setting" meson setup build "$source_dir" -Dcuda=disabled -Dmpi=disabled -Dtests=disabled "$@"
}

for flag in -Ofast -ffast-math --fast-math -funsafe-math-optimizations -fassociative-math \
    -freciprocal-math -fno-signed-zeros -ffinite-math-only -fsingle-precision-constant \
    -ffp-contract=on -ffp-contract=fast -ffp-model=fast -ffp-model=precise -fno-honor-nans \
    -fapprox-func -fdenormal-fp-math=preserve-sign -mfpmath=387 -mfpmath=both -mpc32 -mdaz-ftz; do
    refused "$flag in here" "$vet" words here -O2 "$flag" -g
done
"$vet" words here -O3 -march=native -mfpmath=sse -mno-sse4a -fno-fast-math -fno-math-errno \
    -fno-trapping-math -ffp-contract=off -fdenormal-fp-math=ieee -I/opt/-Ofast -DFLAGS=-Ofast

for flags in --use_fast_math -use_fast_math --ftz=true '-ftz true' --fmad=true '--prec-div false' \
    -prec-sqrt=false -Xcompiler=-Ofast '-Xcompiler -g,-ffast-math' -Xptxas=--fmad=true; do
    refused 'in NVCC_APPEND_FLAGS' env NVCC_APPEND_FLAGS="-g $flags" "$vet" nvcc true
    refused 'in NVCC_PREPEND_FLAGS' env NVCC_PREPEND_FLAGS="$flags -g" "$vet" nvcc true
done
NVCC_APPEND_FLAGS='-ccbin g++ --ftz=false --fmad false -Xcompiler=-O2' "$vet" nvcc true

refused '-ffast-math in CFLAGS' set_up 'CFLAGS=-O2 -ffast-math'
refused '-fno-signed-zeros in CFLAGS or c_args' set_up NONE= -Dc_args=-fno-signed-zeros
refused '-Ofast in LDFLAGS' set_up LDFLAGS=-Ofast
refused '-freciprocal-math in CC' set_up "CC=$CC -freciprocal-math"
printf '#!/bin/sh\nexec %s "$@" -ffast-math\n' "$CC" >wrapper
chmod +x wrapper
refused 'needs IEEE arithmetic' set_up "CC=$work/wrapper"
if [ "$HAVE_FORTRAN" = true ]; then
    refused '-Ofast in FC, FFLAGS' set_up FFLAGS=-Ofast
fi
if [ "$HAVE_CUDA" = true ]; then
    refused '--use_fast_math in NVCC_APPEND_FLAGS' set_up NVCC_APPEND_FLAGS=--use_fast_math \
        -Dcuda=enabled
fi

# as_child STATEMENT: compiles one file of the library, under a parent project that says this.
mkdir -p parent/subprojects
ln -s "$source_dir" parent/subprojects/lockstep
as_child() {
    printf "project('parent', 'c')\n%s\nsubproject('lockstep')\n" "$1" >parent/meson.build
    [ -d child ] || meson setup child parent -Dlockstep:cuda=disabled -Dlockstep:mpi=disabled \
        -Dlockstep:fortran=disabled -Dlockstep:openmp=disabled
    ninja -C child "$(ninja -C child -t targets all | grep -o '^[^:]*core_version\.c\.o' | head -n 1)"
}
as_child "add_project_arguments('-ffast-math', language: 'c')"
refused "-fno-signed-zeros in a parent project's global arguments" \
    as_child "add_global_arguments('-fno-signed-zeros', language: 'c')"
# Later compilers leave the code that flushes subnormals out of a shared library.
if $CC -shared -ffast-math -x c /dev/null -### 2>&1 | grep -q crtfastmath; then
    refused "in the linker's arguments" \
        as_child "add_global_link_arguments('-ffast-math', language: 'c')"
fi
