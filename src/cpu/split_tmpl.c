/* The digits of a split. */
#include "cpu/template.h"

digits_kernel KERNEL(split);
void KERNEL(split)(const void *rule, const void *data, int64_t n, uint16_t *restrict digits)
{
    const struct split_task *task = rule;
    const elem *keys = data;
    const int shift = task->first_bit;
    const unsigned mask = (1U << task->bits) - 1;
    for (int64_t i = 0; i < n; i++)
        digits[i] = (uint16_t)(keys[i] >> shift & mask);
}
