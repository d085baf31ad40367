/* The digest's hash. */
#ifndef LKS_CORE_DIGEST_H
#define LKS_CORE_DIGEST_H

#include "core/common.h"

/* lks_mix, after its first shift. */
LKS_INLINE uint64_t lks_mix_on(uint64_t z)
{
    z *= 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

LKS_INLINE uint64_t lks_mix(uint64_t z)
{
    return lks_mix_on(z ^ z >> 30);
}

/* Signed ids convert by value modulo 2^64. */
LKS_INLINE uint64_t lks_hash_id(uint64_t id)
{
    return lks_mix(id + 1);
}

enum { LKS_LOW_IDS = (1 << 30) - 1 };

/* The same for an id below LKS_LOW_IDS. The first shift gives 0, and so a loop over positions needs
 * only an addition for the first product. */
LKS_INLINE uint64_t lks_hash_low_id(uint64_t id)
{
    return lks_mix_on(id + 1);
}

/* One element's share of the digest; `bits` is the canonical element, zero-extended. */
LKS_INLINE uint64_t lks_digest_term(uint64_t hash_of_id, uint64_t bits)
{
    return lks_mix(hash_of_id + bits);
}

#endif
