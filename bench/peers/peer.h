// What the peers' files share.
#ifndef LKS_BENCH_PEER_H
#define LKS_BENCH_PEER_H

#include "bench.h"

#define STRING_OF_(text) #text
#define STRING_OF(macro) STRING_OF_(macro)

template <class T>
T *data(const problem *p, operand which)
{
    return static_cast<T *>(p->operands[which].data);
}

inline bool is(const problem *p, kind k, form f = FLAT)
{
    return p->row->kind == k && p->row->form == f;
}

inline const char *compiler_version()
{
#ifdef __clang__
    return __VERSION__;
#else
    return "gcc " __VERSION__;
#endif
}

// Calls f(in, out) with pointers of the row's type, if that is a float type.
template <class F>
bool with_floats(const problem *p, F f)
{
    if (p->row->type == LKS_F32)
        return f(data<const float>(p, IN), data<float>(p, OUT));
    if (p->row->type == LKS_F64)
        return f(data<const double>(p, IN), data<double>(p, OUT));
    return false;
}

#endif
