/* The instructions of AVX2 and AVX-512 for which vector extensions have no operator. They are named
 * in assembly because <immintrin.h> takes longer to compile than most kernels do.
 * This file is a part of vector_tmpl.h, which has the portable forms. */
#ifndef LKS_CPU_X86_INSTRUCTIONS_TMPL_H
#define LKS_CPU_X86_INSTRUCTIONS_TMPL_H

/* a = instruction(a, b) */
#define APPLY(instruction, a, b) __asm__(instruction " %2, %1, %0" : "=v"(a) : "v"(a), "v"(b))

/* The same, with the suffix for `elem`. */
#define APPLY_TO_FLOATS(stem, a, b)                                                                \
    if (sizeof(elem) == 4)                                                                         \
        APPLY(stem "s", a, b);                                                                     \
    else                                                                                           \
        APPLY(stem "d", a, b)
#define APPLY_TO_INTEGERS(stem, a, b)                                                              \
    switch (sizeof(elem)) {                                                                        \
    case 1: APPLY(stem "b", a, b); break;                                                          \
    case 2: APPLY(stem "w", a, b); break;                                                          \
    case 4: APPLY(stem "d", a, b); break;                                                          \
    default: APPLY(stem "q", a, b); break;                                                         \
    }

LKS_INLINE bool has_min_and_max(void)
{
    return is_float() || sizeof(elem) < 8 || VECTOR_BYTES == 64;
}

LKS_INLINE vector lesser(vector a, vector b)
{
    if (!has_min_and_max()) {
        a = SELECT(a < b, a, b);
    } else if (is_float()) {
        APPLY_TO_FLOATS("vminp", a, b);
    } else if ((elem)-1 > 0) {
        APPLY_TO_INTEGERS("vpminu", a, b)
    } else {
        APPLY_TO_INTEGERS("vpmins", a, b)
    }
    return a;
}

LKS_INLINE vector greater(vector a, vector b)
{
    if (!has_min_and_max()) {
        a = SELECT(a > b, a, b);
    } else if (is_float()) {
        APPLY_TO_FLOATS("vmaxp", a, b);
    } else if ((elem)-1 > 0) {
        APPLY_TO_INTEGERS("vpmaxu", a, b)
    } else {
        APPLY_TO_INTEGERS("vpmaxs", a, b)
    }
    return a;
}

#endif
