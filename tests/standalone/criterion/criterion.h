/* Stands in for Criterion, whose way of starting a process for each test works neither under mpirun
 * nor under ThreadSanitizer. Any failure ends the test. */
#ifndef TESTS_STANDALONE_CRITERION_H
#define TESTS_STANDALONE_CRITERION_H

#include <stddef.h>
#include <string.h>

/* The runner defines these. */
_Noreturn void fail_test(const char *file, int line, const char *check, const char *format, ...);
_Noreturn void cr_skip_test(const char *format, ...);

/* The message is optional. */
#define cr_assert(...) CHECK_THAT(__VA_ARGS__, "")
#define CHECK_THAT(condition, ...) ((condition) ? (void)0 : FAIL_TEST(#condition, __VA_ARGS__))
#define CHECK_ORDER(order, a, b, ...) CHECK_THAT((a)order(b), __VA_ARGS__)
#define CHECK_TEXTS(a, b, ...) CHECK_THAT(strcmp(a, b) == 0, __VA_ARGS__)
#define CHECK_BYTES(a, b, bytes, ...) CHECK_THAT(memcmp(a, b, bytes) == 0, __VA_ARGS__)
#define FAIL_TEST(check, ...) fail_test(__FILE__, __LINE__, check, __VA_ARGS__)

#define cr_assert_fail(...) FAIL_TEST("failed", __VA_ARGS__)
#define cr_assert_not(...) CHECK_ORDER(==, 0, __VA_ARGS__, "")
#define cr_assert_eq(...) CHECK_ORDER(==, __VA_ARGS__, "")
#define cr_assert_neq(...) CHECK_ORDER(!=, __VA_ARGS__, "")
#define cr_assert_lt(...) CHECK_ORDER(<, __VA_ARGS__, "")
#define cr_assert_leq(...) CHECK_ORDER(<=, __VA_ARGS__, "")
#define cr_assert_gt(...) CHECK_ORDER(>, __VA_ARGS__, "")
#define cr_assert_geq(...) CHECK_ORDER(>=, __VA_ARGS__, "")
#define cr_assert_arr_eq(...) CHECK_BYTES(__VA_ARGS__, "")
#define cr_expect cr_assert
#define cr_expect_eq cr_assert_eq
#define cr_expect_lt cr_assert_lt
#define cr_expect_leq cr_assert_leq
#define cr_expect_gt cr_assert_gt
#define cr_expect_null(...) CHECK_ORDER(==, NULL, __VA_ARGS__, "")
#define cr_expect_str_eq(...) CHECK_TEXTS(__VA_ARGS__, "")

/* A test, or without a function the fixtures of a suite. */
struct enrolment {
    const char *suite, *name;
    void (*function)(void), (*init)(void), (*fini)(void);
    struct enrolment *next;
};

void enrol(struct enrolment *enrolment);

#define ENROL(id, ...)                                                                             \
    static struct enrolment id = {__VA_ARGS__};                                                    \
    __attribute__((constructor)) static void enrol_##id(void)                                      \
    {                                                                                              \
        enrol(&(id));                                                                              \
    }
#define Test(group, title)                                                                         \
    static void group##_##title(void);                                                             \
    ENROL(test_##group##_##title, .suite = #group, .name = #title, .function = group##_##title)    \
    static void group##_##title(void)
#define TestSuite(group, ...)                                                                      \
    ENROL(suite_##group, .suite = #group, __VA_ARGS__)                                             \
    _Static_assert(1, "a semicolon follows")

#endif
