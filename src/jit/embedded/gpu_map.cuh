// The user's map on a GPU, for any shape and strides.
//
// STEP threads share a tile of a line. Each takes LKS_ELEMENTS elements, STEP apart, so that
// neighbouring threads read neighbouring addresses. Most tiles lie within a row, where an address
// takes one instruction. One that is ragged or spans rows takes a little 32-bit arithmetic.
//
// The functions that map call keep(i, values, node) for the thread's i-th element.

LKS_INLINE int64_t lks_divide(int64_t n, const lks_divisor &by)
{
    return __umul64hi(2 * (uint64_t)n, by.magic) >> by.shift;
}

LKS_INLINE uint32_t lks_divide_small(uint32_t n, const lks_divisor &by)
{
    return __umulhi(2 * n, (uint32_t)(by.magic >> 32) + 1) >> by.shift;
}

// An offset for each slot. The compiler keeps only those that are used.
struct lks_place {
    int64_t at[LKS_SLOTS];
};

LKS_INLINE void lks_advance(lks_place &place, const lks_call &call, int axis, int64_t steps)
{
#pragma unroll
    for (int slot = 0; slot < LKS_SLOTS; slot++)
        place.at[slot] += steps * call.slots[slot].stride[axis];
}

// Goes to a logical position in the axes from `axis` up to `end`.
LKS_INLINE void lks_seek(lks_place &place, const lks_call &call, const lks_pass &pass, int axis,
                         int end, int64_t position)
{
    LKS_ROLLED
    for (; axis < end - 1; axis++) {
        const int64_t outer = lks_divide(position, pass.axes[axis]);
        lks_advance(place, call, axis, position - outer * pass.axes[axis].value);
        position = outer;
    }
    lks_advance(place, call, axis, position);
}

// Where an element of a line lies.
struct lks_cursor {
    lks_place place;
    int64_t row, left; // the elements of that row from this one on
};

LKS_INLINE lks_cursor lks_find(const lks_call &call, const lks_pass &pass, const lks_place &line,
                               int64_t position)
{
    lks_cursor cursor = {line};
    if (pass.along > 1) {
        cursor.row = lks_divide(position, pass.axes[0]);
        lks_seek(cursor.place, call, pass, 1, pass.along, cursor.row);
    }
    const int64_t column = position - cursor.row * pass.axes[0].value;
    lks_advance(cursor.place, call, 0, column);
    cursor.left = pass.axes[0].value - column;
    return cursor;
}

// The address of an element of each stream; for an index, its value.
struct lks_addresses {
    int64_t of[LKS_SLOTS];

    __device__ lks_addresses(const lks_call &call, const lks_place &place)
    {
#define LKS_ADDRESS(slot, T) of[slot] = (int64_t)call.slots[slot].data + place.at[slot] * sizeof(T);
#define LKS_VALUE(slot, T) of[slot] = place.at[slot];
        LKS_STREAMS(LKS_ADDRESS) LKS_INDICES(LKS_VALUE)
    }
};

// base + a * b. Left to itself, the compiler takes four instructions, or keeps each sum in
// registers.
LKS_INLINE int64_t lks_multiply_add(int64_t base, int32_t a, int32_t b)
{
    int64_t sum;
    asm("mad.wide.s32 %0, %1, %2, %3;" : "=l"(sum) : "r"(a), "r"(b), "l"(base));
    return sum;
}

template <class T>
LKS_INLINE T &lks_at(int64_t address)
{
    return *(T *)__cvta_global_to_generic(address);
}

// The element that lies `steps` positions on, and with ACROSS `rows` rows further.
template <bool ACROSS>
struct lks_neighbour {
    const lks_call &call;
    const lks_pass &pass;
    const lks_addresses &first;
    uint32_t steps, rows;

    __device__ int64_t address(int slot, int width) const
    {
        const uint32_t stride = call.slots[slot].stride[0];
        if (!ACROSS)
            return steps == 0 ? first.of[slot]
                              : lks_multiply_add(first.of[slot], stride, steps * width);
        const uint32_t jump =
            (uint32_t)call.slots[slot].stride[1] - stride * (uint32_t)pass.axes[0].value;
        return lks_multiply_add(first.of[slot], steps * stride + rows * jump, width);
    }

#define LKS_LOAD(slot, T) values.lks_s##slot = lks_at<T>(address(slot, sizeof(T)));
#define LKS_COUNT(slot, T) values.lks_s##slot = address(slot, 1);
#define LKS_STORE(slot, T) lks_at<T>(address(slot, sizeof(T))) = values.lks_s##slot;
    __device__ void load(lks_values &values) const {LKS_READS(LKS_LOAD)
                                                        LKS_INDICES(LKS_COUNT)} __device__
        void store(const lks_values &values) const
    {
        LKS_WRITES(LKS_STORE)
    }
};

