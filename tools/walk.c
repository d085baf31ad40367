/* A trace has no clock, so the ranks go forward a record at a time, and those that reach a
 * collective record wait for the rest. Each step looks at the inputs of all ranks before the
 * outputs of any: a wrong input on one rank shows in the outputs of all. */
#include "walk.h"

#include <string.h>

/* Files that go forward together. Where one side has fewer, its first stands in for the rest. */
struct group {
    struct trace_file *files[SIDES];
    int counts[SIDES], pairs;
};

struct pair {
    const struct trace_file *files[SIDES];
    const struct record *a, *b;
};

static struct pair pair_at(const struct group *group, int i)
{
    const struct trace_file *a = &group->files[0][i < group->counts[0] ? i : 0];
    const struct trace_file *b = &group->files[1][i < group->counts[1] ? i : 0];
    return (struct pair){{a, b}, &a->record, &b->record};
}

/* The pairs of the lowest stage go next. The ranks of a killed run end at random, so a true
 * difference on another is told first; but no sum can do without them. */
enum stage { ALONE, COLLECTIVE, UNEVEN, ADDING, ENDED };

static enum stage stage_of_record(const struct record *record)
{
    if (record->scope == SUMMED)
        return ADDING;
    return strncmp(record->call.word, "lks_mpi_", strlen("lks_mpi_")) == 0 ? COLLECTIVE : ALONE;
}

static enum stage stage_of(const struct walk *walk, struct pair pair)
{
    if (!pair.a->present && !pair.b->present)
        return ENDED;
    if (!walk->by_rank)
        return COLLECTIVE;
    if (!pair.a->present || !pair.b->present)
        return UNEVEN;
    const enum stage a = stage_of_record(pair.a), b = stage_of_record(pair.b);
    return a < b ? a : b;
}

/* Without a look at its inputs, a call cannot tell which part of an array it uses. */
static bool is_blind(const struct field *field)
{
    return field && *field->digest && strcmp(field->digest, TRACE_SPARSE) != 0 &&
           !field_digest(field, &(uint64_t){0});
}

static bool fields_differ(struct walk *walk, const struct field *a, const struct field *b)
{
    if (!a || !b)
        return true;
    if (is_blind(a) || is_blind(b)) {
        walk->unseen++;
        return false;
    }
    walk->seen += field_digest(a, &(uint64_t){0});
    return strcmp(a->value, b->value) != 0 || strcmp(a->digest, b->digest) != 0;
}

static bool is_argument(const struct field *field)
{
    return field->mark == ARGUMENT_MARK;
}

static bool is_used_array(const struct field *field)
{
    return field->mark == ARRAY_MARK && *field->digest;
}

static bool is_unused_array(const struct field *field)
{
    return field->mark == ARRAY_MARK && !*field->digest;
}

/* Compares the fields that are of a kind in either line, and notes the first that differ. */
static bool lines_differ(struct walk *walk, const struct line *a, const struct line *b,
                         bool (*is_of_kind)(const struct field *))
{
    const struct line *const lines[SIDES] = {a, b};
    const struct field **fields = walk->parting.fields;
    for (int side = 0; side < SIDES; side++)
        for (size_t i = 0; i < lines[side]->count; i++) {
            const struct field *field = &lines[side]->fields[i];
            if (!is_of_kind(field))
                continue;
            const struct field *other = line_find(lines[!side], field->mark, field->name);
            if (side > 0 && other && is_of_kind(other))
                continue;
            fields[side] = field;
            fields[!side] = other;
            if (fields_differ(walk, field, other))
                return true;
        }
    return false;
}

/* A call that is refused has none, and its status tells that better. */
static bool has_arrays(const struct record *record)
{
    for (size_t i = 0; i < record->call.count; i++)
        if (record->call.fields[i].mark == ARRAY_MARK)
            return true;
    return false;
}

static bool pair_differs(struct walk *walk, struct pair pair, enum cause cause)
{
    const struct record *a = pair.a, *b = pair.b;
    const bool own_arrays = walk->by_rank && a->scope != SUMMED;
    switch (cause) {
    case ONE_ENDS: return a->present != b->present;
    case OTHER_CALL: return strcmp(a->call.word, b->call.word) != 0 || a->scope != b->scope;
    case OTHER_ARGUMENT: return lines_differ(walk, &a->call, &b->call, is_argument);
    case OTHER_INPUT:
    case OTHER_SHAPE:
        return own_arrays && has_arrays(a) && has_arrays(b) &&
               lines_differ(walk, &a->call, &b->call,
                            cause == OTHER_INPUT ? is_used_array : is_unused_array);
    case OTHER_STATUS:
        return a->finished != b->finished ||
               (a->finished && strcmp(a->done.word, b->done.word) != 0);
    default: return a->finished && lines_differ(walk, &a->done, &b->done, is_used_array);
    }
}

