/* What the user's code sees of a call: its shape, and its raw arrays. jit/translate.c turns
 * subscripts into the macros below. */

typedef int lks_op, lks_type;

#define lks_index(axis) lks_index_##axis
#define lks_extent(axis) lks_extent_of(lks_c, axis)
#define lks_size(array) lks_size_of((array).lks_view)
#define lks_shape(array, axis) lks_shape_of((array).lks_view, axis)

/* "| 0" refuses a subscript that is no integer. */
#define LKS_FLAT(array, i) lks_checked((array).lks_view, -1, i | 0, lks_size(array))
#define LKS_RANK(array, count) lks_check_rank((array).lks_view, count)
#define LKS_AXIS(array, axis, outer, i) lks_descend((array).lks_view, axis, outer, i | 0)

struct lks_view {
    const struct lks_call *call;
    const struct lks_slot *slot;
    const char *name;
};

#ifdef __CUDACC_RTC__

/* The first fault to arrive stays. The thread ends, since the user's code might loop for ever on a
 * value that was made up. */
LKS_OUTLINE void lks_leave_report(struct lks_stray *report, const char *name, int kind, int axis,
                                  int64_t value, int64_t bound)
{
    if (atomicCAS(&report->kind, 0, kind) != 0)
        return;
    report->axis = axis;
    report->value = value;
    report->bound = bound;
    for (int i = 0; (report->name[i] = name[i]); i++)
        continue;
}

LKS_INLINE void lks_stop(struct lks_view view, int kind, int axis, int64_t value, int64_t bound)
{
    lks_leave_report(view.call->report, view.name, kind, axis, value, bound);
    asm volatile("exit;");
    __builtin_unreachable();
}

#else

__attribute__((cold, noreturn)) LKS_OUTLINE void lks_leave_report(const struct lks_call *call,
                                                                  const char *name, int kind,
                                                                  int axis, int64_t value,
                                                                  int64_t bound)
{
    struct lks_stray stray = {kind, axis, value, bound, ""};
    for (int i = 0; name[i]; i++)
        stray.name[i] = name[i];
    call->stop(&stray);
    __builtin_unreachable();
}

LKS_INLINE void lks_stop(struct lks_view view, int kind, int axis, int64_t value, int64_t bound)
{
    lks_leave_report(view.call, view.name, kind, axis, value, bound);
}

#endif

LKS_INLINE int64_t lks_extent_of(const struct lks_call *call, int axis)
{
    return call->extent[axis];
}

LKS_INLINE int64_t lks_size_of(struct lks_view view)
{
    return (int64_t)view.slot->value;
}

LKS_INLINE int64_t lks_shape_of(struct lks_view view, int64_t axis)
{
    if ((uint64_t)axis >= (uint64_t)view.slot->rank_and_shape[0])
        lks_stop(view, LKS_STRAY_AXIS, -1, axis, view.slot->rank_and_shape[0]);
    return view.slot->rank_and_shape[1 + axis];
}

LKS_INLINE int64_t lks_checked(struct lks_view view, int axis, int64_t i, int64_t extent)
{
    if ((uint64_t)i >= (uint64_t)extent)
        lks_stop(view, LKS_STRAY_SUBSCRIPT, axis, i, extent);
    return i;
}

LKS_INLINE int64_t lks_check_rank(struct lks_view view, int count)
{
    if (view.slot->rank_and_shape[0] != count)
        lks_stop(view, LKS_STRAY_RANK, -1, count, view.slot->rank_and_shape[0]);
    return 0;
}

LKS_INLINE int64_t lks_descend(struct lks_view view, int axis, int64_t outer, int64_t i)
{
    const int64_t extent = view.slot->rank_and_shape[1 + axis];
    return outer * extent + lks_checked(view, axis, i, extent);
}

#define LKS_DECLARE_RAW(TAG, T)                                                                    \
    typedef struct {                                                                               \
        const T *lks_data;                                                                         \
        struct lks_view lks_view;                                                                  \
    } lks_raw_##TAG;
LKS_DECLARE_RAW(I8, int8_t)
LKS_DECLARE_RAW(U8, uint8_t)
LKS_DECLARE_RAW(I16, int16_t)
LKS_DECLARE_RAW(U16, uint16_t)
LKS_DECLARE_RAW(I32, int32_t)
LKS_DECLARE_RAW(U32, uint32_t)
LKS_DECLARE_RAW(I64, int64_t)
LKS_DECLARE_RAW(U64, uint64_t)
LKS_DECLARE_RAW(F32, float)
LKS_DECLARE_RAW(F64, double)