// A whole tile within a row. It moves the addresses on to the next.
template <int STEP, class Keep>
LKS_INLINE void lks_map_straight(const lks_call &call, const lks_pass &pass, lks_addresses &first,
                                 Keep keep)
{
    lks_values values[LKS_ELEMENTS];
#pragma unroll
    for (uint32_t i = 0; i < LKS_ELEMENTS; i++)
        lks_neighbour<false>{call, pass, first, i * STEP}.load(values[i]);
#pragma unroll
    for (uint32_t i = 0; i < LKS_ELEMENTS; i++) {
        lks_node node;
        lks_map(&call, &values[i], &node);
        lks_neighbour<false>{call, pass, first, i * STEP}.store(values[i]);
        keep(i, values[i], node);
    }
    const lks_addresses old = first;
    const lks_neighbour<false> next = {call, pass, old, LKS_ELEMENTS * STEP};
#define LKS_NEXT_ADDRESS(slot, T) first.of[slot] = next.address(slot, sizeof(T));
#define LKS_NEXT_VALUE(slot, T) first.of[slot] = next.address(slot, 1);
    LKS_STREAMS(LKS_NEXT_ADDRESS) LKS_INDICES(LKS_NEXT_VALUE)
}

// A thread's elements of any tile: those from `position` on that are under `room` positions
// further.
template <int STEP, class Keep>
LKS_INLINE void lks_map_ragged(const lks_call &call, const lks_pass &pass, const lks_place &line,
                               int64_t position, int room, Keep keep)
{
    constexpr int kBatch = LKS_ELEMENTS < 4 ? LKS_ELEMENTS : 4;
    LKS_ROLLED
    for (int done = 0; done * STEP < room;) {
        const lks_cursor cursor = lks_find(call, pass, line, position + done * STEP);
        const lks_addresses first(call, cursor.place);

        // A long row counts as one of LKS_MAX_ROW elements that ends where it does.
        const uint32_t start = cursor.left < pass.row.value ? pass.row.value - cursor.left : 0;
        uint32_t reach = pass.near ? room - done * STEP : 1;
        if (pass.along > 2) {
            const int64_t rows =
                (lks_divide(cursor.row, pass.axes[1]) + 1) * pass.axes[1].value - cursor.row;
            const int64_t in_plane = cursor.left + (rows - 1) * pass.axes[0].value;
            reach = in_plane < reach ? in_plane : reach;
        }
        const auto neighbour = [&](uint32_t steps) {
            return lks_neighbour<true>{call, pass, first, steps,
                                       lks_divide_small(start + steps, pass.row)};
        };

        // A batch has no branches: an element out of reach is the first one again, and is not kept.
        LKS_ROLLED
        for (uint32_t steps = 0; steps < reach; steps += kBatch * STEP) {
            lks_values values[kBatch];
#pragma unroll
            for (int i = 0; i < kBatch; i++)
                neighbour(steps + i * STEP < reach ? steps + i * STEP : steps).load(values[i]);
#pragma unroll
            for (int i = 0; i < kBatch; i++) {
                lks_node node;
                lks_map(&call, &values[i], &node);
                if (steps + i * STEP < reach) {
                    neighbour(steps + i * STEP).store(values[i]);
                    keep(done++, values[i], node);
                }
            }
        }
    }
}

#define LKS_KERNEL(name)                                                                           \
    extern "C" __global__ __launch_bounds__(LKS_THREADS, LKS_BLOCKS) void name(                    \
        const __grid_constant__ lks_call call, const __grid_constant__ lks_pass pass)

#if !LKS_REDUCES
LKS_KERNEL(lks_elements)
{
    constexpr int kTile = 32 * LKS_ELEMENTS;
    const int64_t tile = (int64_t)blockIdx.x * (LKS_THREADS / 32) + threadIdx.x / 32;
    const int64_t position = tile * kTile + threadIdx.x % 32, rest = pass.length - position;
    const int room = rest < kTile - 31 ? rest : kTile - 31;
    const auto keep = [](int, const lks_values &, const lks_node &) {};
    const lks_cursor cursor = lks_find(call, pass, lks_place(), position);
    if (pass.near && room == kTile - 31 && cursor.left >= room) {
        lks_addresses first(call, cursor.place);
        lks_map_straight<32>(call, pass, first, keep);
    } else {
        lks_map_ragged<32>(call, pass, lks_place(), position, room, keep);
    }
}
#endif
