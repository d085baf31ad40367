#include "kernels.h"

static lks_kernel_source sources[] = {
    [AXPY] = {.params = "T a, T x, T y, out T z", .map = "z = a * x + y;"},
    [SQUARES] = {.params = "T x, sum T s", .map = "s = x * x;"},
    [STENCIL] = {.params = "T c, T e, T w, T n, T s, out T next, max T change",
                 .map = "next = (e + w + n + s) / 4; change = fabs(next - c);"},
    [LOOK_UP] = {.params = "raw T table, T x, int32_t i, out T y", .map = "y = x * table[i];"},
};

static lks_status run(const struct problem *problem, uint32_t axes, int count,
                      const lks_array *arguments)
{
    static lks_kernel *kernels[sizeof sources / sizeof *sources];
    const enum kind kind = problem->row->kind;
    sources[kind].size = sizeof *sources;
    const lks_status status =
        kernels[kind] ? LKS_OK : lks_kernel_create(&sources[kind], &kernels[kind]);
    return status == LKS_OK
               ? lks_kernel_run(problem->context, kernels[kind], axes, count, arguments)
               : status;
}

static lks_array shifted(lks_array view, int64_t elements)
{
    view.data = (char *)view.data + elements * (int64_t)lks_type_size(view.type);
    return view;
}

lks_status run_users_kernel(const struct problem *problem, lks_array in, uint32_t axes)
{
    static const float single = AXPY_FACTOR;
    static const double twice = AXPY_FACTOR;
    const struct row *row = problem->row;
    const lks_array extra = problem->operands[EXTRA], out = problem->operands[OUT];
    switch (row->kind) {
    case AXPY:
        return run(problem, 0, 4,
                   (lks_array[]){in.type == LKS_F32 ? LKS_SCALAR(&single) : LKS_SCALAR(&twice), in,
                                 extra, out});
    case SQUARES: return run(problem, axes ? axes : 1, 2, (lks_array[]){in, out});
    case STENCIL:
        return run(problem, 3, 7,
                   (lks_array[]){in, shifted(in, 1), shifted(in, -1), shifted(in, in.stride[0]),
                                 shifted(in, -in.stride[0]),
                                 lks_matrix(out.data, out.type, row->shape[0], row->shape[1]),
                                 shifted(lks_scalar(out.data, out.type), row->n)});
    default:
        return run(problem, 0, 4,
                   (lks_array[]){lks_vector(in.data, in.type, row->detail), in, extra, out});
    }
}
