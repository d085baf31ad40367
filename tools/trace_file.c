/* A last line that lacks its end was being written when the run was killed, and does not count.
 * Lines and fields of kinds that a later release may add are passed over. */
#include "trace_file.h"

#include "message.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1 << 22 };

static bool cannot_read(const struct trace_file *file)
{
    return FAIL("cannot read %s: %s", file->path.chars, strerror(errno));
}

/* *found is false at the end of the file. */
static bool read_line(struct trace_file *file, struct line *line, bool *found)
{
    const ssize_t length = getline(&line->text, &line->room, file->stream);
    *found = length > 0 && line->text[length - 1] == '\n';
    if (!*found)
        return feof(file->stream) || cannot_read(file);
    file->offset += length;
    return line_split(line);
}

static bool read_header(struct trace_file *file)
{
    char start[sizeof TRACE_MAGIC - 1];
    const size_t length = fread(start, 1, sizeof start, file->stream);
    if (ferror(file->stream) || fseeko(file->stream, 0, SEEK_SET) != 0)
        return cannot_read(file);
    if (memcmp(start, TRACE_MAGIC, length) != 0)
        return FAIL("%s is not a trace: it does not start with '%s'", file->path.chars,
                    TRACE_MAGIC);
    bool found;
    if (!read_line(file, &file->header, &found))
        return false;
    if (found && file->header.number > TRACE_VERSION)
        return FAIL("%s is a trace of version %" PRId64 ", and this lockstep reads up to version "
                    "%d: use a later release",
                    file->path.chars, file->header.number, TRACE_VERSION);
    const int64_t ranks = line_number(&file->header, "ranks");
    return !found || (file->header.number >= 1 && ranks >= 0 && ranks <= INT_MAX) ||
           FAIL("%s:1: the trace's header is damaged", file->path.chars);
}

static bool is_kind(const struct line *line, const char *kind)
{
    return strcmp(line->kind, kind) == 0;
}

static uint64_t hash_text(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    while (*text++);
    return hash;
}

/* It leaves out the thread's number, which depends on a race. */
static uint64_t hash_line(uint64_t hash, const struct line *line)
{
    hash = hash_text(hash, line->word);
    for (const struct field *field = line->fields; field != line->fields + line->count; field++)
        if (field->mark)
            hash = hash_text(hash_text(hash, field->value), field->digest);
    return hash;
}

static bool make_room_for_thread(struct trace_file *file, int thread)
{
    if (thread < file->thread_count)
        return true;
    struct thread *threads = realloc(file->threads, ((size_t)thread + 1) * sizeof *threads);
    if (!threads)
        return FAIL("not enough memory for the threads of %s", file->path.chars);
    file->threads = threads;
    while (file->thread_count <= thread)
        threads[file->thread_count++] = (struct thread){.partner = -1};
    return true;
}

static bool survey_line(struct trace_file *file, const struct line *line, off_t begin, int64_t row)
{
    const bool is_call = is_kind(line, "call");
    if (!is_call && !is_kind(line, "done"))
        return true;
    const int64_t number = line_number(line, "thread");
    if (line->number < 1 || !*line->word || number < 0 || number >= MAX_THREADS)
        return FAIL("%s:%" PRId64 ": the line is damaged", file->path.chars, row);
    if (!make_room_for_thread(file, (int)number))
        return false;

    struct thread *thread = &file->threads[number];
    if (thread->running != (is_call ? 0 : line->number))
        return FAIL("%s:%" PRId64 ": the trace is damaged: this line should %s", file->path.chars,
                    row, thread->running ? "end the call before it" : "start a call");
    thread->running = is_call ? line->number : 0;
    thread->whole = hash_line(thread->whole, line);
    if (thread->end == 0) {
        thread->begin = begin;
        thread->opening = thread->whole;
    }
    thread->end = file->offset;
    file->records += is_call;
    return true;
}

static bool survey(struct trace_file *file)
{
    struct line *line = &file->record.call;
    bool found = true;
    for (int64_t row = 2; found; row++) {
        const off_t begin = file->offset;
        if (!read_line(file, line, &found) || (found && !survey_line(file, line, begin, row)))
            return false;
    }
    return true;
}

bool trace_file_open(struct trace_file *file, const char *name, int rank)
{
    *file = (struct trace_file){.path = path_of_rank(name, rank), .rank = rank};
    file->stream = fopen(file->path.chars, "r");
    if (!file->stream)
        return cannot_read(file);
    return read_header(file) && make_room_for_thread(file, 0) && survey(file);
}

void trace_file_close(struct trace_file *file)
{
    if (file->stream)
        (void)fclose(file->stream);
    line_free(&file->header);
    line_free(&file->record.call);
    line_free(&file->record.done);
    line_free(&file->previous.call);
    line_free(&file->previous.done);
    free(file->threads);
}

enum likeness { ALL_RECORDS, FIRST_RECORD, NOTHING };

static bool are_alike(const struct thread *a, const struct thread *b, enum likeness likeness)
{
    return likeness == NOTHING ||
           (likeness == FIRST_RECORD ? a->opening == b->opening : a->whole == b->whole);
}

bool pair_threads(struct trace_file *a, struct trace_file *b)
{
    if (!make_room_for_thread(a, b->thread_count - 1) ||
        !make_room_for_thread(b, a->thread_count - 1))
        return false;
    const int count = a->thread_count;
    for (enum likeness likeness = ALL_RECORDS; likeness <= NOTHING; likeness++)
        for (int i = 0, unpaired = 0; i < count; i++) {
            while (unpaired < count && b->threads[unpaired].partner >= 0)
                unpaired++;
            for (int j = unpaired; j < count && a->threads[i].partner < 0; j++)
                if (b->threads[j].partner < 0 &&
                    are_alike(&a->threads[i], &b->threads[j], likeness)) {
                    a->threads[i].partner = j;
                    b->threads[j].partner = i;
                }
        }
    return true;
}

bool trace_file_rewind(struct trace_file *file, int thread)
{
    file->thread = thread;
    file->offset = file->threads[thread].begin;
    file->record.present = false;
    return fseeko(file->stream, file->offset, SEEK_SET) == 0 || cannot_read(file);
}

static bool read_own_line(struct trace_file *file, const char *kind, struct line *line, bool *found)
{
    while (file->offset < file->threads[file->thread].end) {
        if (!read_line(file, line, found))
            return false;
        if (!*found)
            return FAIL("%s has shrunk while it was read", file->path.chars);
        if (is_kind(line, kind) && line_number(line, "thread") == file->thread)
            return true;
    }
    *found = false;
    return true;
}

static bool read_record(struct trace_file *file, struct record *record)
{
    if (!read_own_line(file, "call", &record->call, &record->present) ||
        !read_own_line(file, "done", &record->done, &record->finished))
        return false;
    const char *scope = record->present ? line_text(&record->call, "scope") : "";
    record->scope = strcmp(scope, "summed") == 0       ? SUMMED
                    : strcmp(scope, "replicated") == 0 ? REPLICATED
                                                       : LOCAL;
    return true;
}

bool trace_file_advance(struct trace_file *file, bool (*wanted)(const struct record *))
{
    const struct record spare = file->previous;
    file->previous = file->record;
    file->record = spare;
    do {
        if (!read_record(file, &file->record))
            return false;
    } while (file->record.present && !wanted(&file->record));
    return true;
}
