/* The loops over planes, as cpu/kernel_loops.h declares them. They reduce as they map, so that
 * memory is never idle while terms are folded. */
#if LKS_REDUCES

#undef LKS_AT
#define LKS_AT(slot) (row * pitch##slot + i)

#define LKS_PITCHED(slot, T) LKS_SLOT(slot, T), int64_t pitch##slot
#define LKS_PASS_PITCHED(slot, T) , plane->slots[slot], plane->pitches[slot]

/* clang-format off */

#define LKS_PLANE_LOOP(name)                                                                       \
    LKS_LOOP name##_loop(const struct lks_call *restrict call, int64_t rows, int64_t columns       \
                         LKS_STREAMS(LKS_PITCHED) LKS_FIELDS(LKS_FIELD) LKS_TERMS(LKS_TERM))

#define LKS_PLANE_ENTRY(name)                                                                      \
    LKS_ENTRY name##_entry(const struct lks_call *call, const struct lks_plane *plane,             \
                           void *const *fields)                                                    \
    {                                                                                              \
        name##_loop(call, plane->rows, plane->columns LKS_STREAMS(LKS_PASS_PITCHED)                \
                    LKS_FIELDS(LKS_PASS_FIELD) LKS_TERMS(LKS_PASS_FIELD));                         \
    }

#if LKS_POOL

#define LKS_DECLARE_POOL(field, T)                                                                 \
    T pool##field[LKS_POOL] LKS_ALIGNED;                                                           \
    for (int j = 0; j < LKS_POOL; j++) pool##field[j] = none.lks_f##field;
#define LKS_LOAD_POOL(field, T) node.lks_f##field = pool##field[j];
#define LKS_STORE_POOL(field, T) pool##field[j] = node.lks_f##field;
#define LKS_PASS_REST(slot, T) , s##slot + LKS_AT(slot)
#define LKS_PASS_SAME(field, T) , f##field
#define LKS_PASS_TERMS(field, ...) , f##field + i
#define LKS_NEXT_TERMS(field, ...) f##field += columns;

/* A pool whose address is taken cannot stay in registers. */
#define LKS_COPY_POOL(field, T)                                                                    \
    T copy##field[LKS_POOL] LKS_ALIGNED;                                                           \
    for (int j = 0; j < LKS_POOL; j++) copy##field[j] = pool##field[j];
#define LKS_PASS_COPY(field, T) , copy##field

/* The end of each row goes straight to the caller's pool, and the rest by way of one in registers. */
LKS_PLANE_LOOP(lks_pool)
{
    struct lks_node none;
    lks_identity(call, &none);
    LKS_FIELDS(LKS_DECLARE_POOL)
    const int64_t whole = columns & -LKS_POOL;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t first = 0; first < whole; first += LKS_POOL) {
            LKS_PREFETCH(first, LKS_POOL)
            LKS_FOR_LANES(j, LKS_POOL) {
                const int64_t i = first + j;
                LKS_MAP_ELEMENT
                const struct lks_node right = node;
                LKS_FIELDS(LKS_LOAD_POOL)
                node = lks_combine(call, node, right);
                LKS_FIELDS(LKS_STORE_POOL)
            }
        }
        const int64_t i = whole;
        if (whole < columns)
            lks_absorb_loop(call, columns - whole LKS_STREAMS(LKS_PASS_REST)
                            LKS_FIELDS(LKS_PASS_SAME) LKS_TERMS(LKS_PASS_TERMS));
        LKS_TERMS(LKS_NEXT_TERMS)
    }
    LKS_FIELDS(LKS_COPY_POOL)
    lks_join_loop(call, LKS_POOL LKS_FIELDS(LKS_PASS_SAME) LKS_FIELDS(LKS_PASS_COPY));
}

LKS_PLANE_ENTRY(lks_pool)

#endif

#if LKS_SUM_LANES

#define LKS_SQUARE (LKS_SUM_LANES * LKS_SUM_LANES)
#define LKS_DECLARE_SQUARE(field, T, op) T leaves##field[LKS_SQUARE] LKS_ALIGNED;
#define LKS_CLEAR_LEAF(field, ...) leaves##field[j] = 0;
#define LKS_HOLD_LEAF(field, ...) leaves##field[held + j] = node.lks_f##field;
#define LKS_STORE_END(field, ...) f##field[row * LKS_SUM_LANES + j] = node.lks_f##field;
#define LKS_ADD_SQUARE(field, T, op)                                                               \
    lks_square_##T(op, leaves##field, f##field + rows * LKS_SUM_LANES + totals);

#define LKS_MAP_END                                                                                \
    if (whole < columns) {                                                                         \
        LKS_PREFETCH(whole, LKS_SUM_LANES)                                                         \
        LKS_FOR_LANES(j, LKS_SUM_LANES) {                                                          \
            const int64_t i = columns - LKS_SUM_LANES + j;                                         \
            LKS_MAP_ELEMENT                                                                        \
            LKS_SUMS(LKS_STORE_END)                                                                \
        }                                                                                          \
    }

