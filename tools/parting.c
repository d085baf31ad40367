#include "parting.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

bool is_checkpoint(const struct record *record)
{
    return strcmp(record->call.word, "lks_checkpoint") == 0;
}

/* What a terminal could take for a command stays as the trace spells it. */
static void print_label(const char *label)
{
    while (*label) {
        char digits[3] = "";
        if (*label == '%')
            (void)snprintf(digits, sizeof digits, "%.2s", label + 1);
        const int byte = strlen(digits) == 2 ? (unsigned char)strtol(digits, NULL, 16) : 0;
        putchar(isprint(byte) ? byte : *label);
        label += isprint(byte) ? 3 : 1;
    }
}

void print_title(const struct record *record)
{
    const struct line *call = &record->call;
    const struct field *label = line_find(call, ARGUMENT_MARK, "label");
    if (is_checkpoint(record) && label) {
        printf("checkpoint \"");
        print_label(label->value);
        printf(record->scope == SUMMED ? "\" with ids" : "\"");
        return;
    }
    printf("%s", call->word);
    int shown = 0;
    for (size_t i = 0; i < call->count; i++)
        if (call->fields[i].mark == ARGUMENT_MARK)
            printf("%s%s=%s", shown++ ? ", " : "(", call->fields[i].name, call->fields[i].value);
    if (shown)
        putchar(')');
}

static bool is_over_ranks(const struct parting *parting)
{
    return parting->cause == OTHER_SUM;
}

/* The ranks number their records apart, but count the global ones alike. */
static struct record_name name_of(const struct parting *parting, int side)
{
    const struct line *call = &parting->files[side]->record.call;
    const bool global = is_over_ranks(parting);
    return name_record(global, global ? line_number(call, "global") : call->number);
}

static void print_place(const struct parting *parting, int side)
{
    const struct trace *trace = &parting->traces[side];
    const struct trace_file *file = parting->files[side];
    printf("  %s", trace->name);
    if (trace->ranks > 1)
        printf(is_over_ranks(parting) ? ", %d ranks" : ", rank %d",
               is_over_ranks(parting) ? trace->ranks : file->rank);
    if (file->thread > 0)
        printf(", thread %d", file->thread);
    if (file->record.present)
        printf(", record %s", name_of(parting, side).chars);
    printf(": ");
}

static void print_finding(const struct parting *parting, int side)
{
    const struct record *record = &parting->files[side]->record;
    const struct field *field = parting->fields[side];
    const struct sum *sum = &parting->sums[side];
    if (!record->present)
        printf("no more records");
    else if (parting->cause <= OTHER_ARGUMENT)
        print_title(record);
    else if (parting->cause == OTHER_STATUS)
        printf(record->finished ? "status %s" : "the trace ends during the call",
               record->finished ? record->done.word : "");
    else if (is_over_ranks(parting))
        printf("in is %s[%" PRIu64 "] with digest %016" PRIx64, sum->type, sum->size, sum->digest);
    else if (!field)
        printf("%s is left out", parting->fields[!side]->name);
    else
        printf("%s is %s%s%s", field->name, field->value,
               field_digest(field, &(uint64_t){0}) ? " with digest " : "",
               field_digest(field, &(uint64_t){0}) ? field->digest : "");
    putchar('\n');
}

/* An input that has no digest in one of the records, though it is read; or NULL. */
static const struct field *unseen_input(const struct parting *parting)
{
    for (int side = 0; side < SIDES; side++) {
        const struct line *call = &parting->files[side]->record.call;
        for (size_t i = 0; i < call->count; i++)
            if (*call->fields[i].digest && !field_digest(&call->fields[i], &(uint64_t){0}))
                return &call->fields[i];
    }
    return NULL;
}

static void explain_outputs(const struct parting *parting)
{
    const struct field *unseen = unseen_input(parting);
    if (!parting->by_rank)
        puts("Each rank has its own part of the inputs, so those were not compared. A checkpoint\n"
             "with ids in front of the call would do that.");
    else if (unseen)
        printf("The input %s has no digest (%s), so the cause most likely lies there. Any other\n"
               "inputs are the same.\n",
               unseen->name, unseen->digest);
    else
        puts("The inputs are the same, so the cause lies in the call itself.");
}

static bool differ_in_shape(const struct parting *parting)
{
    const struct field *const *fields = parting->fields;
    return !fields[0] || !fields[1] || strcmp(fields[0]->value, fields[1]->value) != 0;
}

