#!/bin/sh
# native-archs.sh NVCC: prints the architectures of this machine's GPUs, one to a line, as the option
# cuda-archs takes them. A GPU that nvcc does not know gets the PTX of the nearest one before it.
set -eu
known=$("$1" --list-gpu-arch | sed -n 's/^compute_\([0-9]*\)$/\1/p' | sort -n)
for gpu in $(nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null |
    sed -n 's/^\([0-9]*\)\.\([0-9]\)$/\1\2/p' | sort -nu); do
    nearest=
    for arch in $known; do
        [ "$arch" -lt 75 ] || [ "$arch" -gt "$gpu" ] || nearest=$arch
    done
    case $nearest in
    "") echo "A GPU of architecture $gpu is too old: 75 is the least" >&2 ;;
    "$gpu") echo "$gpu" ;;
    *) echo "$nearest-virtual" ;;
    esac
done | uniq
