#include <lockstep/lockstep.h>

#include <stdio.h>
#include <string.h>

#if LKS_VERSION < LKS_VERSION_OF(0, 1, 0)
#error "the version macros do not compare"
#endif

enum { LENGTH = 1000000 };

int main(void)
{
    if (strcmp(lks_version(), LKS_VERSION_STRING) != 0)
        return fprintf(stderr, "this is the library of release %s\n", lks_version()), 1;

    static float x[LENGTH], sum;
    for (int i = 0; i < LENGTH; i++)
        x[i] = 1.0f / (float)(i + 1);
    if (lks_reduce(NULL, LKS_SUM, LKS_VECTOR(x, LENGTH), LKS_SCALAR(&sum)) != LKS_OK)
        return fprintf(stderr, "%s\n", lks_last_error()), 1;
    printf("%.9g\n", sum);
}
