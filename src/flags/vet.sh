#!/bin/sh
# Fails, naming them, if flags would let a compiler change lockstep's arithmetic, or would link in
# code that sets the floating-point mode of every process that loads the library.
#
#   vet.sh words PLACE FLAG...   vets these flags
#   vet.sh nvcc COMMAND...       vets what the environment gives nvcc, then runs the command
#   vet.sh probe FILE            vets the flags that probe.c was really built with
set -eu

refused='
-Ofast
--optimize=fast
-[f-]fast-math
-[f-]unsafe-math-optimizations
-[f-]associative-math
-[f-]reciprocal-math
-[f-]finite-math-only
-[f-]no-signed-zeros
-[f-]single-precision-constant
-fno-honor-(nans|infinities|infinites)
-fapprox-func
-ffp-contract=(on|fast.*)
-ffp-model=(precise|fast|aggressive)
-ffp-eval-method=(double|extended)
-fdenormal-fp-math.*=.*(preserve-sign|positive-zero)
-menable-(unsafe-fp-math|no-nans|no-infs)
-mreassociate
-mfpmath=.*(387|both).*
-mno-sse2?
-mno-ieee-fp
-mpc(32|64)
-mdaz-ftz
--?use_fast_math
--?(ftz|fmad)=(true|1)
--?prec-(div|sqrt)=(false|0)'

refuse() {
    echo "$1 in $2 would change floating-point results, so lockstep is not built with it." \
        "Your own code may use it." >&2
    exit 1
}

# vet PLACE: reads the flags. nvcc has lists, and values that are words of their own.
vet() {
    found=$(tr -s "\\0\\n\\t,\"'" ' ' |
        sed -E 's/^/ /; s/(-Xcompiler|-Xptxas|-options)=/ /g' |
        sed -E 's/( --?(ftz|fmad|prec-div|prec-sqrt)) +/\1=/g' |
        tr ' ' '\n' | grep -aEx -e "${refused#?}" | sort -u | xargs)
    [ -z "$found" ] || refuse "$found" "$1"
}

export LC_ALL=C
mode=$1
shift
case $mode in
words)
    place=$1
    shift
    printf '%s\n' "$@" | vet "$place"
    ;;
nvcc)
    printf '%s\n' "${NVCC_PREPEND_FLAGS-}" | vet NVCC_PREPEND_FLAGS
    printf '%s\n' "${NVCC_APPEND_FLAGS-}" | vet NVCC_APPEND_FLAGS
    exec "$@"
    ;;
probe)
    vet "a parent project's global arguments or a compiler wrapper" <"$1"
    ! grep -aqE 'crtfastmath|set_fast_math' "$1" ||
        refuse "-ffast-math, or a flag of its kind," "the linker's arguments"
    ;;
*) exit 2 ;;
esac
