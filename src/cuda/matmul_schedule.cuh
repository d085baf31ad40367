// Which block computes what.
//
// Tiles that fill no whole number of waves would leave part of the GPU idle in the last. Adding up
// partial sums, the usual cure, changes the bits. So some tiles run as relays: k is cut into legs,
// and a block resumes the sums where the one before it left them. Each tile's first leg is handed
// out before any later leg, and about a wave before its second.
#pragma once

#include "cuda/matmul.cuh"

namespace lks
{

struct Schedule {
    int64_t down, across; // tiles of one matrix
    int64_t tiles;
    double cycles; // expected

    int64_t first_relay = 0, relays = 0;
    int64_t legs = 1, first_leg = 0, later_leg = 0;
    workspace progress = {}; // a tagged word for each relay: the legs that are over
    void *batons = nullptr;  // a tile of sums for each relay

    // For tiles of `rows` and `columns` that take k in steps of `depth`.
    Schedule(const gpu &gpu, const Product &product, const Pace &pace, int rows, int columns,
             int depth)
        : down(lks_divide_up(product.m, rows)), across(lks_divide_up(product.n, columns)),
          tiles(product.batch * product.panels_abreast() * down * across),
          cycles(pace.cycles(gpu, tiles, lks_divide_up(product.k_of_a_block(), depth) * depth))
    {
    }

    int64_t blocks() const { return tiles + relays * (legs - 1); }

    // If the last wave is nearly empty: it and the one before run in equal legs.
    Schedule in_equal_legs(const gpu &gpu, const Pace &pace, int64_t k, int depth, int cuts) const
    {
        Schedule with = *this;
        with.relays = gpu.multiprocessors + tiles % gpu.multiprocessors;
        with.first_relay = tiles - with.relays;
        with.first_leg = with.later_leg = lks_divide_up(k, cuts * depth) * depth;
        with.legs = lks_divide_up(k, with.later_leg);
        with.cycles = pace.cycles(gpu, with.first_relay, k) +
                      pace.cycles(gpu, with.relays * with.legs, with.later_leg);
        return with;
    }

    // If it is nearly full: the multiprocessors that it would leave idle give each of its tiles a
    // head start, before they turn to their last own tile.
    Schedule with_head_starts(const gpu &gpu, const Pace &pace, int64_t k, int depth) const
    {
        Schedule with = *this;
        with.relays = tiles % gpu.multiprocessors;
        with.first_relay = tiles - gpu.multiprocessors;
        const int64_t each = lks_divide_up(with.relays, gpu.multiprocessors - with.relays);
        const int64_t restarts = (each - 1) * pace.alone.fixed / pace.alone.per_k;
        with.first_leg = (k - restarts) / (each + 1) / depth * depth;
        with.later_leg = k - with.first_leg;
        with.legs = 2;
        with.cycles =
            pace.cycles(gpu, tiles - with.relays, k) + pace.cycles(gpu, 1, with.later_leg);
        return with.first_leg > 0 ? with : *this;
    }

    // The fastest of these, for tiles that have a multiprocessor each.
    Schedule evened_out(const gpu &gpu, const Pace &pace, const Product &product, int depth) const
    {
        constexpr int kMostLegs = 12;
        if (tiles < gpu.multiprocessors || tiles % gpu.multiprocessors == 0 || product.panel_stride)
            return *this;
        Schedule best = std::min(*this, with_head_starts(gpu, pace, product.k, depth));
        for (int cuts = 2; cuts <= kMostLegs; cuts++)
            best = std::min(best, in_equal_legs(gpu, pace, product.k, depth, cuts));
        return best;
    }

    bool operator<(const Schedule &other) const { return cycles < other.cycles; }
};

// A block's work: a range of k for one tile.
struct Shift {
    int64_t batch, row, column, k, end;
    int64_t c_offset;
    int relay, leg; // relay is -1 for a whole tile

    static constexpr int kStripeRows = 1536; // makes a wave of large tiles about square

    Shift() = default;

    // Blocks walk C in stripes, so that those in flight share their operands in L2.
    __device__ Shift(const Product &product, const Schedule &schedule, unsigned ticket, int rows,
                     int columns)
        : k(0), end(product.k), c_offset(0), relay(-1), leg(0)
    {
        if (ticket >= schedule.tiles) {
            const unsigned index = ticket - schedule.tiles, relays = schedule.relays;
            leg = 1 + index / relays;
            ticket = schedule.first_relay + index % relays;
            k = schedule.first_leg + (leg - 1) * schedule.later_leg;
        }
        if (ticket >= schedule.first_relay && ticket < schedule.first_relay + schedule.relays) {
            relay = ticket - schedule.first_relay;
            end = lks_min(schedule.first_leg + leg * schedule.later_leg, product.k);
        }
        const unsigned stripe = kStripeRows / rows;
        const unsigned down = schedule.down, across = schedule.across;
        const unsigned tile = ticket % (down * across), top = tile / across / stripe * stripe;
        const unsigned in_stripe = tile - top * across, height = min(down - top, stripe);
        row = int64_t(top + in_stripe % height) * rows;
        column = int64_t(in_stripe / height) * columns;
        batch = ticket / (down * across);
        if (product.panel_stride) {
            const unsigned panel = unsigned(batch) / unsigned(product.batch);
            batch -= panel * product.batch;
            k = int64_t(panel) * LKS_MATMUL_PANEL;
            end = lks_min(k + LKS_MATMUL_PANEL, product.k);
            c_offset = panel * product.panel_stride;
        }
    }

    // These two are run by one thread, on the right side of a barrier.
    __device__ void await_turn(const Schedule &schedule) const
    {
        for (uint64_t seen = 0; leg > 0 && seen != word(schedule, leg);)
            asm volatile("ld.acquire.gpu.global.b64 %0, [%1];"
                         : "=l"(seen)
                         : "l"(schedule.progress.tagged + relay)
                         : "memory");
    }

    __device__ void pass_on(const Schedule &schedule) const
    {
        asm volatile("st.release.gpu.global.b64 [%0], %1;" ::"l"(schedule.progress.tagged + relay),
                     "l"(word(schedule, leg + 1))
                     : "memory");
    }

private:
    static __device__ uint64_t word(const Schedule &schedule, int legs)
    {
        return uint64_t(schedule.progress.tag) << 32 | legs;
    }
};

} // namespace lks
