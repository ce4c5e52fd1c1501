#include "tuner/variants.h"

#include <inttypes.h>
#include <stdio.h>

#include "child.h"
#include "spec/config.h"

bool has_variants(const capture *c) {
    return c->takes_other_values && kli_wrapper_entry(&c->model->spec, KLI_WRAPPER_FUNCTION) &&
           c->model->tunables.count + KLI_AUTO_COUNT <= KLI_MAX_TUNABLES;
}

capture *with_variants(const capture *c, const kli_value *own, variants *v) {
    capture *copy = memcpy(NEW(capture, 1), c, sizeof *c);
    kli_model *model = memcpy(NEW(kli_model, 1), c->model, sizeof *model);
    kl_tunable *texts = NEW(kl_tunable, KLI_MAX_TUNABLES + 1);
    kli_value *config = NEW(kli_value, KLI_MAX_TUNABLES);
    v->own_count = c->model->tunables.count;
    memset(&model->tunables, 0, sizeof model->tunables);
    for (size_t i = 0; i < v->own_count; i++) {
        config[i] = own[i];
        PUSH(model->tunables,
             (kli_tunable){c->model->tunables.items[i].name, .values = {&config[i], 1, 0}});
    }
    for (kli_auto_tunable i = 0; i < KLI_AUTO_COUNT; i++)
        PUSH(model->tunables, automatic_axis(&c->model->spec, i));
    for (size_t i = 0; i < model->tunables.count; i++)
        texts[i] = (kl_tunable){model->tunables.items[i].name, .values = ""};
    model->spec.tune = texts;
    copy->model = model;
    copy->config = config;
    copy->variants = v;
    copy->ran_wisdom = false;
    return copy;
}

kli_auto_config automatic_part(const capture *c, const kli_value *config) {
    kli_auto_config part = {0};
    for (size_t i = 0; c->variants && i < KLI_AUTO_COUNT; i++)
        part.values[i] = config[c->variants->own_count + i].integer;
    return part;
}

bool is_variant(const capture *c, const kli_value *config) {
    kli_auto_config part = automatic_part(c, config);
    return kli_auto_wraps(&part);
}

binding binding_of(const subject *s, const kli_value *config) {
    kli_auto_config part = automatic_part(s->capture, config);
    const int64_t *block = &part.values[KLI_BLOCK_X];
    bool takes_block = (kli_auto_remaps(&part) || part.values[KLI_MIN_BLOCKS]) &&
                       !(block[0] && block[1] && block[2]);
    return (takes_block ? BINDS_BLOCK : BINDS_NOTHING) |
           (part.values[KLI_BAKE] ? BINDS_KEPT : BINDS_NOTHING);
}

static void take_policys_shape(const kl_policy *policy, const int64_t problem[3],
                               uint32_t *as_written) {
    int64_t block[3];
    int64_t grid[3];
    kli_dim3_read(policy->shape ? policy->shape->block : policy->block_size, block);
    kli_dim3_read(policy->shape ? policy->shape->grid : (kl_dim3){0}, grid);
    for (size_t axis = 0; block[0] && axis < 3; axis++) {
        as_written[axis] =
            (uint32_t)(policy->shape ? grid[axis] : kli_div_ceil(problem[axis], block[axis]));
        as_written[3 + axis] = (uint32_t)block[axis];
    }
}

kl_status settle_variant(kli_arena *arena, const subject *s, const kli_device *device,
                         const kli_value *config, const double *values, kli_auto_variant *variant) {
    const capture *c = s->capture;
    launch l;
    derive_launch(arena, s, device, values ? values : s->captured, &l);
    kli_env env = launch_env(&l, device, config);
    *variant = (kli_auto_variant){s->model, &c->variants->fields, automatic_part(c, config),
                                  .args = env.args};
    kli_auto_guess_shape(variant, &env);
    take_policys_shape(&c->policy, l.problem, variant->as_written);
    return kli_auto_settle(
        variant,
        (kli_constancy){.condition = c->variants->bindings[binding_of(s, config)].condition,
                        .has_own_shape = c->policy.shape || kli_dim3_given(c->policy.block_size)});
}

/* An equality at the top of a condition would be baked in, which this code was not probed with. */
static void add_unbaked(kli_strings *terms, const char *condition, bool bakes) {
    if (condition)
        PUSH(*terms, FORMAT(bakes && strstr(condition, "==") ? "(%s) != false"
                            : strpbrk(condition, "|?")       ? "(%s)"
                                                             : "%s",
                            condition));
}

const char *variant_condition(const subject *s, const kli_value *config, const char *found) {
    const variants *v = s->capture->variants;
    binding bound = binding_of(s, config);
    kli_strings terms = v->bindings[bound].terms;
    terms.capacity = 0;
    add_unbaked(&terms, v->own_condition, bound & BINDS_KEPT);
    add_unbaked(&terms, found, bound & BINDS_KEPT);
    /* With a condition, readers that know no automatic tunables pass over the record. */
    return terms.count ? joined(&terms, " && ") : "true";
}

