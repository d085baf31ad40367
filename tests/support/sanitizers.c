/* The settings that the sanitizers ask a program for, under names that are their own. */
const char *asan_options(void) __asm__("__asan_default_options");
const char *lsan_options(void) __asm__("__lsan_default_options");
const char *lsan_suppressions(void) __asm__("__lsan_default_suppressions");
const char *tsan_options(void) __asm__("__tsan_default_options");
const char *tsan_suppressions(void) __asm__("__tsan_default_suppressions");

/* Some tests ask for more memory than there is. Leaks are found after a test has passed, and then
 * Criterion takes notice only of a crash. */
const char *asan_options(void)
{
    return "allocator_may_return_null=1:abort_on_error=1";
}

const char *tsan_options(void)
{
    return "allocator_may_return_null=1:halt_on_error=1";
}

/* LLVM's OpenMP runtime is not instrumented, and tells ThreadSanitizer of its barriers instead. It
 * asks for ignore_noninstrumented_modules, which would also hide every memcpy of our own. */
const char *tsan_suppressions(void)
{
    return "called_from_lib:libomp.so\ncalled_from_lib:libarcher.so";
}

const char *lsan_options(void)
{
    return "print_suppressions=0";
}

/* LLVM's OpenMP runtime leaks when a team changes size. */
const char *lsan_suppressions(void)
{
    return "leak:libomp.so";
}
