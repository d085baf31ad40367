// A radix sort's scratch and launches. Every pass is launched, and a row's tiles leave at once if
// its plan, which is made on the GPU, does not have that pass.
#include "cuda/digit_counts.cuh"
#include "cuda/sweep.cuh"

namespace lks
{
namespace
{

// Of a key and its value in a tile.
int item_bytes(int key_width, int value_width)
{
    return key_width + (value_width + 3) / 4 * 4;
}

// Shedding saves time with keys of 4 bytes. With those of 8 it takes more passes.
bool should_shed(const sort_task &task, int bits)
{
    return !task.keys_out && task.value_width >= kNarrowestShedding &&
           (bits == 32 || (bits == 64 && lacks_room_for_keys(task)));
}

// The size of a tile: the largest that suits the GPU, less what would leave a row's last tile or
// the last wave of tiles mostly empty.
int choose_groups(const gpu &gpu, const sort_task &task, int key_width)
{
    static_assert(tile_bytes(kBuckets, 1, 16) + STATIC_SHARED_BYTES <= DEFAULT_SHARED_BYTES);
    const int threads = sweep_threads(gpu.architecture, task.values_out);
    const int blocks = kMultiprocessorThreads / threads;
    const size_t room = gpu.shared_bytes / (gpu.architecture < 80 ? 1 : blocks);
    int most = most_items(key_width, task.value_width) * threads / kGroupSize;
    while (most > 1 && tile_bytes(threads, most, item_bytes(key_width, task.value_width)) > room)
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

RadixSort::RadixSort(const gpu &gpu, const sort_task &task, KeyOrder order, int first_bit, int bits)
    : task(task), order(order), digit_count(lks_max(lks_divide_up(bits, kDigitBits), 1)),
      in_place((task.keys_out && task.keys_out == task.keys) ||
               (task.values_out && task.values_out == task.values)),
      sheds(should_shed(task, bits)),
      key_width(sheds ? sizeof(ShedKeys::Key) : lks_width(task.key_type)),
      groups(choose_groups(gpu, task, key_width)),
      tiles(lks_max(lks_divide_up(task.length, groups * kGroupSize), 1)),
      legs(lks_divide_up(tiles, kLegTiles))
{
    // Digits of one size write longer runs than a large and a small one.
    for (int pass = 0; pass < digit_count; pass++) {
        const int begin = bits * pass / digit_count, end = bits * (pass + 1) / digit_count;
        digits[pass] = Digit::of(first_bit + begin, end - begin);
    }
    passes = digit_count + (in_place && digit_count % 2); // the last one's digit is then empty

    const int64_t fitting =
        allowed_scratch(task) / (row_table_bytes() + task.length * spares().all());
    batch = lks_divide_up(task.rows, lks_divide_up(task.rows, lks_max(fitting, 1)));
}

RadixSort::Spares RadixSort::spares() const
{
    if (passes == 1 || (!task.keys_out && !task.values_out))
        return {};
    if (sheds)
        return {sizeof(uint16_t), task.value_width, sizeof(uint16_t), sizeof(uint8_t),
                lks_width(task.key_type) - key_width};
    return {key_width, task.value_width, task.keys_out || passes == 2 ? 0 : key_width, 0, 0};
}

int64_t RadixSort::row_table_bytes() const
{
    return (passes * legs * sizeof(uint64_t) + tiles * sizeof(unsigned)) * kBuckets +
           2 * sizeof(unsigned);
}

lks_status RadixSort::take_scratch(const Queue &queue, RadixScratch *scratch) const
{
    // One block, since each costs a small sort a few percent.
    const Spares each = spares();
    const auto aligned = [](int64_t count) { return lks_divide_up(count, 256) * 256; };
    const int64_t keys = aligned(batch * task.length), tables = aligned(table_bytes());
    LKS_TRY(queue.take(tables + keys * each.all(), &scratch->tables));
    char *next = scratch->tables + tables;
    const auto carve = [&](int width) {
        char *const array = width > 0 ? next : nullptr;
        next += keys * width;
        return array;
    };
    scratch->spare_keys = carve(each.keys);
    scratch->spare_values = carve(each.values);
    scratch->more_keys = carve(each.more_keys);
    scratch->second_digits = carve(each.second_digits);
    scratch->uppers = carve(each.uppers);
    return LKS_OK;
}

template <class Key, class Value>
lks_status RadixSort::run_batch(const Queue &queue, const RadixScratch &scratch, int64_t first_row,
                                int64_t rows) const
{
    const int64_t first = first_row * task.length, row_starts = legs * kBuckets;
    void *const keys_out = advanced(task.keys_out, first * sizeof(Key));
    void *const values_out = advanced(task.values_out, first * task.value_width);
    uint64_t *const starts = scratch.starts();
    unsigned *const statuses = reinterpret_cast<unsigned *>(starts + passes * rows * row_starts);
    unsigned *const ticket = statuses + rows * tiles * kBuckets, *const plans = ticket + 1;
    Pass job = {};
    job.order = order;
    job.length = task.length;
    job.size = rows * task.length;
    job.tiles = tiles;
    job.groups = groups;
    job.value_width = task.value_width;
    job.keys = {advanced(task.keys, first * sizeof(Key)), keys_out ? keys_out : scratch.more_keys,
                scratch.spare_keys, keys_out};
    job.values = {advanced(task.values, first * task.value_width), values_out, scratch.spare_values,
                  values_out};
    job.ticket = ticket;
    job.plans = plans;
    job.statuses = statuses;
    job.float_keys = std::is_floating_point_v<Key>;
    job.second_digits = reinterpret_cast<uint8_t *>(scratch.second_digits);
    job.uppers = reinterpret_cast<const uint32_t *>(scratch.uppers);

    const int64_t pass_starts = rows * row_starts;
    DigitCounts counts = {order, {}, digit_count, task.length, starts, pass_starts, row_starts};
    memcpy(counts.digits, digits, sizeof digits);
    const Placement placement = {in_place,
                                 (!task.keys_out || task.keys_out == task.keys) &&
                                     (!task.values_out || task.values_out == task.values)};
    LKS_TRY(queue.zero(scratch.tables, reinterpret_cast<char *>(plans) - scratch.tables));
    LKS_TRY(count_digits<Key>(queue, job.keys.in, rows, counts));
    LKS_TRY(queue.launch(plan_passes, {rows, kBuckets}, counts, passes, placement, plans));
    if (task.length == 0 || (!keys_out && !values_out))
        return LKS_OK;

    const int threads = sweep_threads(queue.gpu().architecture, task.values_out);
    const Grid grid = {rows * tiles, threads,
                       tile_bytes(threads, groups, item_bytes(key_width, task.value_width))};
    const auto launch_passes = [&](auto kernel, Pass job, int count) {
        for (job.pass = 0; job.pass < count; job.pass++) {
            job.digit = digits[job.pass];
            job.digit.first_bit %= 8 * key_width;
            job.starts = starts + job.pass * pass_starts;
            LKS_TRY(queue.launch(kernel, grid, job));
        }
        return LKS_OK;
    };
    if (scratch.uppers) {
        Pass ahead = job;
        ahead.moves_uppers = true;
        ahead.values = {nullptr, scratch.uppers, scratch.spare_values, scratch.uppers};
        LKS_TRY(launch_passes(sweep<ShedKeys, uint32_t>, ahead, ShedKeys::kWordPasses));
    }
    if constexpr (!std::is_same_v<Value, NoValue>)
        if (sheds)
            return launch_passes(sweep<ShedKeys, Value>, job, passes);
    return launch_passes(sweep<WholeKeys<Key>, Value>, job, passes);
}

lks_status RadixSort::run(const Queue &queue, const RadixScratch &scratch) const
{
    const auto run_batches = [&](auto key, auto value) {
        for (int64_t row = 0; row < task.rows; row += batch)
            LKS_TRY((run_batch<decltype(key), decltype(value)>(queue, scratch, row,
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
