/* Selects, compiles and launches a variant that has automatic tunables. */
#include "addons/auto/apart.h"
#include "addons/auto/compile.h"
#include "base/log.h"
#include "launch/addons.h"
#include "launch/binary.h"
#include "launch/call_shape.h"
#include "launch/launch.h"
#include "spec/config.h"

/* What no launch changes. */
typedef struct wrapper {
    kli_auto_config config;
    kli_launch_fields fields;
    const char *plain; /* a pin of the same configuration, as the kernel is written */
    bool is_pinned;
} wrapper;

static kl_status read_wrapper(const kli_call *call) {
    const kli_model *model = &call->kernel->model;
    kli_auto_config config;
    KLI_TRY(kli_auto_parse(&model->spec, call->variant->automatic, &config));
    KLI_HOLD(&call->kernel->lock);
    kli_arena *arena = &call->state->retired.arena;
    wrapper *own = KLI_NEW(arena, wrapper, 1);
    KLI_NEED(own && (own->plain = kli_config_text(arena, model, call->variant->config)));
    own->config = config;
    own->is_pinned = call->match == KL_MATCH_PINNED;
    KLI_TRY(kli_list_fields(arena, model, &own->fields));
    call->variant->wrapper = call->variant->wrapper ? call->variant->wrapper : own;
    return KL_OK;
}

static kl_status use_plain(kli_call *call) {
    KLI_TRY(kli_binary_get(call));
    return kli_call_shape(call);
}

/* Most shapes need no code, so the plain kernel is not compiled for them. */
static kl_status find_written_shape(kli_call *call) {
    const kli_model *model = &call->kernel->model;
    const kl_shape *given = call->policy->shape;
    if (model->block.rule || model->grid.rule || model->spec.cooperative ||
        model->cluster.axes[0] || (given && (given->cooperative || kli_dim3_given(given->cluster))))
        return use_plain(call);
    kli_function any = {.serial = UINT64_MAX, .max_threads = INT32_MAX, .dynamic_limit = INT64_MAX};
    call->binary = &(kli_binary){.function = &any};
    kl_status status = kli_call_shape(call);
    call->binary = NULL;
    return status;
}

kl_status kli_auto_variant_of(const kli_call *call, kli_auto_variant *v) {
    const wrapper *own = call->variant->wrapper;
    *v =
        (kli_auto_variant){&call->kernel->model, &own->fields, own->config, .args = call->env.args};
    memcpy(v->as_written, call->wrapping.as_written, sizeof v->as_written);
    const kli_record *record = own->is_pinned ? NULL : call->record;
    v->proven_with = record ? record->nvrtc_version : 0;
    KLI_SCRATCH(arena);
    kli_constancy constancy = {own->is_pinned,
                               .has_own_shape = kli_policy_gives_block(call->policy)};
    if (own->config.values[KLI_BAKE] && record && record->condition)
        KLI_TRY(kli_model_expression(&arena, v->model, "requires", record->condition,
                                     KLI_BEFORE_BLOCK, &constancy.condition, &(kli_blame){0}));
    return kli_auto_settle(v, constancy);
}

KLI_COLD static kl_status launch_unrestricted(const kli_request *r, const wrapper *own) {
    if (own->is_pinned)
        return KLI_FAIL(KL_ERROR_CONFIG,
                        "kl_restrict is pinned, and is not allowed in this launch: %s",
                        kl_last_error());
    kl_policy policy = *r->policy;
    policy.stream = r->stream;
    policy.config = own->plain;
    return kli_launch(r->kernel, &policy, r->stream, r->args, NULL);
}

/* kltune, which gives the images, lays its buffers out apart in one allocation. */
static kl_status launch(const kli_request *r, const kli_wrapping *wrapping,
                        const kli_binary *binary, const kl_shape *shape,
                        const kli_launch_extras *extras) {
    const kli_model *model = &r->kernel->model;
    const wrapper *own = wrapping->variant->wrapper;
    size_t added = kli_auto_added_parameters(&own->config, &own->fields);
    if (added > 1 && !r->kernel->given_image &&
        kli_prove_apart(r, binary, wrapping->variant->config, &own->fields.pointers) != KL_OK)
        return launch_unrestricted(r, own);
    const void *args[1 + KLI_MOST_RESTRICTED + KLI_MAX_PARAMETERS];
    args[0] = wrapping->as_written;
    for (size_t i = 1; i < added; i++) {
        const kli_field *field = &own->fields.pointers.items[i - 1].field;
        args[i] = (const char *)r->args[field->parameter] + field->offset;
    }
    for (size_t i = model->first_argument; i < model->parameter_count; i++)
        args[added++] = r->args[i];
    return r->ref.backend->launch(&r->ref, binary->handle, shape, extras, r->stream, args);
}

