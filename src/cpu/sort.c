/* A sort is the sorter's work, on each row. */
#include "cpu/sorter.h"

struct sort_job {
    struct sorter sorter;
    struct pairs from, to;
    int64_t length;
};

static void sort_rows(const void *data, struct crew crew, struct range rows)
{
    const struct sort_job *job = data;
    const int64_t first = rows.begin * job->length;
    lks_sort_rows(&job->sorter, crew, lks_pairs_from(job->from, job->sorter.widths, first),
                  lks_pairs_from(job->to, job->sorter.widths, first), rows.end - rows.begin,
                  job->length);
}

lks_status lks_cpu_sort(struct engine *engine, const struct sort_task *task)
{
    const int64_t rows = task->rows, length = task->length;
    struct sort_job job = {
        lks_sorter(lks_cpu_of(engine), task->key_type, task->descending, task->value_width),
        lks_pairs(task->keys, task->values),
        lks_pairs(task->keys_out, task->values_out),
        length,
    };
    /* A crew with two copies of a row's keys must serve two rows, to stay within one in all. */
    const bool key_copies = !task->keys_out && rows > 1;
    lks_sorter_share(&job.sorter, rows, length, key_copies && length > LEAF ? rows / 2 : rows);
    LKS_TRY(lks_sorter_take(&job.sorter, length, key_copies));
    if (rows == 1)
        return lks_sort_row(&job.sorter, job.from, job.to, length);
    lks_sorter_run(&job.sorter, rows, length, sort_rows, &job);
    return LKS_OK;
}
