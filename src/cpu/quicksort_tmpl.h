/* A quicksort of words, down to pieces that fit the network. This file is a part of words_tmpl.c.
 *
 * The words are mostly spread evenly between known bounds, so a pivot is interpolated, at the place
 * that fills the networks best. After a lopsided cut, one pivot comes from a sample. Every other
 * cut thus narrows the bounds by a third, which limits the work on any input. */
#ifndef LKS_CPU_QUICKSORT_TMPL_H
#define LKS_CPU_QUICKSORT_TMPL_H

enum { FILL = NETWORK - NETWORK / 8 }; /* leaves room for chance */

/* `words` and `spare` each have room for n. */
struct piece {
    elem *words, *spare, *sorted;
    int64_t n;
    elem low, high;
};

static elem interpolated_pivot(const struct piece *piece)
{
    const uint32_t networks = (uint32_t)lks_divide_up(piece->n, FILL);
    const uint32_t span = piece->high - piece->low;
    return piece->low + span / 2 - (networks % 2 ? span / (2 * networks) : 0);
}

static elem sampled_pivot(const struct piece *piece)
{
    enum { SAMPLES = 2 * LANES };
    elem sample[SAMPLES + LANES] = {0};
    for (int64_t i = 0; i < SAMPLES; i++)
        sample[i] = piece->words[(2 * i + 1) * piece->n / (2 * SAMPLES)];
    sort_few(sample, SAMPLES, sample);
    return (elem)lks_min(sample[SAMPLES / 2], piece->high - 1);
}

static void tighten(struct piece *piece)
{
    elem low = piece->high, high = piece->low;
    for (int64_t i = 0; i < piece->n; i++) {
        low = piece->words[i] < low ? piece->words[i] : low;
        high = piece->words[i] > high ? piece->words[i] : high;
    }
    piece->low = low;
    piece->high = high;
}

/* It calls itself only for the smaller side of a cut. */
static void sort_piece(const struct word_room *room, struct piece piece)
{
    bool sampling = false;
    while (piece.n > NETWORK && piece.low < piece.high) {
        const elem pivot = sampling ? sampled_pivot(&piece) : interpolated_pivot(&piece);
        const int64_t moved = partition(piece.words, piece.n, pivot, piece.spare);
        const int64_t kept = piece.n - moved;
        const struct piece sides[] = {
            {piece.words, piece.spare + moved, piece.sorted, kept, piece.low, pivot},
            {piece.spare, piece.words + kept, piece.sorted + kept, moved, pivot + 1, piece.high},
        };
        const bool lopsided = lks_min(kept, moved) < piece.n / 5;
        sort_piece(room, sides[moved < kept]);
        piece = sides[moved >= kept];
        if (lopsided)
            tighten(&piece);
        sampling = lopsided && !sampling;
    }
    take_hints(room, piece.sorted - room->sorted, piece.n);
    if (piece.low == piece.high)
        memcpy(piece.sorted, piece.words, (size_t)piece.n * sizeof(elem));
    else if (piece.n > 0)
        sort_few(piece.words, piece.n, piece.sorted);
}

LKS_INLINE void sort_many(const struct word_room *room, int64_t n, elem high)
{
    sort_piece(room, (struct piece){room->words, room->spare, room->sorted, n, 0, high});
}

#endif
