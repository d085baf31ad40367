// Thrust, on its OpenMP backend.
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_OMP

#include "peer.h"

#include <thrust/reduce.h>
#include <thrust/system/omp/execution_policy.h>
#include <thrust/version.h>

#include <string>

static bool run(const problem *p)
{
    return is(p, SUM) && with_floats(p, [&](auto *x, auto *y) {
               *y = thrust::reduce(thrust::omp::par, x, x + p->row->n);
               return true;
           });
}

static const char *version()
{
    static const std::string text =
        std::to_string(THRUST_MAJOR_VERSION) + "." + std::to_string(THRUST_MINOR_VERSION);
    return text.c_str();
}

const peer peer_thrust = {"Thrust", CPU, run, version};
