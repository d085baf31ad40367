#!/bin/sh
# launch.sh RANKS PROGRAM [ARGUMENT...]: runs more ranks than there are cores, on this machine alone,
# also in a container.
ranks=$1
shift
export OMP_WAIT_POLICY=passive
# Open MPI does not free all that it allocates.
export ASAN_OPTIONS="${ASAN_OPTIONS:+$ASAN_OPTIONS:}detect_leaks=0"
if mpirun --version 2>&1 | grep -q 'Open MPI'; then
    set -- --oversubscribe --allow-run-as-root --quiet --bind-to none --mca mpi_yield_when_idle 1 \
        --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none "$@"
fi
exec mpirun -n "$ranks" "$@" </dev/null