static kl_status use_wrapped(kli_call *call) {
    KLI_TRY(call->variant->wrapper ? KL_OK : read_wrapper(call));
    const wrapper *own = call->variant->wrapper;
    if (!kli_auto_wraps(&own->config))
        return use_plain(call);
    KLI_TRY(find_written_shape(call));
    kl_shape written = call->shape;
    if (!written.grid.x || !written.grid.y || !written.grid.z)
        return KL_OK;
    call->wrapping =
        (kli_wrapping){.launch = launch,
                       .variant = call->variant,
                       .as_written = {(uint32_t)written.grid.x, (uint32_t)written.grid.y,
                                      (uint32_t)written.grid.z, (uint32_t)written.block.x,
                                      (uint32_t)written.block.y, (uint32_t)written.block.z}};
    call->is_fleeting |= own->is_pinned && own->config.values[KLI_BAKE];
    kli_auto_variant v;
    KLI_TRY(kli_auto_variant_of(call, &v));
    call->wrapping.code = v.code;
    KLI_TRY(kli_binary_get(call));

    kli_shaper shaper = {.context = call->state->context,
                         .stream = call->ref.stream,
                         .function = call->binary->function,
                         .shared = (int64_t)written.shared_memory,
                         .cooperative = written.cooperative};
    memcpy(shaper.block, v.block, sizeof v.block);
    memcpy(shaper.grid, v.grid, sizeof v.grid);
    if (written.cluster.x)
        kli_dim3_read(written.cluster, shaper.cluster);
    KLI_TRY(kli_shape_accept_block(&shaper));
    if (kli_auto_remaps(&own->config) && (shaper.cluster[0] || shaper.cooperative))
        return KLI_FAIL(KL_ERROR_SHAPE,
                        "a cooperative launch, or one with clusters, cannot be remapped");
    /* As written, the grid was rounded up to whole clusters. */
    if (shaper.cluster[0] && !written.cluster.x)
        return KLI_FAIL(
            KL_ERROR_SHAPE,
            "a kernel with __cluster_dims__ needs the spec's cluster_size to be wrapped");
    kl_status status = kli_shape_finish(&shaper, &call->shape);
    return status == KL_OK
               ? KL_OK
               : KLI_FAIL(status, "with {%s}, %s", call->variant->automatic, kl_last_error());
}

static kl_status wrap(kli_call *call) {
    kl_status status = use_wrapped(call);
    bool is_refusal = status == KL_ERROR_SPEC || status == KL_ERROR_COMPILE;
    return is_refusal && call->match == KL_MATCH_PINNED
               ? KLI_FAIL(KL_ERROR_CONFIG, "the pinned configuration {%s}: %s", call->variant->text,
                          kl_last_error())
               : status;
}

kl_status kli_auto_compile(kli_arena *arena, const kli_auto_variant *v, const kli_backend *backend,
                           const kli_program *plain, const kli_device *device, kli_image *image,
                           const char **log) {
    kli_auto_rules rules;
    kli_program wrapped;
    if (v->proven_with && kli_equal(device->location, "device")) {
        const kli_toolkit *toolkit;
        KLI_TRY(kli_gpu_toolkit(device, &toolkit));
        KLI_TRY(kli_auto_check_nvrtc(v->proven_with, toolkit));
    }
    KLI_TRY(kli_auto_survey(arena, v, plain, device, &rules));
    KLI_TRY(kli_auto_program(arena, v, &rules, plain, &wrapped));
    for (size_t i = 0; i < v->fields->integers.count && i < KLI_MOST_BAKED; i++)
        if ((v->baked & rules.opaque) >> KLI_SHAPE_NUMBERS >> i & 1)
            kli_log(KL_LOG_DEBUG,
                    "%s: kl_bake leaves %s as it is, since a shift or floating-point arithmetic "
                    "depends on it",
                    v->model->spec.name, v->fields->integers.items[i].name);
    KLI_TRY(backend->compile(arena, &wrapped, device, image, log));
    kli_auto_hide_parameters(kli_auto_added_parameters(&v->config, v->fields), image);
    return KL_OK;
}

static kl_status compile(kli_arena *arena, const kli_call *call, const kli_backend *backend,
                         const kli_program *plain, kli_image *image, const char **log) {
    kli_auto_variant v;
    KLI_TRY(kli_auto_variant_of(call, &v));
    return kli_auto_compile(arena, &v, backend, plain, call->env.device, image, log);
}

const kli_addon kli_auto_addon = {.wrap = wrap, .compile_wrapped = compile};
