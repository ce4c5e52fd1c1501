/* KL_PARALLEL_FOR on the device: the body's text becomes a kernel, once for each loop. */
#include "addons/common/spelling.h"
#include "base/file.h"
#include "kl/parallel_for.h"
#include "launch/create.h"

enum {
    RANGE_ARGS = 2
};

static kl_status create(kli_arena *arena, const kl_loop *loop, const char *const *captures,
                        const kl_arg *args, size_t count, kl_kernel **kernel) {
    kl_parameter *parameters = KLI_NEW(arena, kl_parameter, count + 1);
    KLI_NEED(parameters);
    parameters[0] = (kl_parameter){.name = "kl_begin", .type = KL_TYPE_INT64};
    parameters[1] = (kl_parameter){.name = "kl_count", .type = KL_TYPE_INT64};
    const char *file = kli_path_name(loop->file);
    kli_text source = {.arena = arena};
    kli_text_format(&source, "#line %d ", loop->line);
    kli_text_quote(&source, file, strlen(file));
    kli_text_add(&source, "\nKL_LOOP_HEAD(");
    for (size_t i = RANGE_ARGS; i < count; i++, captures += 2) {
        kli_text_format(&source, "%s%s const %s", i > RANGE_ARGS ? ", " : "", captures[0],
                        captures[1]);
        parameters[i] = (kl_parameter){.name = captures[1], .type = args[i].type};
    }
    kli_text_format(&source, ") KL_LOOP_BEGIN(%s) %s; KL_LOOP_END\n", loop->index, loop->body);
    const char *name = kli_format(arena, "the loop at %s:%d", file, loop->line);
    KLI_NEED(name && !source.failed);
    kl_spec spec = {
        .name = name,
        .function = "kl_parallel_for",
        .sources = KL_LIST(kl_source, {"loop.cu", source.bytes}),
        .headers = KL_STRINGS("<kl_loop.h>"),
        /* Fused multiply-adds would round differently from the host. */
        .options = KL_STRINGS("--fmad=false", loop->is_c ? "-DKL_LOOP_IN_C" : NULL),
        .parameters = parameters,
        /* A policy's block may be a single thread. */
        .defines = KL_LIST(kl_definition, {"KL_LOOP_STRIDES", "kl_count > device.max_grid_dim_x"}),
        .problem_size = {"kl_count"},
        .block_size = {"256"},
        .grid_size = {"min(div_ceil(kl_count, block.x), device.max_grid_dim_x)"},
    };
    return kli_kernel_create(&spec, KLI_HIDDEN, kernel);
}

static kl_status create_once(kl_loop *loop, const char *const *captures, const kl_arg *args,
                             size_t count) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    KLI_HOLD(&lock);
    KLI_SCRATCH(arena);
    kl_kernel *kernel = loop->kernel;
    kl_status status = kernel ? KL_OK : create(&arena, loop, captures, args, count, &kernel);
    __atomic_store_n(&loop->kernel, kernel, __ATOMIC_RELEASE);
    return status;
}

kl_status kl_loop_launch(kl_loop *loop, const kl_policy *policy, int64_t begin, int64_t end,
                         const char *const *captures, kl_arg *args, size_t count) {
    int64_t length;
    if (end <= begin)
        return KL_OK;
    if (__builtin_sub_overflow(end, begin, &length))
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%s:%d: the range has more than 2^63 - 1 items",
                        loop->file, loop->line);
    if (policy && (policy->shape || policy->block_size.y > 1 || policy->block_size.z > 1))
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%s:%d: a loop takes a linear block_size, and no shape",
                        loop->file, loop->line);
    if (!__atomic_load_n(&loop->kernel, __ATOMIC_ACQUIRE))
        KLI_TRY(create_once(loop, captures, args, count));
    args[1] = KL_ARG(length);
    return kl_kernel_launch(__atomic_load_n(&loop->kernel, __ATOMIC_ACQUIRE), policy, args, count);
}
