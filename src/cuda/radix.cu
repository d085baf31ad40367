// A radix sort's scratch and launches. Every pass is launched, and a row's tiles leave at once if
// its plan, which is made on the GPU, does not have that pass.
#include "cuda/digit_counts.cuh"
#include "cuda/sweep.cuh"

namespace lks
{
namespace
{

// With less scratch than this, rows are not cut into batches.
constexpr int64_t kSmallScratch = 4 << 20;

template <class T>
T *advanced(T *array, int64_t bytes)
{
    return array ? const_cast<char *>(static_cast<const char *>(array)) + bytes : nullptr;
}

// Of a key and its value in a tile.
int item_bytes(const sort_task &task)
{
    return lks_width(task.key_type) + (task.value_width + 3) / 4 * 4;
}

// The size of a tile: the largest that suits the GPU, less what would leave a row's last tile or
// the last wave of tiles mostly empty.
int choose_groups(const gpu &gpu, const sort_task &task)
{
    static_assert(tile_bytes(kBuckets, 1, 16) + STATIC_SHARED_BYTES <= DEFAULT_SHARED_BYTES);
    const int threads = sweep_threads(gpu.architecture, task.values_out);
    const int blocks = kMultiprocessorThreads / threads;
    const size_t room = gpu.shared_bytes / (gpu.architecture < 80 ? 1 : blocks);
    int most = most_items(lks_width(task.key_type), task.value_width) * threads / kGroupSize;
    while (most > 1 && tile_bytes(threads, most, item_bytes(task)) > room)
        most--;
    const int64_t groups = lks_max(lks_divide_up(task.length, kGroupSize), 1);
    const int64_t wave = blocks * gpu.multiprocessors;
    const int64_t waves = lks_divide_up(task.rows * lks_divide_up(groups, most), wave);
    const int64_t even = lks_divide_up(groups, lks_max(waves * wave / task.rows, 1));
    // Tiles of fewer groups would spend most of their time on their buckets.
    const int64_t least = lks_min(groups, lks_divide_up(most, 6));
    return lks_min(lks_max(even, least), most);
}

} // namespace

RadixSort::RadixSort(const sort_task &task, KeyOrder order, int first_bit, int bits)
    : task(task), order(order), digit_count(lks_max(lks_divide_up(bits, kDigitBits), 1)),
      in_place((task.keys_out && task.keys_out == task.keys) ||
               (task.values_out && task.values_out == task.values))
{
    // Digits of one size write longer runs than a large and a small one.
    for (int pass = 0; pass < digit_count; pass++) {
        const int begin = bits * pass / digit_count, end = bits * (pass + 1) / digit_count;
        digits[pass] = Digit::of(first_bit + begin, end - begin);
    }
    passes = digit_count + (in_place && digit_count % 2); // the last one's digit is then empty
}

lks_status RadixSort::take_scratch(const Queue &queue)
{
    const int key_width = lks_width(task.key_type);
    groups = choose_groups(queue.gpu(), task);
    tiles = lks_max(lks_divide_up(task.length, groups * kGroupSize), 1);
    legs = lks_divide_up(tiles, kLegTiles);

    // Without keys_out, scratch stands in for it between passes.
    const bool moves = passes > 1 && (task.keys_out || task.values_out);
    const int key_copies = !moves ? 0 : task.keys_out || passes == 2 ? 1 : 2;
    const int64_t key_bytes = task.length * key_width, value_bytes = task.length * task.value_width;
    const int64_t table_bytes =
        (passes * legs * sizeof(uint64_t) + tiles * sizeof(unsigned)) * kBuckets +
        2 * sizeof(unsigned);
    // Rows go in batches, whose scratch is at most an eighth more than all keys and values.
    const int64_t allowed = lks_max(task.rows * (key_bytes + value_bytes) / 8 * 9, kSmallScratch);
    const int64_t fitting = allowed / (table_bytes + key_copies * key_bytes + moves * value_bytes);
    batch = lks_divide_up(task.rows, lks_divide_up(task.rows, lks_max(fitting, 1)));

    LKS_TRY(queue.take(batch * table_bytes, &tables));
    for (int copy = 0; copy < key_copies; copy++)
        LKS_TRY(queue.take(batch * key_bytes, &spare_keys[copy]));
    return moves && task.values_out ? queue.take(batch * value_bytes, &spare_values) : LKS_OK;
}

template <class Key, class Value>
lks_status RadixSort::run_batch(const Queue &queue, int64_t first_row, int64_t rows) const
{
    const int64_t first = first_row * task.length, row_starts = legs * kBuckets;
    void *const keys_out = advanced(task.keys_out, first * sizeof(Key));
    void *const values_out = advanced(task.values_out, first * task.value_width);
    uint64_t *const starts = reinterpret_cast<uint64_t *>(tables);
    unsigned *const statuses = reinterpret_cast<unsigned *>(starts + passes * rows * row_starts);
    unsigned *const ticket = statuses + rows * tiles * kBuckets, *const plans = ticket + 1;
    Pass job = {};
    job.order = order;
    job.length = task.length;
    job.size = rows * task.length;
    job.tiles = tiles;
    job.groups = groups;
    job.value_width = task.value_width;
    job.keys = {advanced(task.keys, first * sizeof(Key)), keys_out ? keys_out : spare_keys[1],
                spare_keys[0], keys_out};
    job.values = {advanced(task.values, first * task.value_width), values_out, spare_values,
                  values_out};
    job.ticket = ticket;
    job.plans = plans;
    job.statuses = statuses;

    const int64_t pass_starts = rows * row_starts;
    DigitCounts counts = {order, {}, digit_count, task.length, starts, pass_starts, row_starts};
    memcpy(counts.digits, digits, sizeof digits);
    const Placement placement = {in_place,
                                 (!task.keys_out || task.keys_out == task.keys) &&
                                     (!task.values_out || task.values_out == task.values)};
    LKS_TRY(queue.zero(tables, reinterpret_cast<char *>(plans) - tables));
    LKS_TRY(count_digits<Key>(queue, job.keys.in, rows, counts));
    LKS_TRY(queue.launch(plan_passes, {rows, kBuckets}, counts, passes, placement, plans));
    if (task.length == 0 || (!keys_out && !values_out))
        return LKS_OK;

    const int threads = sweep_threads(queue.gpu().architecture, task.values_out);
    const Grid grid = {rows * tiles, threads, tile_bytes(threads, groups, item_bytes(task))};
    for (job.pass = 0; job.pass < passes; job.pass++) {
        job.digit = digits[job.pass];
        job.starts = starts + job.pass * pass_starts;
        LKS_TRY(queue.launch(sweep<Key, Value>, grid, job));
    }
    return LKS_OK;
}

lks_status RadixSort::run(const Queue &queue) const
{
    const auto run_batches = [&](auto key, auto value) {
        for (int64_t row = 0; row < task.rows; row += batch)
            LKS_TRY((run_batch<decltype(key), decltype(value)>(queue, row,
                                                               lks_min(batch, task.rows - row))));
        return LKS_OK;
    };
    return with_key(task.key_type, [&](auto key) {
        return task.value_width == 0   ? run_batches(key, NoValue())
               : task.value_width <= 4 ? run_batches(key, uint32_t())
                                       : run_batches(key, uint64_t());
    });
}

} // namespace lks
