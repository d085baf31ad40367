/* Shares a sort among the parts, and takes their scratch. */
#include "cpu/sorter_parts.h"

enum { FAR_BYTES = 2 << 20 };

struct sorter lks_sorter(struct cpu_engine *cpu, lks_type type, bool descending, int value_width)
{
    return (struct sorter){
        .cpu = cpu,
        .kernels = cpu->kernels->sort[lks_kernel_type(LKS_SUM, type)],
        .of_bits =
            lks_is_float(type) ? cpu->kernels->sort[type == LKS_F32 ? LKS_U32 : LKS_U64] : NULL,
        .flip = lks_flip_of(type, descending),
        .widths = {lks_width(type), value_width},
    };
}

void lks_sorter_share(struct sorter *sorter, int64_t rows, int64_t length, int64_t most_crews)
{
    const struct team *team = &sorter->cpu->team;
    const int64_t crews = lks_min(lks_team_parts(team, rows * length, SORT_GRAIN), most_crews);
    const int within = length > LEAF ? lks_team_parts(team, length, SORT_GRAIN) : 1;
    /* Parts that share a row wait for each other a fifth of the time. */
    sorter->across = crews > 1 && 4 * within * lks_divide_up(rows, crews) <= 5 * rows;
    sorter->parts = sorter->across ? (int)crews : within;
    const int64_t bytes = rows * length * (sorter->widths.key + sorter->widths.value);
    sorter->far = bytes >= FAR_BYTES;
    sorter->allowed = lks_allowed_rooms(bytes);

    /* Words that also hold a position tell apart too few of many keys, above all if those are less
     * evenly spread than a bucket's. Others are limited only by the room for three arrays. */
    const bool crowded = sorter->widths.key > (sorter->widths.value > 0 ? 1 : 4);
    const int64_t fitting = lks_leaf_within(sorter->allowed / sorter->parts - lks_tables_bytes());
    sorter->leaf = crowded ? LEAF : lks_max(lks_min(fitting, MOST_LEAF), LEAF);
    sorter->whole_row = crowded ? LEAF / 3 : within > 2 && !sorter->across ? LEAF : sorter->leaf;
}

lks_status lks_sorter_take(struct sorter *sorter, int64_t length, bool key_copies)
{
    const struct widths widths = sorter->widths;
    struct scratch_pool *pool = &sorter->cpu->scratch;
    const bool scatters = length > sorter->whole_row;
    sorter->length = length;
    sorter->room_bytes = sorter->work_bytes = lks_leaf_work(lks_min(length, sorter->leaf));
    if (scatters) {
        const int64_t work = lks_level_work(widths, length, sorter->across ? 1 : sorter->parts);
        sorter->work_bytes = lks_max(sorter->work_bytes, work);
        sorter->room_bytes = sorter->work_bytes + lks_tables_bytes();
    }
    /* Crews on longer rows are few enough to have a second copy of their keys. */
    const int64_t key_bytes = scatters && key_copies && length <= LEAF ? length * widths.key : 0;
    sorter->parts = (int)lks_min(sorter->parts, sorter->allowed / (sorter->room_bytes + key_bytes));
    /* What the rooms leave of 15% and 3.5 MiB. */
    const int64_t left = sorter->allowed - sorter->parts * sorter->room_bytes;
    sorter->stand_in_keys =
        (left + length * (widths.key + widths.value) / 40 + (512 << 10)) / widths.key;

    const int64_t copied = scatters ? length * (sorter->across ? sorter->parts : 1) : 0;
    LKS_TRY(lks_take_array(pool, copied * widths.key, &sorter->copies.keys));
    LKS_TRY(lks_take_array(pool, copied * widths.value, &sorter->copies.values));
    LKS_TRY(lks_take_array(pool, key_copies ? copied * widths.key : 0, &sorter->key_copies));
    return lks_take_array(pool, sorter->parts * sorter->room_bytes, &sorter->rooms);
}

struct rows_job {
    int64_t rows, per_ticket;
    rows_function *function;
    const void *job;
    _Alignas(CACHE_LINE) _Atomic int64_t tickets;
};

static void run_part(void *data, int part, int parts)
{
    (void)parts;
    struct rows_job *job = data;
    for (int64_t row = 0; (row = lks_take_ticket(&job->tickets, 0) * job->per_ticket) < job->rows;)
        job->function(job->job, (struct crew){part, 1},
                      (struct range){row, lks_min(row + job->per_ticket, job->rows)});
}

void lks_sorter_run(const struct sorter *sorter, int64_t rows, int64_t length,
                    rows_function *function, const void *job)
{
    if (!sorter->across) {
        function(job, (struct crew){0, sorter->parts}, (struct range){0, rows});
        return;
    }
    const int64_t per_ticket =
        lks_max(lks_divide_up(SORT_GRAIN / 2, length), rows / (TICKETS_PER_PART * sorter->parts));
    struct rows_job all = {rows, per_ticket, function, job, 0};
    lks_team_run(&sorter->cpu->team, sorter->parts, run_part, &all);
}