static void explain(const struct parting *parting)
{
    const enum cause cause = parting->cause;
    const struct sum *sums = parting->sums;
    if (cause == OTHER_OUTPUT)
        explain_outputs(parting);
    else if (cause == OTHER_SUM &&
             (sums[0].size != sums[1].size || sums[0].of_ids != sums[1].of_ids))
        puts("The ids differ: some element is missing, or is counted twice.");
    else if (cause != ONE_ENDS && cause != OTHER_STATUS)
        printf("The cause lies in the program's own code%s.\n",
               parting->gaps ? ", or in a call that was not compared" : "");
    if ((cause == OTHER_INPUT || cause == OTHER_SHAPE) && parting->traces->ranks > 1 &&
        differ_in_shape(parting))
        puts("If the runs cut their arrays differently, compare them with --global.");

    const struct record *previous = &parting->files[0]->previous;
    if (!previous->present) {
        puts("No earlier record was compared.");
        return;
    }
    printf("The last record that agrees is %" PRId64 " of %s, ", previous->call.number,
           parting->files[0]->path.chars);
    print_title(previous);
    puts(".");
}

/* As one word for a shell. */
static void print_path(const char *before, const char *path)
{
    bool plain = true;
    for (const char *at = path; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("+,-./:@_", *at);
    printf(plain ? "%s" : "%s'", before);
    for (const char *at = path; *at; at++)
        printf(*at == '\'' ? "%c\\''" : "%c", *at);
    if (!plain)
        putchar('\'');
}

static struct path dump_of(const struct parting *parting, int side)
{
    const struct trace_file *file = parting->files[side];
    const struct record_name record = name_of(parting, side);
    if (is_over_ranks(parting))
        return path_of_dump(parting->traces[side].name, 0, record.chars, "joined", false);
    const struct field *unseen = parting->cause == OTHER_OUTPUT ? unseen_input(parting) : NULL;
    const char *name = (unseen ? unseen : parting->fields[side])->name;
    const struct field *before = line_find(&file->record.call, ARRAY_MARK, name);
    const bool again = parting->cause == OTHER_OUTPUT && !unseen && before && *before->digest;
    return path_of_dump(file->path.chars, file->thread, record.chars, name, again);
}

static void print_next_steps(const struct parting *parting)
{
    puts("\nTo see the elements, repeat each run with its settings, and compare the dumps:");
    for (int side = 0; side < SIDES; side++) {
        print_path("  LOCKSTEP_TRACE=", parting->traces[side].name);
        printf(" LOCKSTEP_DUMP=%s", name_of(parting, side).chars);
        if (parting->traces[side].ranks > 1 && !is_over_ranks(parting))
            printf("@%d", parting->files[side]->rank);
        putchar('\n');
    }
    for (int side = 0; side < SIDES && is_over_ranks(parting); side++) {
        print_path("  lockstep join ", parting->traces[side].name);
        printf(" %s", name_of(parting, side).chars);
        if (parting->files[side]->thread > 0)
            printf(" --thread %d", parting->files[side]->thread);
        print_path(" -o ", dump_of(parting, side).chars);
        putchar('\n');
    }
    print_path("  lockstep compare ", dump_of(parting, 0).chars);
    print_path(" ", dump_of(parting, 1).chars);
    putchar('\n');
}

void print_parting(const struct parting *parting)
{
    static const char *const causes[] = {
        [ONE_ENDS] = "one of them ends early",      [OTHER_CALL] = "the calls differ",
        [OTHER_ARGUMENT] = "the arguments differ",  [OTHER_INPUT] = "the inputs already differ",
        [OTHER_SHAPE] = "the arguments differ",     [OTHER_STATUS] = "the outcomes differ",
        [OTHER_OUTPUT] = "only the outputs differ", [OTHER_SUM] = "the inputs already differ",
    };
    const enum cause cause = parting->cause;
    printf("The traces part at ");
    print_title(&parting->files[!parting->files[0]->record.present]->record);
    const bool only = parting->by_rank && cause == OTHER_OUTPUT && !unseen_input(parting);
    printf(": %s.\n", cause == OTHER_OUTPUT && !only ? "the outputs differ" : causes[cause]);
    for (int side = 0; side < SIDES; side++) {
        print_place(parting, side);
        print_finding(parting, side);
    }
    explain(parting);
    if (cause == OTHER_SUM || ((cause == OTHER_INPUT || cause == OTHER_OUTPUT) &&
                               parting->fields[0] && parting->fields[1]))
        print_next_steps(parting);
}
