/* Hints to the memory system: prefetches, and streaming stores, which write past the cache and so
 * need not read a line first. */
#ifndef LKS_CPU_MEMORY_H
#define LKS_CPU_MEMORY_H

#include "cpu/scratch.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum {
    PREFETCH_BYTES = 4096,   /* how far a loop over an array looks ahead */
    STREAM_ALIGNMENT = 16,   /* no more than malloc gives */
    STREAM_BYTES = 16 << 20, /* a smaller output is worth keeping in the cache */
};

/* An address to prefetch, which unlike a sum of pointers may lie outside any array. */
LKS_INLINE const void *lks_beyond(const void *base, int64_t offset)
{
    return (const void *)((uintptr_t)base + (uintptr_t)offset); /* NOLINT(performance-no-int-*) */
}

/* Asks for the `bytes` that lie `offset` bytes from `base`. */
LKS_INLINE void lks_prefetch(const void *base, int64_t offset, int64_t bytes)
{
    for (int64_t i = 0; i < bytes; i += CACHE_LINE)
        __builtin_prefetch(lks_beyond(base, offset + i));
}

/* Asks for one line, and only as far as the second-level cache. */
LKS_INLINE void lks_prefetch_far(const void *base, int64_t offset)
{
    __builtin_prefetch(lks_beyond(base, offset), 0, 2);
}

/* `to` and `bytes` are multiples of STREAM_ALIGNMENT. */
LKS_INLINE void lks_stream(void *to, const void *from, size_t bytes)
{
#ifdef __SSE2__
    for (size_t i = 0; i < bytes / sizeof(__m128i); i++)
        _mm_stream_si128((__m128i *)to + i, _mm_loadu_si128((const __m128i *)from + i));
#else
    memcpy(to, from, bytes);
#endif
}

/* Other threads see streamed stores only after this. */
LKS_INLINE void lks_stream_end(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

#endif