static void bind_value(variants *v, bool is_of_block, const char *name, kli_field field,
                       int64_t value) {
    bool is_kept = !kli_strings_have(&v->varied, name);
    for (binding b = 0; b < BINDING_COUNT; b++) {
        if ((b & BINDS_BLOCK && is_of_block) || (b & BINDS_KEPT && is_kept)) {
            PUSH(v->bindings[b].terms, FORMAT("%s == %" PRId64, name, value));
            PUSH(v->bindings[b].fields, field);
        }
    }
}

static bool block_reads(const kli_model *model, const kli_field *field) {
    for (size_t axis = 0; axis < 3; axis++)
        if (reads_field(model, model->block.axes[axis], field))
            return true;
    return false;
}

/* Also the integers that cannot be baked in are required, so that probes need not vary them: there
 * they mostly make the default fault, or read what it never wrote. */
static kl_status find_bindings(const subject *s, const kli_auto_variant *plain) {
    variants *v = s->capture->variants;
    for (uint32_t axis = 0; s->model->parameter_count &&
                            s->model->spec.parameters->role == KL_ROLE_PROBLEM_SIZE && axis < 3;
         axis++)
        bind_value(v, false, FORMAT("problem_size.%c", "xyz"[axis]),
                   (kli_field){.offset = axis * (uint32_t)sizeof(int64_t), .size = sizeof(int64_t)},
                   s->capture->problem[axis]);
    EACH (each, v->fields.integers) {
        kli_value value;
        bool is_input = each->field.parameter < s->model->first_argument;
        bool shapes = false;
        EACH (read, s->model->fields)
            shapes |=
                read->parameter == each->field.parameter && read->offset == each->field.offset;
        uint64_t bits = kli_field_bits(&each->field, plain->args);
        if ((shapes || !is_input) &&
            kli_value_load((kl_type)each->field.type, &bits, 0, 0, &value) &&
            value.integer != INT64_MIN)
            bind_value(v, block_reads(s->model, &each->field), each->name, each->field,
                       value.integer);
    }
    for (binding b = 0; b < BINDING_COUNT; b++)
        if (v->bindings[b].terms.count)
            KLI_TRY(kli_model_expression(&heap, s->model, "requires",
                                         joined(&v->bindings[b].terms, " && "), KLI_BEFORE_BLOCK,
                                         &v->bindings[b].condition, &(kli_blame){0}));
    return KL_OK;
}

typedef struct surveying {
    const capture *capture;
    const kli_device *device;
    const kli_auto_variant *plain;
} surveying;

typedef struct answer {
    char failure[512], against_remapping[256], against_restrict[256];
    kli_auto_rules rules; /* whose texts are those above */
} answer;

/* In another process, since NVRTC may start the driver. */
static void survey_apart(int socket, void *user) {
    const surveying *s = user;
    const capture *c = s->capture;
    kli_program program;
    kli_auto_rules rules = {0};
    answer a = {0};
    if (capture_program(&heap, c, c->code, c->config, s->device, &program) != KL_OK ||
        kli_auto_survey(&heap, s->plain, &program, s->device, &rules) != KL_OK)
        snprintf(a.failure, sizeof a.failure, "%s", kl_last_error());
    strncat(a.against_remapping, rules.against_remapping ? rules.against_remapping : "",
            sizeof a.against_remapping - 1);
    strncat(a.against_restrict, rules.against_restrict ? rules.against_restrict : "",
            sizeof a.against_restrict - 1);
    a.rules = rules;
    send_bytes(socket, &a, sizeof a);
}

kl_status survey_variants(const subject *s, const kli_device *device) {
    variants *v = s->capture->variants;
    if (v->is_surveyed)
        return KL_OK;
    kli_auto_variant plain;
    KLI_TRY(kli_list_fields(&heap, s->model, &v->fields));
    KLI_TRY(settle_variant(&heap, s, device, s->capture->config, NULL, &plain));
    memcpy(v->as_written, plain.as_written, sizeof v->as_written);
    child compiler;
    answer *a = NEW(answer, 1);
    child_start(&compiler, survey_apart, &(surveying){s->capture, device, &plain});
    bool has_answer = receive_bytes(compiler.socket, a, sizeof *a);
    const char *end = child_stop(&compiler);
    if (!has_answer || *a->failure)
        return KLI_FAIL(KL_ERROR_UNSUPPORTED, "%s", has_answer ? a->failure : end);
    v->rules = a->rules;
    v->rules.against_remapping = *a->against_remapping ? a->against_remapping : NULL;
    v->rules.against_restrict = *a->against_restrict ? a->against_restrict : NULL;
    v->is_surveyed = true;
    return find_bindings(s, &plain);
}
