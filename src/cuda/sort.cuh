// The ways to order rows, other than by radix passes alone.
#pragma once

#include "cuda/launch.cuh"

namespace lks
{

// Whether a block can hold a row.
bool is_short_row(const gpu &gpu, lks_type key_type, int64_t length);

// Writes the first k entries of each short row, so the outputs have rows of k. It takes no scratch.
lks_status sort_short_rows(const Queue &queue, const sort_task &task, int64_t k);

// A top-k for a k of up to 32, by a warp for each row. It takes no scratch.
lks_status draw_best_keys(const Queue &queue, const top_k_task &task);

// For one row with values of 1 or 2 bytes, and no keys_out. It takes no second copy of the keys.
lks_status sort_in_pieces(const Queue &queue, const sort_task &task);

} // namespace lks
