/* Time and memory follow the threads that a file has, whatever their numbers are. */
#include "trace_threads.h"

#include "message.h"

#include <stdlib.h>

/* A stretch takes in this many bytes of other lines at a time, rather than end. So a few threads
 * that take turns need one stretch each, and many do not each read the whole file. */
enum { MAX_GAP = 512 };

static bool out_of_memory(void)
{
    return FAIL("not enough memory for the threads of a trace");
}

/* Returns the list, with room for one more item; or NULL, and leaves it as it was. */
static void *make_room(void *list, size_t count, size_t *room, size_t size)
{
    if (count < *room)
        return list;
    list = realloc(list, (2 * count + 1) * size);
    if (list)
        *room = 2 * count + 1;
    else
        out_of_memory();
    return list;
}

/* The threads form a tree, with thread 0 at its root, in which a number's bits choose the branches.
 * Returns the branch that leads to a number above 0. It holds 0 if there is no such thread. */
static int *branch_to(const struct threads *threads, int number)
{
    int *branch = &threads->at->branches[number & 1];
    for (int bits = number >> 1; *branch && threads->at[*branch].number != number; bits >>= 1)
        branch = &threads->at[*branch].branches[bits & 1];
    return branch;
}

struct thread *threads_find(const struct threads *threads, int number)
{
    if (number == 0)
        return threads->at;
    const int place = *branch_to(threads, number);
    return place ? &threads->at[place] : NULL;
}

struct thread *threads_add(struct threads *threads, int number)
{
    struct thread *found = threads_find(threads, number);
    if (found)
        return found;
    struct thread *at = make_room(threads->at, (size_t)threads->count, &threads->room, sizeof *at);
    if (!at)
        return NULL;
    threads->at = at;
    if (number > 0)
        *branch_to(threads, number) = threads->count;
    if (number > threads->highest_number)
        threads->highest_number = number;
    at[threads->count] = (struct thread){.number = number, .partner = -1};
    return &at[threads->count++];
}

void threads_free(struct threads *threads)
{
    for (int i = 0; i < threads->count; i++)
        free(threads->at[i].stretches);
    free(threads->at);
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
    for (size_t i = 0; i < line->count; i++)
        if (line->fields[i].mark)
            hash = hash_text(hash_text(hash, line->fields[i].value), line->fields[i].digest);
    return hash;
}

bool thread_add_line(struct thread *thread, const struct line *line, struct stretch place)
{
    const size_t count = thread->stretch_count;
    thread->whole = hash_line(thread->whole, line);
    if (count == 0)
        thread->opening = thread->whole;
    if (count > 0 && place.begin - thread->stretches[count - 1].end <= MAX_GAP) {
        thread->stretches[count - 1].end = place.end;
        return true;
    }
    struct stretch *stretches = make_room(thread->stretches, count, &thread->room, sizeof place);
    if (!stretches)
        return false;
    thread->stretches = stretches;
    stretches[thread->stretch_count++] = place;
    return true;
}

enum likeness { ALL_RECORDS, FIRST_RECORD, NOTHING };

struct candidate {
    uint64_t key; /* the same for threads that are alike */
    int place;
};

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->key != b->key ? (a->key < b->key ? -1 : 1) : a->place - b->place;
}

/* Lists the threads that have no partner yet, sorted, and returns the end of the list. */
static struct candidate *list_candidates(const struct threads *threads, enum likeness likeness,
                                         struct candidate *list)
{
    size_t count = 0;
    for (int i = 0; i < threads->count; i++) {
        const struct thread *thread = &threads->at[i];
        const uint64_t keys[] = {[ALL_RECORDS] = thread->whole, [FIRST_RECORD] = thread->opening};
        if (thread->partner < 0)
            list[count++] = (struct candidate){likeness == NOTHING ? 0 : keys[likeness], i};
    }
    qsort(list, count, sizeof *list, compare_candidates);
    return list + count;
}

static void pair_alike(struct threads *a, struct threads *b, enum likeness likeness,
                       struct candidate *room)
{
    struct candidate *x = room, *x_end = list_candidates(a, likeness, x);
    struct candidate *y = x_end, *y_end = list_candidates(b, likeness, y);
    while (x < x_end && y < y_end) {
        const uint64_t x_key = x->key, y_key = y->key;
        if (x_key == y_key) {
            a->at[x->place].partner = y->place;
            b->at[y->place].partner = x->place;
        }
        x += x_key <= y_key;
        y += y_key <= x_key;
    }
}

bool threads_pair(struct threads *a, struct threads *b)
{
    while (a->count != b->count) {
        struct threads *fewer = a->count < b->count ? a : b;
        if (!threads_add(fewer, fewer->highest_number + 1))
            return false;
    }
    struct candidate *room = malloc(2 * (size_t)a->count * sizeof *room);
    if (!room)
        return out_of_memory();
    for (enum likeness likeness = ALL_RECORDS; likeness <= NOTHING; likeness++)
        pair_alike(a, b, likeness, room);
    free(room);
    return true;
}
