/* What rows and columns of a user's reduction both need: the stack, the map and the terms. */
#include "cpu/kernel_reducer.h"

void lks_join_entries(const struct reducer *r, struct entry *left, const struct entry *right)
{
    void *fields[MAX_FIELDS], *others[MAX_FIELDS];
    lks_point_at(&r->nodes, left->nodes, 0, fields);
    lks_point_at(&r->nodes, right->nodes, 0, others);
    r->job->loops.join(&r->task->call, lks_lines_in(r, left->bundle), fields, others);
    left->n += right->n;
}

int lks_merge_siblings(const struct reducer *r, struct entry *stack, int count)
{
    for (; count > 1 && lks_are_siblings(r, &stack[count - 2], &stack[count - 1]); count--)
        lks_join_entries(r, &stack[count - 2], &stack[count - 1]);
    return count;
}

void lks_map_elements(struct worker *w, lks_loop *loop, int64_t position, int64_t n, void **fields)
{
    const struct reducer *r = w->reducer;
    for (int64_t done = 0, piece; done < n; done += piece) {
        piece = lks_feed_open(&w->elements, position + done, n - done);
        loop(&r->task->call, piece, fields, w->elements.slots);
        lks_feed_close(&w->elements);
        for (int i = 0; i < r->elements.count; i++)
            fields[i] = (char *)fields[i] + piece * r->elements.at[i].width;
    }
}

void lks_add_terms(const struct worker *w, const struct entry *stretch, int64_t n)
{
    const struct reducer *r = w->reducer;
    const int64_t lines = lks_takes_lines_in_turn(r) ? 1 : lks_lines_in(r, stretch->bundle);
    for (int i = 0, seen = 0; seen < r->program->exact_sums; i++) {
        const struct field *field = &r->program->fields[i];
        if (!lks_is_exact(field->op))
            continue;
        const struct exact_kernels *exact = r->job->cpu->kernels->exact[field->type];
        const int64_t first = seen++ * r->width * LKS_PARTIAL_WORDS;
        const char *terms = lks_shelved(&r->elements, w->block[0], i, 0);
        if (r->bundling == COLUMNS && r->word_count > 0)
            exact->add_columns(terms, n, r->width, lines, stretch->words + first);
        else if (r->bundling == COLUMNS)
            exact->sum_columns(terms, n, r->width, lines, field->type,
                               lks_shelved(&r->nodes, stretch->nodes, i, 0));
        for (int64_t j = 0; j < lines && r->bundling != COLUMNS; j++) {
            terms = lks_shelved(&r->elements, w->block[0], i, j * n);
            if (r->word_count > 0)
                exact->add(terms, n, stretch->words + first + j * LKS_PARTIAL_WORDS);
            else
                exact->sum(terms, n, field->type, lks_shelved(&r->nodes, stretch->nodes, i, j));
        }
    }
}
