/* A split is one scatter, from a copy of any array that is split in place. If the buckets are too
 * many to buffer, it is two: by the digit's low half into a copy, and by its high half from there.
 */
#include "cpu/engine.h"
#include "cpu/scatter.h"

enum {
    GRAIN = 16 << 10,
    KEYS_PER_BUCKET = 16, /* in a part, at least, or its tables would cost more than its keys */
    MOST_BITS_AT_ONCE = 12,
    CACHED_BYTES = 8 << 20, /* a smaller output needs no buffers */
    STACK_BYTES = 6 << 10,
};

static lks_status take_copy(struct cpu_engine *cpu, bool wanted, int64_t bytes, char **array)
{
    return wanted ? lks_take_array(&cpu->scratch, bytes, array) : LKS_OK;
}

static void count_and_write_offsets(struct scatter *scatter, const struct split_task *task)
{
    const int64_t *starts = lks_scatter_count(scatter);
    for (int64_t bucket = 0; task->offsets && bucket <= scatter->buckets; bucket++)
        lks_put_position(task->offsets, task->offset_width, bucket,
                         bucket < scatter->buckets ? starts[bucket] : task->n);
}

static void split_by(struct scatter scatter, int first_bit, int bits, struct pairs from,
                     struct pairs to)
{
    scatter.rule = &(struct split_task){.first_bit = first_bit, .bits = bits};
    scatter.buckets = (int64_t)1 << bits;
    scatter.from = from;
    scatter.to = to;
    lks_scatter_count(&scatter);
    lks_scatter_move(&scatter);
}

lks_status lks_cpu_split(struct engine *engine, const struct split_task *task)
{
    struct cpu_engine *cpu = lks_cpu_of(engine);
    const struct widths widths = {task->key_width, task->value_width};
    const struct pairs in = lks_pairs(task->keys, task->values);
    const struct pairs out = lks_pairs(task->keys_out, task->values_out);
    const int64_t n = task->n, buckets = (int64_t)1 << task->bits;
    const int64_t bytes = n * (widths.key + widths.value);
    const bool twice =
        task->bits > MOST_BITS_AT_ONCE && bytes > CACHED_BYTES && (out.keys || out.values);
    const int low_bits = twice ? task->bits / 2 : 0;

    const int64_t least_room = lks_scatter_room(buckets, widths, 0);
    const int parts =
        (int)lks_min(lks_team_parts(&cpu->team, n, lks_max(GRAIN, KEYS_PER_BUCKET * buckets)),
                     lks_allowed_rooms(bytes) / least_room);
    const int64_t room_bytes =
        lks_max(least_room, lks_scatter_room(buckets >> low_bits, widths, n / parts));
    _Alignas(CACHE_LINE) char on_stack[STACK_BYTES];
    char *rooms = on_stack;
    struct pairs copy = in;
    LKS_TRY(take_copy(cpu, twice || in.keys == out.keys, n * widths.key, &copy.keys));
    LKS_TRY(take_copy(cpu, twice || in.values == out.values, n * widths.value, &copy.values));
    LKS_TRY(take_copy(cpu, parts * room_bytes > STACK_BYTES, parts * room_bytes, &rooms));

    struct scatter scatter = {
        .team = &cpu->team,
        .kernels = cpu->kernels,
        .digits = cpu->kernels->split[widths.key],
        .rule = task,
        .n = n,
        .buckets = buckets,
        .widths = widths,
        .from = twice ? in : copy,
        .to = out,
        .parts = parts,
        .rooms = rooms,
        .room_bytes = room_bytes,
        .stride = room_bytes,
    };
    if (!twice) {
        lks_copy_pairs(&cpu->team, parts, widths, in, copy, n);
        count_and_write_offsets(&scatter, task);
        lks_scatter_move(&scatter);
        return LKS_OK;
    }
    if (task->offsets)
        count_and_write_offsets(&scatter, task);
    split_by(scatter, task->first_bit, low_bits, in, copy);
    split_by(scatter, task->first_bit + low_bits, task->bits - low_bits, copy, out);
    return LKS_OK;
}
