/* The digest's hash. */
#ifndef LKS_CORE_DIGEST_H
#define LKS_CORE_DIGEST_H

#include "core/common.h"

#define LKS_FIRST_FACTOR UINT64_C(0xbf58476d1ce4e5b9)

/* lks_mix, from its first product on. */
LKS_INLINE uint64_t lks_mix_on(uint64_t z)
{
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

LKS_INLINE uint64_t lks_mix(uint64_t z)
{
    return lks_mix_on((z ^ z >> 30) * LKS_FIRST_FACTOR);
}

/* Signed ids convert by value modulo 2^64. */
LKS_INLINE uint64_t lks_hash_id(uint64_t id)
{
    return lks_mix(id + 1);
}

enum { LKS_LOW_IDS = (1 << 30) - 1 };

/* The first product in the hash of an id below LKS_LOW_IDS. The shift before it gives 0, so it
 * rises by LKS_FIRST_FACTOR from each such id to the next. */
LKS_INLINE uint64_t lks_product_of_low_id(uint64_t id)
{
    return (id + 1) * LKS_FIRST_FACTOR;
}

/* One element's share of the digest; `bits` is the canonical element, zero-extended. */
LKS_INLINE uint64_t lks_digest_term(uint64_t hash_of_id, uint64_t bits)
{
    return lks_mix(hash_of_id + bits);
}

#endif
