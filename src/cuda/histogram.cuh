// The part of a histogram that has a file of its own.
#pragma once

#include "cuda/samples.cuh"

namespace lks
{

lks_status add_floats(const Queue &queue, Input input, lks_type out_type, void *out);

} // namespace lks
