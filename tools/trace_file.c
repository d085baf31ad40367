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
    return line_split(line, (size_t)length);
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
    const bool legible = file->header.plain && file->header.count <= MAX_FIELDS;
    return !found || (legible && file->header.number >= 1 && ranks >= 0 && ranks <= INT_MAX) ||
           FAIL("%s:1: the trace's header is damaged", file->path.chars);
}

static bool is_kind(const struct line *line, const char *kind)
{
    return strcmp(line->kind, kind) == 0;
}

static bool damaged(const struct trace_file *file, int64_t row, const char *cause)
{
    return FAIL("%s:%" PRId64 ": the line is damaged: %s", file->path.chars, row, cause);
}

/* What is wrong with a `call` or a `done`, or NULL. */
static const char *find_fault(const struct line *line)
{
    const int64_t thread = line_number(line, "thread");
    if (line->number < 1 || !*line->word)
        return "it lacks a record's number, or the word behind that";
    if (thread < 0 || thread >= MAX_THREADS)
        return "its thread is no number below 2^22";
    if (line->count > MAX_FIELDS)
        return "it has too many fields";
    for (size_t i = 0; i < line->count; i++) {
        const struct field *field = &line->fields[i];
        if (field->mark && line_find(line, field->mark, field->name) != field)
            return "it names an argument or an operand twice";
    }
    return NULL;
}

static bool survey_line(struct trace_file *file, const struct line *line, off_t begin, int64_t row)
{
    if (!line->plain)
        return damaged(file, row, "it is not printable ASCII");
    const bool is_call = is_kind(line, "call");
    if (!is_call && !is_kind(line, "done"))
        return true;
    const char *fault = find_fault(line);
    if (fault)
        return damaged(file, row, fault);

    struct thread *thread = threads_add(&file->threads, (int)line_number(line, "thread"));
    if (!thread)
        return false;
    if (thread->running != (is_call ? 0 : line->number))
        return FAIL("%s:%" PRId64 ": the trace is damaged: this line should %s", file->path.chars,
                    row, thread->running ? "end the call before it" : "start a call");
    thread->running = is_call ? line->number : 0;
    file->records += is_call;
    return thread_add_line(thread, line, (struct stretch){begin, file->offset});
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
    return read_header(file) && threads_add(&file->threads, 0) && survey(file);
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
    threads_free(&file->threads);
}

void trace_file_rewind(struct trace_file *file, const struct thread *thread)
{
    file->thread = thread->number;
    file->stretch = thread->stretches;
    file->stretches_left = thread->stretch_count;
    file->offset = 0; /* in front of every stretch, so the next reading seeks */
    file->record.present = false;
}

static bool read_own_line(struct trace_file *file, const char *kind, struct line *line, bool *found)
{
    while (file->stretches_left > 0) {
        if (file->offset < file->stretch->begin) {
            file->offset = file->stretch->begin;
            if (fseeko(file->stream, file->offset, SEEK_SET) != 0)
                return cannot_read(file);
        }
        if (!read_line(file, line, found))
            return false;
        if (!*found)
            return FAIL("%s has shrunk while it was read", file->path.chars);
        if (file->offset >= file->stretch->end) {
            file->stretch++;
            file->stretches_left--;
        }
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

static bool is_summed(const struct record *record)
{
    return record->scope == SUMMED;
}

bool trace_file_find_checkpoint(struct trace_file *file, int thread, const char *name)
{
    const struct record *record = &file->record;
    const struct thread *found = threads_find(&file->threads, thread);
    if (!found)
        return FAIL("%s has no thread %d", file->path.chars, thread);
    trace_file_rewind(file, found);
    do {
        if (!trace_file_advance(file, is_summed))
            return false;
        if (!record->present)
            return FAIL("%s has no checkpoint with ids called %s; lockstep diff names them as in "
                        "global3",
                        file->path.chars, name);
    } while (strcmp(name_record(true, line_number(&record->call, "global")).chars, name) != 0);
    return true;
}
