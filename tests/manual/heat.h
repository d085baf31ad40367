/* What differs between the builds of the heat program. */
#ifndef TESTS_MANUAL_HEAT_H
#define TESTS_MANUAL_HEAT_H

#ifdef __cplusplus
extern "C" {
#endif

extern const char heat_backend[];
void diffuse_on_cpu_or_gpu(const float *u, float *next, int n);

#ifdef __cplusplus
}
#endif

#endif
