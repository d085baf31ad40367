#include "products.h"

#if HAVE_CUDA
#include "streams.h"
#endif

static const int matrices[] = {A, B, C};

lks_array laid_out(lks_array view, bool by_columns, enum layout layout)
{
    const int last = view.rank - 1, other = by_columns ? last - 1 : last;
    return lks_transpose(new_copy(lks_transpose(view, other, last), layout), other, last);
}

struct trial stored(struct trial trial, int turns, enum layout layout)
{
    for (int i = 0; i < COUNT_OF(matrices); i++)
        if (turns >> i & 1 || layout != DENSE)
            trial.operands[matrices[i]] =
                laid_out(trial.operands[matrices[i]], turns >> i & 1, layout);
    return trial;
}

struct trial stored_anyhow(struct trial trial)
{
    static const enum layout layouts[] = {DENSE, MISALIGNED, PADDED};
    const int turns = (int)random_below(TURN_ALL + 1);
    return stored(trial, turns, RANDOM_ENTRY(layouts));
}

struct trial with_negative_zeros(struct trial trial)
{
    const lks_type type = trial.operands[C].type;
    fill_with(trial.operands[A], special_float(type, LEAST_SUBNORMAL));
    fill_with(trial.operands[B], special_float(type, LEAST_SUBNORMAL + 1));
    fill_with(trial.operands[C], special_float(type, ZERO + 1));
    trial.alpha = trial.beta = 1;
    return trial;
}

struct trial with_special_floats(struct trial trial)
{
    FOR_EACH(i, matrices)
        sprinkle_special_floats(trial.operands[*i], 8);
    return trial;
}

struct trial against_cpu(struct trial trial)
{
    static lks_context *cpu;
    trial.stand_in = cpu = cpu ? cpu : new_context("cpu");
    return trial;
}

#if HAVE_CUDA
static void check_on_gpu(int multiprocessors, struct trial *trial)
{
    struct gpu *gpu = gpu_of(NULL);
    const int real_size = gpu->multiprocessors;
    const bool has_tensor_cores = gpu->tensor_cores;
    const int rounds = has_tensor_cores && trial->operands[C].type == LKS_F64 ? 2 : 1;
    gpu->multiprocessors = multiprocessors ? multiprocessors : real_size;
    solve(trial);
    for (int i = 0; i < rounds * MATMUL_METHODS; i++) {
        gpu->matmul_rank = i % MATMUL_METHODS;
        gpu->tensor_cores = has_tensor_cores && i < MATMUL_METHODS;
        trial->method = i;
        check_solved(trial);
    }
    gpu->matmul_rank = 0;
    gpu->tensor_cores = has_tensor_cores;
    gpu->multiprocessors = real_size;
    clear_arena();
}
#endif

void check_each_method_on(int multiprocessors, struct trial trial)
{
#if HAVE_CUDA
    if (backend_is("cuda")) {
        check_on_gpu(multiprocessors, &trial);
        return;
    }
#endif
    (void)multiprocessors;
    check(trial);
}

void check_each_method(struct trial trial)
{
    check_each_method_on(0, trial);
}
