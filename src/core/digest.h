/* The digest's hash. */
#ifndef LKS_CORE_DIGEST_H
#define LKS_CORE_DIGEST_H

#include "core/common.h"

LKS_INLINE uint64_t lks_mix(uint64_t z)
{
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
}

/* One element's share of the digest; `bits` is the canonical element, zero-extended. */
LKS_INLINE uint64_t lks_digest_term(uint64_t id, uint64_t bits)
{
    return lks_mix(lks_mix(id + 1) + bits);
}

/* Entry i of 32- or 64-bit integers, converted by value modulo 2^64. */
LKS_INLINE uint64_t lks_digest_id(const void *ids, lks_type type, int64_t i)
{
    switch (type) {
    case LKS_I32: return (uint64_t)((const int32_t *)ids)[i];
    case LKS_U32: return ((const uint32_t *)ids)[i];
    default: return ((const uint64_t *)ids)[i];
    }
}

#endif
