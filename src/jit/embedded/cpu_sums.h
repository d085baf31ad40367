/* The lowest levels of the tree of a float sum or product, in vectors. A square of as many vectors
 * as each has lanes becomes one vector of their totals. Shuffles part left operands from right
 * ones: first within 16 bytes, where they are cheapest, and then between such pieces. */
#if LKS_HAS_SUMS

#define LKS_EACH_2(F, i, L, P, odd) F(i, L, P, odd), F(i + 1, L, P, odd)
#define LKS_EACH_4(F, i, ...) LKS_EACH_2(F, i, __VA_ARGS__), LKS_EACH_2(F, i + 2, __VA_ARGS__)
#define LKS_EACH_8(F, i, ...) LKS_EACH_4(F, i, __VA_ARGS__), LKS_EACH_4(F, i + 4, __VA_ARGS__)
#define LKS_EACH_16(F, i, ...) LKS_EACH_8(F, i, __VA_ARGS__), LKS_EACH_8(F, i + 8, __VA_ARGS__)

/* Which lane of two vectors of L goes to lane i. A piece has P lanes. */
#define LKS_WITHIN(i, L, P, odd) ((i) / P * P + (i) % (P / 2) * 2 + (i) % P / (P / 2) * L + odd)
#define LKS_BETWEEN(i, L, P, odd) (((i) / P * 2 + odd) * P + (i) % P)

#ifdef __clang__
#define LKS_SHUFFLE(F, L, P, odd) __builtin_shufflevector(a, b, LKS_EACH_##L(F, 0, L, P, odd))
#else
#define LKS_SHUFFLE(F, L, P, odd) __builtin_shuffle(a, b, (lanes){LKS_EACH_##L(F, 0, L, P, odd)})
#endif

#define LKS_DEFINE_SQUARE(T, I, L, P)                                                              \
    LKS_INLINE void lks_square_##T(lks_op op, const T *in, T *out)                                 \
    {                                                                                              \
        typedef T vector __attribute__((vector_size(L * sizeof(T)), aligned(sizeof(T))));          \
        typedef I lanes __attribute__((vector_size(L * sizeof(T)), unused));                       \
        vector v[L];                                                                               \
        LKS_UNROLL for (int i = 0; i < L; i++) v[i] = ((const vector *)in)[i];                     \
        LKS_UNROLL for (int level = 1; level <= 4; level++)                                        \
            LKS_UNROLL for (int i = 0; i < L / 2; i++) if (i < L >> level)                         \
        {                                                                                          \
            const vector a = v[2 * i], b = v[2 * i + 1];                                           \
            const vector left = 1 << level <= P ? LKS_SHUFFLE(LKS_WITHIN, L, P, 0)                 \
                                                : LKS_SHUFFLE(LKS_BETWEEN, L, P, 0);               \
            const vector right = 1 << level <= P ? LKS_SHUFFLE(LKS_WITHIN, L, P, 1)                \
                                                 : LKS_SHUFFLE(LKS_BETWEEN, L, P, 1);              \
            v[i] = op == LKS_SUM ? left + right : left * right;                                    \
        }                                                                                          \
        *(vector *)out = v[0];                                                                     \
    }

#if LKS_VECTOR_BYTES == 64
LKS_DEFINE_SQUARE(float, int32_t, 16, 4)
LKS_DEFINE_SQUARE(double, int64_t, 8, 2)
#elif LKS_VECTOR_BYTES == 32
LKS_DEFINE_SQUARE(float, int32_t, 8, 4)
LKS_DEFINE_SQUARE(double, int64_t, 4, 2)
#else
LKS_DEFINE_SQUARE(float, int32_t, 4, 4)
LKS_DEFINE_SQUARE(double, int64_t, 2, 2)
#endif

#define LKS_LANES_OF(T) (LKS_VECTOR_BYTES / (int)sizeof(T))
#define LKS_SQUARE_OF(T) (LKS_LANES_OF(T) * LKS_LANES_OF(T))

/* The halves of the input take turns, since memory serves two streams faster than one. AMD's
 * processors with AVX-512 are the exception, so that code has one stream, and may prefetch. */
#define LKS_TURNS (LKS_VECTOR_BYTES == 64 ? 1 : 2)

/* clang-format off */

#define LKS_ADD_SQUARES(T, op, in, count, out)                                                     \
    LKS_UNROLL for (int j = 0; j < count; j += LKS_SQUARE_OF(T))                                   \
        lks_square_##T(op, in + j, out + j / LKS_LANES_OF(T));

#define LKS_DECLARE_LEAVES(field, T, op) T leaves##field[LKS_TILE] LKS_ALIGNED;
#define LKS_STORE_LEAF(field, ...) leaves##field[j] = node.lks_f##field;
#define LKS_ADD_LEAVES(field, T, op)                                                               \
    LKS_ADD_SQUARES(T, op, leaves##field, LKS_TILE, totals##field[turn] + tile / LKS_LANES_OF(T))

/* The totals of a whole chunk are summed again at once. Left in the fields, they would be evicted
 * by the input, and take a tenth from the bandwidth. */
#define LKS_DECLARE_TOTALS(field, T, op)                                                           \
    T totals##field[LKS_TURNS][LKS_CHUNK / LKS_LANES_OF(T)] LKS_ALIGNED;
#define LKS_ADD_TOTALS(field, T, op)                                                               \
    LKS_ADD_SQUARES(T, op, totals##field[turn], LKS_CHUNK / LKS_LANES_OF(T),                       \
                    f##field + (chunk + turn * part) / LKS_SQUARE_OF(T))
#define LKS_KEEP_TOTALS(field, T, op)                                                              \
    lks_memcpy(f##field + turn * part / LKS_LANES_OF(T), totals##field[turn],                      \
               part / LKS_LANES_OF(T) * sizeof(T));

LKS_LOOP lks_map_sums_loop(const struct lks_call *restrict call, int64_t n
                           LKS_STREAMS(LKS_SLOT) LKS_FIELDS(LKS_FIELD) LKS_TERMS(LKS_TERM))
{
    const uint64_t part = (uint64_t)n / LKS_TURNS, span = part < LKS_CHUNK ? part : LKS_CHUNK;
    LKS_SUMS(LKS_DECLARE_TOTALS)
    for (uint64_t chunk = 0; chunk < part; chunk += LKS_CHUNK) {
        /* Each turn has loads of its own, whose strides the processor can then follow. */
        for (uint64_t tile = 0; tile < span; tile += LKS_TILE)
            LKS_UNROLL for (int turn = 0; turn < LKS_TURNS; turn++) {
                if (LKS_TURNS == 1) {
                    LKS_PREFETCH(chunk + tile, LKS_TILE)
                }
                LKS_SUMS(LKS_DECLARE_LEAVES)
#if LKS_TILE > 16
                for (int64_t j = 0; j < LKS_TILE; j++)
#else
                LKS_FOR_LANES(j, LKS_TILE)
#endif
                {
                    const int64_t i = turn * part + chunk + tile + j;
                    LKS_MAP_ELEMENT
                    LKS_SUMS(LKS_STORE_LEAF) LKS_OTHERS(LKS_STORE_FIELD)
                }
                LKS_SUMS(LKS_ADD_LEAVES)
            }
        for (int turn = 0; turn < LKS_TURNS; turn++)
            if (n > LKS_CHUNK) {
                LKS_SUMS(LKS_ADD_TOTALS)
            } else {
                LKS_SUMS(LKS_KEEP_TOTALS)
            }
    }
}

LKS_MAP_ENTRY(lks_map_sums)

/* clang-format on */

#endif
