#include "cpu/isa.h"

#include "core/error.h"

extern const struct kernels lks_kernels_avx2, lks_kernels_avx512;

struct isa {
    const char *name;
    const struct kernels *kernels; /* NULL if they cannot run here */
};

/* The features match the flags in meson.build. The compiler's test reads cpuid, and counts a
 * feature only if the operating system saves its registers. */
#ifdef __x86_64__
#define HAS(feature) __builtin_cpu_supports(feature)

static const struct kernels *avx2(void)
{
    __builtin_cpu_init(); /* the caller may be a constructor that runs before the compiler's own */
    return HAS("avx2") && HAS("fma") && HAS("bmi2") ? &lks_kernels_avx2 : NULL;
}

static const struct kernels *avx512(void)
{
    return avx2() && HAS("avx512f") && HAS("avx512bw") && HAS("avx512dq") && HAS("avx512vl")
               ? &lks_kernels_avx512
               : NULL;
}
#endif

lks_status lks_choose_kernels(const char *name, const struct kernels **kernels)
{
    const struct isa best_first[] = {
#ifdef __x86_64__
        {"avx512", avx512()},
        {"avx2", avx2()},
#else
        {"avx512", NULL},
        {"avx2", NULL},
#endif
        {"portable", &lks_kernels_portable},
    };
    for (size_t i = 0; i < LKS_COUNT_OF(best_first); i++) {
        const struct isa *isa = &best_first[i];
        if (name ? strcmp(name, isa->name) != 0 : !isa->kernels)
            continue;
        if (!isa->kernels)
            return LKS_FAIL(LKS_ERROR_UNAVAILABLE, "this CPU lacks the instruction set \"%s\"",
                            isa->name);
        *kernels = isa->kernels;
        return LKS_OK;
    }
    return LKS_REFUSE("the instruction set \"%s\" is not \"portable\", \"avx2\" or \"avx512\"",
                      name);
}
