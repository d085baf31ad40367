/* Compiled as C and as C++: the macros take the type from the pointer, const or not. */
#include <lockstep/lockstep.h>

#include <assert.h>
#include <stdbool.h>

#define HAS_TYPE(T, type)                                                                          \
    static_assert(LKS_TYPE_OF((T *)0) == (type) && LKS_TYPE_OF((const T *)0) == (type), #T)

HAS_TYPE(bool, LKS_U8);
HAS_TYPE(char, (char)-1 < 0 ? LKS_I8 : LKS_U8);
HAS_TYPE(int8_t, LKS_I8);
HAS_TYPE(uint8_t, LKS_U8);
HAS_TYPE(int16_t, LKS_I16);
HAS_TYPE(uint16_t, LKS_U16);
HAS_TYPE(int32_t, LKS_I32);
HAS_TYPE(uint32_t, LKS_U32);
HAS_TYPE(int64_t, LKS_I64);
HAS_TYPE(uint64_t, LKS_U64);
HAS_TYPE(long long, LKS_I64);
HAS_TYPE(unsigned long long, LKS_U64);
HAS_TYPE(float, LKS_F32);
HAS_TYPE(double, LKS_F64);

/* No compiler may warn that the result is read before it is written. */
static int copied(int value)
{
    int result;
    return lks_copy(NULL, LKS_SCALAR(&value), LKS_SCALAR(&result)) == LKS_OK ? result : -1;
}

int main(void)
{
    const short x[] = {1, 2, 3, 4, 5, 6}, *next = x;
    const lks_array matrix = LKS_MATRIX(next++, 2, 3), vector = LKS_VECTOR(x, sizeof x / sizeof *x);
    const bool right = next == x + 1 && matrix.data == x && matrix.type == LKS_I16 &&
                       matrix.rank == 2 && matrix.stride[0] == 3 && vector.shape[0] == 6 &&
                       LKS_SCALAR(x).rank == 0 && LKS_NONE.type == 0;
    /* These calls link only if each header declares its functions as C. */
    lks_context_destroy(NULL);
    const bool linked = lks_type_size(LKS_I16) == 2 && *lks_last_error() == '\0' && copied(7) == 7;
    return right && linked ? 0 : 1;
}
