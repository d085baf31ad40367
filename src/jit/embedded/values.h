/* What the backends' loops share with the functions around the user's code, which jit/glue.c
 * writes. jit/generate.c describes the program in these lists:
 *
 * X(slot, T)   LKS_STREAMS, which have a value for each element: LKS_READS, LKS_WRITES and
 *              LKS_INDICES, of which the first two overlap. LKS_RESULTS have one for each line.
 * X(field, T)  LKS_FIELDS make a node. No built-in operator can combine LKS_COUPLED alone.
 * X(field, T, op)   LKS_SUMS are the fields that are float sums or products; LKS_OTHERS, in the
 *              form above, are the rest.
 * X(field, T, number, slot, is_partial)   LKS_TERMS are those of exact sums. */

#define LKS_SLOT_MEMBER(slot, T) T lks_s##slot;
#define LKS_FIELD_MEMBER(field, T) T lks_f##field;
#define LKS_TERM_MEMBER(field, T, ...) T lks_f##field;

/* Of one element, or of one line, where a term stands for its sum. */
struct lks_values {
    LKS_STREAMS(LKS_SLOT_MEMBER) LKS_RESULTS(LKS_SLOT_MEMBER) LKS_TERMS(LKS_TERM_MEMBER)
};

struct __attribute__((aligned(4))) lks_node {
    LKS_FIELDS(LKS_FIELD_MEMBER)
};

#define LKS_MAP                                                                                    \
    LKS_INLINE void lks_map(const struct lks_call *lks_c, struct lks_values *lks_v,                \
                            struct lks_node *lks_n)
#define LKS_COMBINE                                                                                \
    LKS_INLINE struct lks_node lks_combine(const struct lks_call *lks_c, struct lks_node lks_l,    \
                                           struct lks_node lks_r)
#define LKS_IDENTITY                                                                               \
    LKS_INLINE void lks_identity(const struct lks_call *lks_c, struct lks_node *lks_n)
#define LKS_POST                                                                                   \
    LKS_INLINE void lks_post(const struct lks_call *lks_c, struct lks_values *lks_v,               \
                             const struct lks_node *lks_n)

#define LKS_LOCATE(wins, op, value, position)                                                      \
    {                                                                                              \
        const bool lks_won = wins(op, lks_l.value, lks_l.position, lks_r.value, lks_r.position);   \
        lks_l.value = lks_won ? lks_r.value : lks_l.value;                                         \
        lks_l.position = lks_won ? lks_r.position : lks_l.position;                                \
    }

#ifdef __CUDACC_RTC__
namespace lks_hidden::lks_user
{
#endif

LKS_MAP;
LKS_COMBINE;
LKS_IDENTITY;
LKS_POST;

#ifdef __CUDACC_RTC__
} // namespace lks_hidden::lks_user
using lks_hidden::lks_user::lks_combine;
using lks_hidden::lks_user::lks_identity;
using lks_hidden::lks_user::lks_map;
using lks_hidden::lks_user::lks_post;

/* For core/exact.h. */
#define LKS_ROLLED _Pragma("unroll 1")
#define lks_leading_zeros __clzll
#endif
