// What the peers' files share.
#ifndef LKS_BENCH_PEER_H
#define LKS_BENCH_PEER_H

#include "bench.h"

#define STRING_OF_(text) #text
#define STRING_OF(macro) STRING_OF_(macro)

// Calls f(in, out) with pointers of the row's type, if that is a float type.
template <class F>
bool with_floats(const problem *p, F f)
{
    if (p->row->type == LKS_F32)
        return f(static_cast<const float *>(p->in), static_cast<float *>(p->out));
    if (p->row->type == LKS_F64)
        return f(static_cast<const double *>(p->in), static_cast<double *>(p->out));
    return false;
}

#endif
