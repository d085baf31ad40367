/* What a test can set and read in the library that stands in for libcuda.so.1. */
#ifndef TESTS_MOCK_DRIVER_H
#define TESTS_MOCK_DRIVER_H

#include <stdbool.h>

enum { MOCK_DEVICES = 2 };

/* Exported as `mock_driver`. */
struct mock_driver {
    bool started;
    const void *on_device[MOCK_DEVICES]; /* the one address that each GPU has */
    int questions;                       /* about pointers */
    int requests;                        /* for anything else but the number of GPUs */
};

#endif
