/* The trace reader, all of lockstep diff, and join's search for a checkpoint. An input is the files
 * of two traces in turn: a, b, a.rank1, b.rank1 and so on. */
#include "../../tools/command.h"
#include "../../tools/message.h"
#include "../../tools/trace_ranks.h"
#include "fuzz.h"

#include <unistd.h>

enum { MOST_RANKS = 4 };
enum { CHECKPOINTS = 1, GLOBAL = 2 };

static struct printed printed;

/* Returns the exit code, with which what it prints must agree. */
static int diff(const char *a, const char *b, int options)
{
    option_find(diff_command.options, "--checkpoints")->given = options & CHECKPOINTS;
    option_find(diff_command.options, "--global")->given = options & GLOBAL;
    start_capture();
    const int code = diff_command.run((const char *[]){a, b});
    printed = end_capture();
    if (code == EXIT_TROUBLE) {
        REQUIRE(is_message(printed.err) && !*printed.out);
    } else {
        REQUIRE(code == EXIT_SUCCESS || code == EXIT_DIFFERENT);
        REQUIRE(strstr(printed.out, code ? "The traces part at " : "The traces agree in "));
        REQUIRE(is_plain(printed.out) && !*printed.err);
    }
    return code;
}

static void check_search(struct trace_file *file, int thread)
{
    start_capture();
    const bool found = trace_file_find_checkpoint(file, thread, "global2");
    const char *err = end_capture().err;
    const struct line *call = &file->record.call;
    REQUIRE(found ? !*err : is_message(err));
    REQUIRE(!found || (file->record.scope == SUMMED && line_number(call, "global") == 2 &&
                       line_number(call, "thread") == thread && file->thread == thread));
}

/* Returns the number of ranks, or 0 if the trace is refused. */
static int check_searches(const char *name)
{
    struct trace trace;
    start_capture();
    const int ranks = trace_open(&trace, name) ? trace.ranks : 0;
    end_capture();
    for (int rank = 0; rank < ranks; rank++)
        for (int thread = 0; thread < 2; thread++)
            check_search(&trace.files[rank], thread);
    trace_close(&trace);
    return ranks;
}

struct contents {
    int64_t calls;
    const char *digit; /* the last of the last `done` that ends in an output's digest, or NULL */
};

static bool ends_in_digest(struct bytes line)
{
    enum { DIGITS = 16 };
    const char *word = (const char *)memrchr(line.at, ' ', line.size) + 1;
    char *copy = strndup(word, (size_t)(line.at + line.size - word));
    REQUIRE(copy);
    const char *value = strchr(copy, '='), *colon = value ? strchr(value, ':') : NULL;
    const bool ends = *copy == ARRAY_MARK && colon && strlen(colon + 1) == DIGITS &&
                      strspn(colon + 1, "0123456789abcdef") == DIGITS;
    free(copy);
    return ends;
}

/* Reads a file that was accepted, without the reader's help. */
static struct contents skim(struct bytes rest)
{
    struct contents contents = {0};
    for (struct bytes line = take_until(&rest, "\n"); rest.at; line = take_until(&rest, "\n")) {
        contents.calls += starts_with(line, "call ");
        if (starts_with(line, "done ") && ends_in_digest(line))
            contents.digit = line.at + line.size - 1;
    }
    return contents;
}

/* A trace of one rank that agrees with itself does so in every record, and parts from a copy in
 * which one digit of a digest is wrong. */
static void check_agreement(struct bytes file)
{
    const struct contents contents = skim(file);
    char agreement[64];
    (void)snprintf(agreement, sizeof agreement, "agree in %" PRId64 " record", contents.calls);
    REQUIRE(strstr(printed.out, agreement));
    if (!contents.digit)
        return;
    char *copy = malloc(file.size);
    REQUIRE(copy);
    memcpy(copy, file.at, file.size);
    copy[contents.digit - file.at] = *contents.digit == '0' ? '1' : '0';
    save("wrong", (struct bytes){copy, file.size});
    free(copy);
    REQUIRE(diff("a", "wrong", 0) == EXIT_DIFFERENT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes rest = {(const char *)data, size}, first = {0};
    for (int i = 0; i < 2 * MOST_RANKS; i++) {
        const struct path path = path_of_rank(i % 2 ? "b" : "a", i / 2);
        if (!rest.at) {
            (void)unlink(path.chars);
            continue;
        }
        const struct bytes file = take_until(&rest, DIVIDER);
        first = i == 0 ? file : first;
        save(path.chars, file);
    }

    const int ranks = check_searches("a"), with_itself = diff("a", "a", 0);
    REQUIRE(ranks > 0 ? with_itself != EXIT_DIFFERENT : with_itself == EXIT_TROUBLE);
    if (ranks == 0)
        return 0;
    if (ranks == 1 && with_itself == EXIT_SUCCESS)
        check_agreement(first);

    /* The order of the operands matters only where the first threads of several ranks are paired
     * with other threads, which take no part in sums. */
    const int options = (int)(size % 4), code = diff("a", "b", options);
    if (ranks == 1 || options & GLOBAL)
        REQUIRE(diff("b", "a", options) == code);
    return 0;
}
