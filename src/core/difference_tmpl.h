/* How far apart two elements are. It is included behind core/operators_tmpl.h, in the same way. */

/* An unsigned integer that rises by 1 from each value to the next. -0 is the one before +0. */
LKS_INLINE elem_bits ordinal_of(elem x)
{
    const elem_bits sign = (elem_bits)((uint64_t)1 << (8 * sizeof(elem) - 1)), bits = to_bits(x);
    if (is_float())
        return (elem_bits)(bits ^ (sign | (elem_bits)(0 - bits / sign)));
    return (elem_bits)((elem)-1 > 0 ? bits : bits ^ sign);
}

/* The steps from a to b: 0 for two NaNs, and all ones for a NaN and a number. No two other floats
 * are that far apart. */
LKS_INLINE elem_bits steps_between(elem a, elem b)
{
    const elem_bits x = ordinal_of(a), y = ordinal_of(b);
    const elem_bits steps = (elem_bits)((x > y ? x : y) - (x > y ? y : x));
    const elem_bits a_nan = (elem_bits)(0 - is_nan(a)), b_nan = (elem_bits)(0 - is_nan(b));
    return (elem_bits)((steps & ~(a_nan | b_nan)) | (a_nan ^ b_nan));
}

/* The bits of |a - b| as a double, which rise with it; 0 in place of NaN. */
LKS_INLINE int64_t gap_between(elem a, elem b)
{
    const int64_t bits = (int64_t)(lks_bits_of((double)a - (double)b) & INT64_MAX);
    return is_float() && bits <= 0x7ff0000000000000 ? bits : 0;
}

/* From the largest steps_between and gap_between of some pairs. */
LKS_INLINE lks_difference difference_of(int64_t count, int64_t first, elem_bits steps, int64_t gap)
{
    const bool lone_nan = is_float() && steps == (elem_bits)UINT64_MAX;
    const double absolute = lks_double_of(lone_nan ? 0x7ff0000000000000 : (uint64_t)gap);
    const lks_difference difference = {count, first, lone_nan ? UINT64_MAX : steps,
                                       is_float() ? absolute : (double)steps};
    return difference;
}
