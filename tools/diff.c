/* lockstep diff */
#include "command.h"
#include "message.h"
#include "walk.h"

#include <stdlib.h>

static struct option checkpoints_option = {
    .name = "checkpoints",
    .help = "compare checkpoints only",
};
static struct option global_option = {
    .name = "global",
    .help = "compare only what spans the ranks, as if their numbers differed",
};

static bool by_rank;

static bool is_wanted(const struct record *record)
{
    return (by_rank || record->scope != LOCAL) &&
           (!checkpoints_option.given || is_checkpoint(record));
}

static int64_t left_out(const struct walk *walk, int side)
{
    int64_t records = 0;
    for (int rank = 0; rank < walk->traces[side].ranks; rank++)
        records += walk->traces[side].files[rank].records;
    return records - walk->records[side];
}

static const char *what_is_wanted(void)
{
    if (checkpoints_option.given)
        return by_rank ? "checkpoints" : "checkpoints with ids";
    return by_rank ? "records" : "checkpoints with ids, or lks_mpi_ calls with one result for all";
}

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_agreement(const struct walk *walk)
{
    const struct trace *traces = walk->traces;
    printf("The traces agree in %" PRId64 " record%s", walk->records[0], plural(walk->records[0]));
    if (traces[0].ranks > 1 || traces[1].ranks > 1)
        printf(" of %d rank%s", traces[0].ranks, plural(traces[0].ranks));
    if (traces[0].ranks != traces[1].ranks)
        printf(", and %" PRId64 " of %d", walk->records[1], traces[1].ranks);
    puts(".");
    if (left_out(walk, 0) > 0 || left_out(walk, 1) > 0)
        printf("Left out: %" PRId64 " record%s of %s, and %" PRId64 " of %s.\n", left_out(walk, 0),
               plural(left_out(walk, 0)), traces[0].name, left_out(walk, 1), traces[1].name);
    if (walk->unseen > 0)
        printf("Left out: %" PRId64 " array%s without a digest, as under graph capture.\n",
               walk->unseen, plural(walk->unseen));
    if (walk->unfinished > 0)
        puts("Both end during a call.");
}

static int conclude(struct walk *walk)
{
    const bool filtered = !by_rank || checkpoints_option.given;
    if (!walk->parted && (walk->records[0] == 0 || (walk->seen == 0 && walk->unseen > 0))) {
        report("nothing was compared: the traces have no %s",
               walk->records[0] == 0 ? what_is_wanted() : "digests in common");
        return EXIT_TROUBLE;
    }
    if (filtered)
        printf("Comparing only %s.\n", what_is_wanted());
    if (!walk->parted) {
        print_agreement(walk);
        return EXIT_SUCCESS;
    }
    walk->parting.traces = walk->traces;
    walk->parting.by_rank = by_rank;
    walk->parting.gaps = filtered || walk->unseen > 0;
    print_parting(&walk->parting);
    return EXIT_DIFFERENT;
}

static int diff(const char *const *names)
{
    struct trace traces[SIDES] = {0};
    int code = EXIT_TROUBLE;
    if (trace_open(&traces[0], names[0]) && trace_open(&traces[1], names[1])) {
        by_rank = traces[0].ranks == traces[1].ranks && !global_option.given;
        struct walk walk = {.traces = traces, .wanted = is_wanted, .by_rank = by_rank};
        if (walk_traces(&walk))
            code = conclude(&walk);
    }
    for (int side = 0; side < SIDES; side++)
        trace_close(&traces[side]);
    return code;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "TRACE TRACE",
    .files = 2,
    .summary = "Find the first record at which two traces part",
    .details = "A trace is the name that LOCKSTEP_TRACE had in a run. Checkpoints with ids are\n"
               "added up over the ranks. If the numbers of ranks differ, only those and the\n"
               "results that all ranks share are compared.\n"
               "The exit code is 0 if the traces agree, 1 if they part, and 2 for trouble.",
    .options = OPTIONS(&checkpoints_option, &global_option),
    .run = diff,
    .untraced = true,
    .compares = true,
};
