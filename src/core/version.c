#include <lockstep/version.h>

const char *lks_version(void)
{
    return LKS_VERSION_STRING;
}
