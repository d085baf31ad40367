// How a kernel reports bad data.
#pragma once

#include "core/fault.h"

namespace lks
{

// The first fault to arrive stays.
__device__ inline void report_fault(data_fault *report, const data_fault &fault)
{
    static_assert(sizeof report->kind == sizeof(int));
    if (atomicCAS(reinterpret_cast<int *>(&report->kind), NO_FAULT, fault.kind) == NO_FAULT)
        *report = fault;
}

} // namespace lks
