/* The loops that the CPU backend calls, as cpu/kernel_loops.h declares them. All their arrays are
 * contiguous and lie apart. Each is a parameter of its own, since that is where compilers believe
 * `restrict`, and so can use vectors. */

/* The vectoriser of gcc 12.2 fuses a complex product in spite of -ffp-contract=off. This makes the
 * assembler refuse the instructions that come of it, and jit/cc.c then compiles without vectors. */
#if defined __x86_64__ && !defined __clang__ && __GNUC__ == 12
__asm__(".irp name, vfmaddsub, vfmsubadd\n"
        ".irp form, 132ps, 213ps, 231ps, 132pd, 213pd, 231pd\n"
        ".macro \\name\\form operands:vararg\n"
        ".error \"lks_fused\"\n"
        ".endm\n"
        ".endr\n"
        ".endr\n");
#endif

#define LKS_LOOP __attribute__((flatten)) LKS_OUTLINE void
#define LKS_ENTRY static void
#define LKS_ALIGNED __attribute__((aligned(LKS_VECTOR_BYTES)))

#define LKS_LESSER(a, b) (a < b ? a : b)
#define LKS_PRAGMA(text) _Pragma(#text)

/* LKS_FOR_LANES is a loop over n elements, a constant power of two. A plain loop of up to 16 would
 * be unrolled before it could be vectorised. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed"
#define LKS_UNROLL LKS_PRAGMA(clang loop unroll(full))
#define LKS_FOR_LANES(j, n)                                                                        \
    LKS_PRAGMA(clang loop unroll(disable) interleave_count(n < 4 * LKS_STEP ? 1 : 4))              \
    for (int64_t j = 0; j < n; j++)
#else
#define LKS_UNROLL LKS_PRAGMA(GCC unroll 16)
#define LKS_FOR_LANES(j, n)                                                                        \
    for (int64_t step = 0; step < n; step += LKS_LESSER(n, LKS_STEP))                              \
        LKS_PRAGMA(GCC unroll 1)                                                                   \
    for (int64_t lane = 0, j = step; lane < LKS_LESSER(n, LKS_STEP); lane++, j++)
#endif

#define LKS_SLOT(slot, T) , T *restrict s##slot
#define LKS_FIELD(field, T) , T *restrict f##field
#define LKS_TERM(field, T, ...) LKS_FIELD(field, T)
#define LKS_OTHER(field, T) , const T *restrict other##field
#define LKS_PASS_SLOT(slot, T) , slots[slot]
#define LKS_PASS_FIELD(field, ...) , fields[field]
#define LKS_PASS_OTHER(field, T) , others[field]

#define LKS_AT(slot) i
#define LKS_LOAD_SLOT(slot, T) values.lks_s##slot = s##slot[LKS_AT(slot)];
#define LKS_STORE_SLOT(slot, T) s##slot[LKS_AT(slot)] = values.lks_s##slot;
#define LKS_LOAD_FIELD(field, T) node.lks_f##field = f##field[i];
#define LKS_STORE_FIELD(field, T) f##field[i] = node.lks_f##field;
#define LKS_LOAD_TERM(field, ...) values.lks_f##field = f##field[i];
#define LKS_STORE_TERM(field, ...) f##field[i] = values.lks_f##field;
#define LKS_LOAD_OTHER(field, T) right.lks_f##field = other##field[i];
#define LKS_LOAD_PAIR(field, T)                                                                    \
    node.lks_f##field = other##field[2 * i];                                                       \
    right.lks_f##field = other##field[2 * i + 1];

/* clang-format off */

#define LKS_MAP_ELEMENT                                     \
    struct lks_values values;                               \
    struct lks_node node;                                   \
    LKS_READS(LKS_LOAD_SLOT) LKS_INDICES(LKS_LOAD_SLOT)     \
    lks_map(call, &values, &node);                          \
    LKS_WRITES(LKS_STORE_SLOT) LKS_TERMS(LKS_STORE_TERM)

#define LKS_PREFETCH_BYTES(at, bytes)                                                              \
    { LKS_UNROLL for (int byte = 0; byte < bytes; byte += 64) __builtin_prefetch(at + byte); }