static void add_rank(struct sum *sum, const struct line *call)
{
    const struct field *in = line_find(call, ARRAY_MARK, "in");
    const struct field *ids = line_find(call, ARRAY_MARK, "ids");
    if (in && field_size(in) == 0)
        return;
    uint64_t digest, of_ids;
    if (!in || !ids || !field_digest(in, &digest) || !field_digest(ids, &of_ids)) {
        sum->incomplete = true;
        return;
    }
    (void)snprintf(sum->type, sizeof sum->type, "%.*s", (int)strcspn(in->value, "["), in->value);
    sum->size += field_size(in);
    sum->digest += digest;
    sum->of_ids += of_ids;
}

static bool sums_differ(struct walk *walk, const struct group *group)
{
    struct sum *sums = walk->parting.sums;
    for (int side = 0; side < SIDES; side++) {
        sums[side] = (struct sum){0};
        for (int i = 0; i < group->counts[side]; i++)
            if (group->files[side][i].record.scope == SUMMED)
                add_rank(&sums[side], &group->files[side][i].record.call);
    }
    if (sums[0].incomplete || sums[1].incomplete) {
        walk->unseen++;
        return false;
    }
    walk->seen++;
    return sums[0].size != sums[1].size || sums[0].digest != sums[1].digest ||
           strcmp(sums[0].type, sums[1].type) != 0;
}

static bool part(struct walk *walk, struct pair pair, enum cause cause)
{
    walk->parting.cause = cause;
    memcpy(walk->parting.files, pair.files, sizeof pair.files);
    return walk->parted = true;
}

static bool step_differs(struct walk *walk, const struct group *group, enum stage stage)
{
    for (enum cause cause = ONE_ENDS; cause < OTHER_SUM; cause++)
        for (int i = 0; i < group->pairs; i++) {
            const struct pair pair = pair_at(group, i);
            if (stage_of(walk, pair) == stage && pair_differs(walk, pair, cause))
                return part(walk, pair, cause);
        }
    for (int i = 0; i < group->pairs; i++) {
        const struct pair pair = pair_at(group, i);
        if (stage_of(walk, pair) == stage && pair.a->scope == SUMMED)
            return sums_differ(walk, group) && part(walk, pair, OTHER_SUM);
    }
    return false;
}

/* Backwards, since the stages of other pairs may depend on the first files. */
static bool advance(struct walk *walk, const struct group *group, enum stage stage)
{
    for (int i = group->pairs - 1; i >= 0; i--) {
        const struct pair pair = pair_at(group, i);
        if (stage_of(walk, pair) != stage)
            continue;
        walk->unfinished += !pair.a->finished;
        for (int side = 0; side < SIDES; side++) {
            if (i >= group->counts[side])
                continue;
            walk->records[side]++;
            if (!trace_file_advance(&group->files[side][i], walk->wanted))
                return false;
        }
    }
    return true;
}

/* Each file has been rewound. */
static bool walk_group(struct walk *walk, const struct group *group)
{
    for (int side = 0; side < SIDES; side++)
        for (int i = 0; i < group->counts[side]; i++)
            if (!trace_file_advance(&group->files[side][i], walk->wanted))
                return false;
    for (;;) {
        enum stage stage = ENDED;
        for (int i = 0; i < group->pairs; i++) {
            const enum stage own = stage_of(walk, pair_at(group, i));
            stage = own < stage ? own : stage;
        }
        if (stage == ENDED || step_differs(walk, group, stage))
            return true;
        if (!advance(walk, group, stage))
            return false;
    }
}

/* Global records are taken to come from the first thread of each rank. */
static bool walk_first_threads(struct walk *walk)
{
    struct trace *a = &walk->traces[0], *b = &walk->traces[1];
    for (int rank = 0; rank < a->ranks; rank++)
        trace_file_rewind(&a->files[rank], a->files[rank].threads.at);
    for (int rank = 0; rank < b->ranks; rank++) {
        const int place = walk->by_rank ? a->files[rank].threads.at->partner : 0;
        trace_file_rewind(&b->files[rank], &b->files[rank].threads.at[place]);
    }
    return walk_group(walk, &(struct group){{a->files, b->files},
                                            {a->ranks, b->ranks},
                                            a->ranks > b->ranks ? a->ranks : b->ranks});
}

static bool walk_other_threads(struct walk *walk, struct trace_file *a, struct trace_file *b)
{
    for (int place = 1; place < a->threads.count && !walk->parted; place++) {
        const struct thread *thread = &a->threads.at[place];
        trace_file_rewind(a, thread);
        trace_file_rewind(b, &b->threads.at[thread->partner]);
        if (!walk_group(walk, &(struct group){{a, b}, {1, 1}, 1}))
            return false;
    }
    return true;
}

bool walk_traces(struct walk *walk)
{
    struct trace_file *a = walk->traces[0].files, *b = walk->traces[1].files;
    const int paired = walk->by_rank ? walk->traces->ranks : 0;
    for (int rank = 0; rank < paired; rank++)
        if (!threads_pair(&a[rank].threads, &b[rank].threads))
            return false;
    if (!walk_first_threads(walk))
        return false;
    for (int rank = 0; rank < paired; rank++)
        if (!walk_other_threads(walk, &a[rank], &b[rank]))
            return false;
    return true;
}
