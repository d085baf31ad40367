#include "batches.h"

#include <pthread.h>

struct batch batches[THREADS];

void prepare_batches(int64_t n)
{
    FOR_EACH(batch, batches)
        FOR_EACH_PRIMITIVE(primitive) {
            struct trial *trial = &batch->trials[primitive];
            *trial = random_trial(primitive, primitive == MATMUL ? n / 4 : n);
            solve(trial);
        }
}

bool gives_expected(const struct trial *trial)
{
    bool right = run(trial) == LKS_OK;
    for (int i = OUT; i < OPERANDS; i++)
        right &= first_difference(&trial->operands[i], &trial->expected[i]) < 0;
    return right;
}

bool passes(struct batch *batch, const char *backend)
{
    lks_context *context;
    bool right = lks_context_create(backend, &context) == LKS_OK &&
                 lks_context_set_threads(context, THREADS) == LKS_OK;
    FOR_EACH(trial, batch->trials) {
        trial->context = context;
        right = right && gives_expected(trial);
    }
    lks_context_destroy(context);
    return right;
}

void expect_of_each_thread(void *(*work)(void *batch))
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        cr_assert(pthread_create(&threads[i], NULL, work, &batches[i]) == 0);
    FOR_EACH(thread, threads) {
        void *result;
        cr_expect(pthread_join(*thread, &result) == 0 && result);
    }
}