/* LKS_PREFETCH asks for what lies ahead of n elements of each input. */
#define LKS_PREFETCH_AHEAD(slot, T)                                                                \
    LKS_PREFETCH_BYTES((const char *)(s##slot + LKS_AT(slot)) + call->lookahead, count * sizeof(T))
#define LKS_PREFETCH(first, n)                                                                     \
    if (call->lookahead) {                                                                         \
        const int64_t i = first;                                                                   \
        enum { count = n };                                                                        \
        LKS_READS(LKS_PREFETCH_AHEAD)                                                              \
    }

#define LKS_MAP_ENTRY(name)                                                                        \
    LKS_ENTRY name##_entry(const struct lks_call *call, int64_t n, void *const *fields,            \
                           void *const *slots)                                                     \
    {                                                                                              \
        name##_loop(call, n LKS_STREAMS(LKS_PASS_SLOT) LKS_FIELDS(LKS_PASS_FIELD)                  \
                    LKS_TERMS(LKS_PASS_FIELD));                                                    \
    }

LKS_LOOP lks_map_loop(const struct lks_call *restrict call, int64_t n
                      LKS_STREAMS(LKS_SLOT) LKS_FIELDS(LKS_FIELD) LKS_TERMS(LKS_TERM))
{
    for (int64_t i = 0; i < n; i++) {
        LKS_MAP_ELEMENT
        LKS_FIELDS(LKS_STORE_FIELD)
    }
}

LKS_MAP_ENTRY(lks_map)

#if LKS_REDUCES

LKS_LOOP lks_absorb_loop(const struct lks_call *restrict call, int64_t n
                         LKS_STREAMS(LKS_SLOT) LKS_FIELDS(LKS_FIELD) LKS_TERMS(LKS_TERM))
{
    for (int64_t i = 0; i < n; i++) {
        LKS_MAP_ELEMENT
        const struct lks_node right = node;
        LKS_FIELDS(LKS_LOAD_FIELD)
        node = lks_combine(call, node, right);
        LKS_FIELDS(LKS_STORE_FIELD)
    }
}

LKS_MAP_ENTRY(lks_absorb)

LKS_LOOP lks_halve_loop(const struct lks_call *restrict call, int64_t n
                        LKS_COUPLED(LKS_FIELD) LKS_COUPLED(LKS_OTHER))
{
    for (int64_t i = 0; i < n; i++) {
        struct lks_node node = {}, right = {};
        LKS_COUPLED(LKS_LOAD_PAIR)
        node = lks_combine(call, node, right);
        LKS_COUPLED(LKS_STORE_FIELD)
    }
}

LKS_ENTRY lks_halve_entry(const struct lks_call *call, int64_t n, void *const *fields, void *const *others)
{
    lks_halve_loop(call, n LKS_COUPLED(LKS_PASS_FIELD) LKS_COUPLED(LKS_PASS_OTHER));
}

LKS_LOOP lks_join_loop(const struct lks_call *restrict call, int64_t n
                       LKS_FIELDS(LKS_FIELD) LKS_FIELDS(LKS_OTHER))
{
    for (int64_t i = 0; i < n; i++) {
        struct lks_node node, right;
        LKS_FIELDS(LKS_LOAD_FIELD) LKS_FIELDS(LKS_LOAD_OTHER)
        node = lks_combine(call, node, right);
        LKS_FIELDS(LKS_STORE_FIELD)
    }
}

LKS_ENTRY lks_join_entry(const struct lks_call *call, int64_t n, void *const *fields, void *const *others)
{
    lks_join_loop(call, n LKS_FIELDS(LKS_PASS_FIELD) LKS_FIELDS(LKS_PASS_OTHER));
}

LKS_ENTRY lks_identity_entry(const struct lks_call *call, int64_t n, void *const *fields, void *const *unused)
{
    struct lks_node node;
    lks_identity(call, &node);
#define LKS_FILL(field, T) for (int64_t i = 0; i < n; i++) ((T *)fields[field])[i] = node.lks_f##field;
    LKS_FIELDS(LKS_FILL)
}

LKS_LOOP lks_post_loop(const struct lks_call *restrict call, int64_t n
                       LKS_RESULTS(LKS_SLOT) LKS_FIELDS(LKS_FIELD) LKS_TERMS(LKS_TERM))
{
    for (int64_t i = 0; i < n; i++) {
        struct lks_values values;
        struct lks_node node;
        LKS_FIELDS(LKS_LOAD_FIELD) LKS_TERMS(LKS_LOAD_TERM)
        lks_post(call, &values, &node);
        LKS_RESULTS(LKS_STORE_SLOT)
    }
}

LKS_ENTRY lks_post_entry(const struct lks_call *call, int64_t n, void *const *fields, void *const *slots)
{
    lks_post_loop(call, n LKS_RESULTS(LKS_PASS_SLOT) LKS_FIELDS(LKS_PASS_FIELD) LKS_TERMS(LKS_PASS_FIELD));
}

#endif

/* clang-format on */
