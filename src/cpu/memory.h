/* Hints to the memory system: prefetches, and streaming stores, which write past the cache and so
 * need not read a line first. */
#ifndef LKS_CPU_MEMORY_H
#define LKS_CPU_MEMORY_H

#include "cpu/scratch.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#ifdef __AVX__
#define STREAM_INSTRUCTION "vmovntdq"
#else
#define STREAM_INSTRUCTION "movntdq"
#endif

enum {
    PREFETCH_BYTES = 2048,   /* how far a loop over an array looks ahead */
    STREAM_ALIGNMENT = 16,   /* no more than malloc gives */
    STREAM_BYTES = 16 << 20, /* a smaller array is worth keeping in the cache */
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

/* Whether a long loop that does little but read is best off with one stream. On AMD's processors
 * with AVX-512, several take up to a third from the bandwidth. */
LKS_INLINE bool lks_one_stream_is_best(void)
{
#ifdef __AVX512F__
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}

/* Whether such a loop gains from prefetches. On Zen 4 it loses. */
LKS_INLINE bool lks_hints_help(void)
{
#if defined __AVX512F__ && (__GNUC__ >= 11 || __clang_major__ >= 12)
    return !__builtin_cpu_is("amdfam19h");
#else
    return !lks_one_stream_is_best();
#endif
}

/* How far ahead it asks. A lone stream must keep more lines in flight. */
LKS_INLINE int64_t lks_lookahead(void)
{
    return lks_one_stream_is_best() && lks_hints_help() ? 2 * PREFETCH_BYTES : PREFETCH_BYTES;
}

/* The same, or 0 where it should not ask. */
LKS_INLINE int64_t lks_helpful_lookahead(void)
{
    return lks_hints_help() ? lks_lookahead() : 0;
}

/* For a loop that reads a long array in order, and names each piece once. It asks for as many bytes
 * of the next window, and takes turns among the window's quarters: memory serves several streams
 * faster than one. */
LKS_INLINE void lks_prefetch_in_streams(const void *reading, int64_t bytes)
{
    enum { WINDOW = 64 << 10, STREAMS = 4, TURN = 4 * CACHE_LINE };
    for (int64_t i = 0; i < bytes; i += TURN) {
        const int64_t at = (int64_t)(((uintptr_t)reading + (uintptr_t)i) % WINDOW),
                      turn = at / TURN;
        const int64_t place =
            turn % STREAMS * (WINDOW / STREAMS) + turn / STREAMS * TURN + at % TURN;
        lks_prefetch(reading, i - at + WINDOW + place, lks_min(TURN, bytes - i));
    }
}

/* lks_prefetch() only as far as the second-level cache. */
LKS_INLINE void lks_prefetch_far(const void *base, int64_t offset, int64_t bytes)
{
    for (int64_t i = 0; i < bytes; i += CACHE_LINE)
        __builtin_prefetch(lks_beyond(base, offset + i), 0, 2);
}

/* `to` and `bytes` are multiples of STREAM_ALIGNMENT. The stores are volatile to keep their order:
 * a compiler that shuffles them leaves more lines half written than the processor can hold. */
LKS_INLINE void lks_stream(void *to, const void *from, size_t bytes)
{
#ifdef __SSE2__
    for (size_t i = 0; i < bytes / sizeof(__m128i); i++)
        __asm__ volatile(STREAM_INSTRUCTION " %1, %0"
                         : "=m"(((__m128i *)to)[i])
                         : "x"(_mm_loadu_si128((const __m128i *)from + i)));
#else
    memcpy(to, from, bytes);
#endif
}

/* Writes as many of the bytes as end on a cache line, and returns their number. */
LKS_INLINE int64_t lks_stream_lines(char *to, const char *from, int64_t bytes)
{
    const int64_t head = (int64_t)(-(uintptr_t)to % CACHE_LINE);
    if (bytes < head)
        return 0;
    const int64_t lines = (bytes - head) / CACHE_LINE * CACHE_LINE;
    memcpy(to, from, (size_t)head);
    lks_stream(to + head, from + head, (size_t)lines);
    return head + lines;
}

/* Other threads see streamed stores only after this. */
LKS_INLINE void lks_stream_end(void)
{
#ifdef __SSE2__
    _mm_sfence();
#endif
}

#endif
