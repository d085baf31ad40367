/* The release. A program written against one release keeps working with every later one. */
#ifndef LOCKSTEP_VERSION_H
#define LOCKSTEP_VERSION_H

#include "status.h"

#define LKS_VERSION_MAJOR 0
#define LKS_VERSION_MINOR 1
#define LKS_VERSION_PATCH 0
#define LKS_VERSION_STRING "0.1.0"

/* A number that grows with each release, as in: #if LKS_VERSION >= LKS_VERSION_OF(0, 2, 0) */
#define LKS_VERSION_OF(major, minor, patch) (1000000 * (major) + 1000 * (minor) + (patch))
#define LKS_VERSION LKS_VERSION_OF(LKS_VERSION_MAJOR, LKS_VERSION_MINOR, LKS_VERSION_PATCH)

#ifdef __cplusplus
extern "C" {
#endif

/* The LKS_VERSION_STRING of the library that is running, which may be later than the program's. */
LKS_API const char *lks_version(void);

#ifdef __cplusplus
}
#endif

#endif