LKS_PLANE_LOOP(lks_sum_rows)
{
    const int64_t whole = columns & -LKS_SUM_LANES;

    /* A row's last square overlaps the one before it. */
    if (columns >= LKS_SQUARE) {
        for (int64_t row = 0; row < rows; row++) {
            for (int64_t next = 0; next < whole; next += LKS_SQUARE) {
                const int64_t first = LKS_LESSER(next, whole - LKS_SQUARE);
                LKS_PREFETCH(first, LKS_SQUARE)
                LKS_SUMS(LKS_DECLARE_SQUARE)
#if LKS_SQUARE > 16
                for (int64_t j = 0; j < LKS_SQUARE; j++)
#else
                LKS_FOR_LANES(j, LKS_SQUARE)
#endif
                {
                    const int64_t i = first + j;
                    LKS_MAP_ELEMENT
                    LKS_SUMS(LKS_STORE_LEAF)
                }
                const uint64_t totals = (uint64_t)(row * whole + first) / LKS_SUM_LANES;
                LKS_SUMS(LKS_ADD_SQUARE)
            }
            LKS_MAP_END
        }
        return;
    }

    /* Shorter rows fill squares together. The last leaves up to a vector of totals too many. */
    LKS_SUMS(LKS_DECLARE_SQUARE)
    for (int j = 0; j < LKS_SQUARE; j++) {
        LKS_SUMS(LKS_CLEAR_LEAF)
    }
    int64_t held = 0, totals = 0;
    for (int64_t row = 0; row < rows; row++) {
        for (int64_t first = 0; first < whole; first += LKS_SUM_LANES) {
            LKS_PREFETCH(first, LKS_SUM_LANES)
            LKS_FOR_LANES(j, LKS_SUM_LANES) {
                const int64_t i = first + j;
                LKS_MAP_ELEMENT
                LKS_SUMS(LKS_HOLD_LEAF)
            }
            if ((held += LKS_SUM_LANES) == LKS_SQUARE) {
                LKS_SUMS(LKS_ADD_SQUARE)
                totals += LKS_SUM_LANES;
                held = 0;
            }
        }
        LKS_MAP_END
    }
    LKS_SUMS(LKS_ADD_SQUARE)
}

LKS_PLANE_ENTRY(lks_sum_rows)

#endif

#if LKS_BAND_COLUMNS

#define LKS_DECLARE_CARRY(field, T) T carry##field[LKS_BAND_COLUMNS] LKS_ALIGNED;
#define LKS_STORE_CARRY(field, T) carry##field[j] = node.lks_f##field;
#define LKS_LOAD_CARRY(field, T) right.lks_f##field = carry##field[j];
#define LKS_KEEP_CARRY(field, T) f##field[kept + first + j] = carry##field[j];
#define LKS_MOVE_DOWN(slot, T) s##slot += LKS_BAND_ROWS * pitch##slot;

/* Narrow rows share pages, which a band visits out of order, so the next band is asked for in
 * order. A band of wider rows would not stay in the cache, and each of them is a stream. */
#define LKS_PREFETCH_BAND(slot, T)                                                                 \
    if (pitch##slot > 0 && pitch##slot <= 2048 / sizeof(T))                                        \
        LKS_PREFETCH_BYTES(                                                                        \
            (const char *)(s##slot + LKS_BAND_ROWS * (pitch##slot + first)) + call->lookahead,     \
            LKS_BAND_ROWS * LKS_BAND_COLUMNS * sizeof(T))                                          \
    else                                                                                           \
        LKS_UNROLL for (int k = 0; k < LKS_BAND_ROWS; k++)                                         \
            LKS_PREFETCH_BYTES((const char *)(s##slot + first + k * pitch##slot) + 256,            \
                               LKS_BAND_COLUMNS * sizeof(T))

/* The fields have a row for each level of the tree over the bands, the root's first. They work as a
 * binary counter: a band takes in the full levels, and is kept in the first empty one. No node is
 * changed in place, so a row's last vector may overlap the one before it. */
LKS_PLANE_LOOP(lks_fold_bands)
{
    const int64_t bands = rows / LKS_BAND_ROWS;
    const int64_t level_pitch = (columns + LKS_BAND_COLUMNS - 1) & -LKS_BAND_COLUMNS;
    const int64_t lowest = __builtin_ctzll(bands) * level_pitch;
    for (int64_t band = 0; band < bands; band++) {
        const int64_t kept = lowest - __builtin_ctzll(~band) * level_pitch;
        for (int64_t next = 0; next < columns; next += LKS_BAND_COLUMNS) {
            const int64_t first = LKS_LESSER(next, columns - LKS_BAND_COLUMNS);
            if (call->lookahead) {
                LKS_READS(LKS_PREFETCH_BAND)
            }
            LKS_FIELDS(LKS_DECLARE_CARRY)
            LKS_FOR_LANES(j, LKS_BAND_COLUMNS) {
                struct lks_node heap[2 * LKS_BAND_ROWS];
                LKS_UNROLL for (int row = 0; row < LKS_BAND_ROWS; row++) {
                    const int64_t i = first + j;
                    LKS_MAP_ELEMENT
                    heap[LKS_BAND_ROWS + row] = node;
                }
                LKS_UNROLL for (int k = LKS_BAND_ROWS - 1; k > 0; k--)
                    heap[k] = lks_combine(call, heap[2 * k], heap[2 * k + 1]);
                const struct lks_node node = heap[1];
                LKS_FIELDS(LKS_STORE_CARRY)
            }
            for (int64_t full = lowest; full > kept; full -= level_pitch)
                LKS_FOR_LANES(j, LKS_BAND_COLUMNS) {
                    const int64_t i = full + first + j;
                    struct lks_node node, right;
                    LKS_FIELDS(LKS_LOAD_FIELD) LKS_FIELDS(LKS_LOAD_CARRY)
                    node = lks_combine(call, node, right);
                    LKS_FIELDS(LKS_STORE_CARRY)
                }
            LKS_FOR_LANES(j, LKS_BAND_COLUMNS) {
                LKS_FIELDS(LKS_KEEP_CARRY)
            }
        }
        LKS_STREAMS(LKS_MOVE_DOWN)
    }
}

LKS_PLANE_ENTRY(lks_fold_bands)

#endif

/* clang-format on */

#endif
