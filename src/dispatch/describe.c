/* What a program can ask about contexts, devices and kernels. */
#include "core/error.h"
#include "cpu/cpu.h"
#include "cuda/gpu.h"
#include "dispatch/context.h"
#include "jit/source.h"

/* `size` is the first member of an info struct. */
static lks_status check_info(const size_t *size, size_t needed)
{
    if (!size)
        return LKS_REFUSE("info is NULL");
    if (*size < needed)
        return LKS_REFUSE("info->size is %zu: set it to the struct's sizeof, %zu", *size, needed);
    return LKS_OK;
}

static lks_status describe_context(lks_context *context, lks_context_info *info)
{
    LKS_TRY(check_info((const size_t *)info, sizeof *info));
    LKS_TRY(lks_resolve_context(&context));
    *info = (lks_context_info){
        .size = info->size,
        .backend = lks_mode_names[context->mode],
        .isa = context->cpu->name + strlen("cpu:"),
        .threads = lks_cpu_threads(context->cpu),
    };
    if (context->mode == MODE_VERIFY) {
        info->compared[0] = lks_first_verified(context)->name;
        info->compared[1] = lks_second_verified(context)->name;
    }
    return LKS_OK;
}

lks_status lks_context_describe(lks_context *context, lks_context_info *info)
{
    return lks_report(__func__, describe_context(context, info));
}

lks_status lks_device_count(int *count)
{
    const char *why_none;
    if (!count)
        return lks_report(__func__, LKS_REFUSE("count is NULL"));
    *count = lks_cuda_count(&why_none);
    return lks_report(__func__, lks_need_device(0));
}

static lks_status describe_device(int device, lks_device_info *info)
{
    LKS_TRY(check_info((const size_t *)info, sizeof *info));
    if (device < 0)
        return LKS_REFUSE("device is %d, which is negative", device);
    LKS_TRY(lks_need_device(device));
    return lks_cuda_describe(device, info);
}

lks_status lks_device_describe(int device, lks_device_info *info)
{
    return lks_report(__func__, describe_device(device, info));
}

static lks_status describe_argument(const lks_kernel *kernel, int index, lks_argument_info *info)
{
    LKS_TRY(check_info((const size_t *)info, sizeof *info));
    if (!kernel)
        return LKS_REFUSE("kernel is NULL");
    const int count = kernel->parameters.arguments;
    if (index < 0 || index >= count)
        return LKS_REFUSE("index is %d, and the kernel takes %d arguments", index, count);
    const struct parameter *parameter = kernel->parameters.at;
    while (parameter->argument != index)
        parameter++;

    const lks_type fixed = lks_fixed_result_type(parameter->op);
    const struct written_type type =
        fixed ? (struct written_type){fixed, 0, fixed == LKS_U8} : parameter->written;
    *info = (lks_argument_info){
        .size = info->size,
        .count = count,
        .name = parameter->name,
        .role = parameter->role == ROLE_IN ? "" : lks_role_name(parameter),
        .type = (int32_t)type.type,
        .placeholder = type.placeholder,
        .boolean = type.boolean,
    };
    return LKS_OK;
}

lks_status lks_kernel_describe(const lks_kernel *kernel, int index, lks_argument_info *info)
{
    return lks_report(__func__, describe_argument(kernel, index, info));
}
