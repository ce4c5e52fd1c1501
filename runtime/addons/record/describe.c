#include "addons/record/describe.h"

#include <float.h>
#include <math.h>

#include "addons/common/spelling.h"
#include "spec/keys.h"

typedef struct writer {
    const kli_model *model;
    const kli_env *env;
    kl_status status; /* of an evaluation that failed */
} writer;

static json_t *operation(const char *name, json_t *operands) {
    return kli_json_set(json_pack("{ss}", "operator", name), "operands", operands);
}

static json_t *leaf(const char *name, json_t *operand) {
    return operation(name, kli_json_append(json_array(), operand));
}

/* Compiles to the same text again, so that kltune's binaries are the application's. */
static json_t *constant(kli_value value) {
    if (value.kind == KLI_STRING || (kli_is_number(value) && isfinite(kli_as_double(value))))
        return value.kind == KLI_FLOAT ? leaf("float32", json_real(value.single))
                                       : kli_json_value(value);
    kli_arena arena = {0};
    kli_text code = {.arena = &arena};
    kli_value_print_code(value, &code);
    json_t *json = json_string(kli_text_string(&code));
    kli_arena_free(&arena);
    return json;
}

static json_t *value_of(writer *w, const kli_expr *expr) {
    kli_scratch scratch;
    kli_value value;
    kl_status status = kli_eval(expr, w->env, &scratch, &value);
    if (status == KL_OK)
        return constant(value);
    w->status = status;
    return NULL;
}

static json_t *expression(writer *w, const kli_expr *expr);

/* JSON has no infinity or NaN, but arithmetic makes them. */
static json_t *operand(writer *w, const kli_expr *expr) {
    kli_scratch scratch;
    kli_value value;
    if (expr->op != KLI_OP_FIELD || kli_eval(expr, w->env, &scratch, &value) != KL_OK ||
        !kli_is_number(value) || isfinite(kli_as_double(value)))
        return expression(w, expr);
    json_t *infinity =
        operation("*", json_pack("[ff]", DBL_MAX, copysign(2, kli_as_double(value))));
    return isinf(kli_as_double(value))
               ? infinity
               : operation("*", kli_json_append(json_pack("[i]", 0), infinity));
}

static json_t *expression(writer *w, const kli_expr *expr) {
    const char *name = kli_operator_names[expr->op];
    if (!name)
        return value_of(w, expr);
    if (expr->op == KLI_OP_TUNABLE)
        return leaf(name, json_string(w->model->tunables.items[expr->index].name));
    if (expr->op == KLI_OP_BLOCK)
        return leaf(name, json_integer((json_int_t)expr->index));
    if (expr->op == KLI_OP_DEVICE)
        return leaf(name, json_string(kli_device_names[expr->index][1] + strlen("DEVICE_")));
    json_t *operands = json_array();
    for (size_t i = 0; i < expr->operand_count; i++)
        operands = kli_json_append(operands, operand(w, expr->operands[i]));
    return operation(name, operands);
}

static json_t *expressions(writer *w, const kli_expr *const *list, size_t count) {
    json_t *json = json_array();
    for (size_t i = 0; i < count && list[i]; i++)
        json = kli_json_append(json, expression(w, list[i]));
    return json;
}

static json_t *constants(const kli_values *values) {
    json_t *json = json_array();
    KLI_EACH (value, *values)
        json = kli_json_append(json, constant(*value));
    return json;
}

static json_t *config_space(writer *w) {
    json_t *parameters = json_array();
    KLI_EACH (tunable, w->model->tunables) {
        json_t *json = json_pack("{ss}", "name", tunable->name);
        json = kli_json_set(json, "values", constants(&tunable->values));
        if (tunable->priors.count)
            json = kli_json_set(json, "priors", constants(&tunable->priors));
        json =
            kli_json_set(json, "default", constant(tunable->values.items[tunable->default_index]));
        parameters = kli_json_append(parameters, json);
    }
    const kli_exprs *restrictions = &w->model->restrictions;
    return kli_json_set(kli_json_set(json_object(), "parameters", parameters), "restrictions",
                        expressions(w, restrictions->items, restrictions->count));
}

static json_t *file_entry(const char *name, json_t *content) {
    return kli_json_set(kli_json_set(json_object(), "file", kli_json_text(name)), "content",
                        content);
}

static json_t *add_sources(json_t *kernel, const kli_code *code) {
    json_t *includes = json_array();
    json_t *headers = json_array();
    json_t *flags = json_array();
    for (const kl_source *file = code->sources + 1; file->name; file++)
        includes = kli_json_append(includes, file_entry(file->name, kli_json_text(file->text)));
    KLI_EACH (header, code->headers)
        headers = kli_json_append(headers, file_entry(*header, json_null()));
    KLI_EACH (option, code->options)
        flags = kli_json_append(flags, kli_json_text(*option));
    KLI_EACH (define, code->defines)
        flags = kli_json_append(kli_json_append(flags, json_string("-D")), kli_json_text(*define));
    kernel = kli_json_set(kernel, "source_name", kli_json_text(code->sources->name));
    kernel = kli_json_set(kernel, "source", kli_json_text(code->sources->text));
    kernel = kli_json_set(kernel, "includes", includes);
    kernel = kli_json_set(kernel, "headers", headers);
    return kli_json_set(kernel, "compile_flags", flags);
}

/* Only for other readers: kltune takes grid_divisor where there is one. */
static json_t *derived_grid(writer *w) {
    const kli_size_exprs *tile = w->model->divisor.axes[0] ? &w->model->divisor : &w->model->block;
    json_t *grid = json_array();
    for (size_t axis = 0; axis < 3; axis++) {
        json_t *divisor =
            tile->axes[0] ? expression(w, tile->axes[axis])
                          : leaf(kli_operator_names[KLI_OP_BLOCK], json_integer((json_int_t)axis));
        grid = kli_json_append(
            grid, operation(kli_operator_names[KLI_OP_DIV_CEIL],
                            kli_json_append(json_pack("[I]", (json_int_t)w->env->problem[axis]),
                                            divisor)));
    }
    return grid;
}

static json_t *key_json(writer *w, const kli_key *key) {
    const char *const *text = KLI_IN_SPEC(const char *const, &w->model->spec, key);
    const kli_size_exprs *size = KLI_IN_MODEL(const kli_size_exprs, w->model, key);
    const kli_exprs *list = KLI_IN_MODEL(const kli_exprs, w->model, key);
    switch (key->kind) {
    case KLI_KEY_SWITCH:
        return json_boolean(*KLI_IN_SPEC(const bool, &w->model->spec, key));
    case KLI_KEY_TEXT:
        return kli_json_text(*text);
    case KLI_KEY_EXPRESSION:
        return *text ? expression(w, *KLI_IN_MODEL(const kli_expr *, w->model, key))
                     : json_integer(0);
    case KLI_KEY_SIZE:
        return size->rule ? json_pack("[s]", *text) : expressions(w, size->axes, 3);
    default:
        return expressions(w, list->items, list->count);
    }
}

static json_t *add_keys(writer *w, json_t *kernel) {
    KLI_EACH_KEY (key)
        if ((key->flags & KLI_KEY_EVEN_IF_ABSENT) || kli_is_captured(&w->model->spec, key))
            kernel = kli_json_set(kernel, key->name, key_json(w, key));
    if (!w->model->grid.rule && !w->model->grid.axes[0])
        return kli_json_set(kernel, "grid_size", derived_grid(w));
    json_object_del(kernel, "grid_divisor");
    return kernel;
}

static json_t *kernel_of(writer *w, const kli_code *code, const kli_expr *const *attributes) {
    const kli_model *model = w->model;
    json_t *defines = json_object();
    json_t *settings = json_object();
    KLI_EACH (macro, model->macros)
        defines = kli_json_set(defines, macro->name, expression(w, macro->value));
    for (kl_attribute i = 0; (size_t)i < KLI_ATTRIBUTE_COUNT; i++)
        if (attributes[i])
            settings = kli_json_set(settings, kli_attribute_name(i), expression(w, attributes[i]));
    json_t *kernel = kli_json_set(json_object(), "name", kli_json_text(model->spec.function));
    if (model->spec.signature)
        kernel = kli_json_set(kernel, "signature", kli_json_text(model->spec.signature));
    kernel = kli_json_set(kernel, "template_args",
                          expressions(w, model->template_args.items, model->template_args.count));
    kernel = kli_json_set(kernel, "defines", defines);
    kernel = kli_json_set(kernel, "attributes", settings);
    return add_sources(add_keys(w, kernel), code);
}

kl_status kli_capture_describe(const kli_model *model, const kli_code *code, const kli_env *env,
                               const kli_expr *const *attributes, json_t **capture) {
    writer w = {model, env, KL_OK};
    json_t *config = json_object();
    json_t *tolerance = json_object();
    json_t *lengths = json_object();
    for (size_t i = 0; i < model->tunables.count; i++)
        config =
            kli_json_set(config, model->tunables.items[i].name, kli_json_value(env->config[i]));
    if (model->atol)
        tolerance = kli_json_set(tolerance, "atol", value_of(&w, model->atol));
    if (model->rtol)
        tolerance = kli_json_set(tolerance, "rtol", value_of(&w, model->rtol));
    for (size_t i = 0; i < model->parameter_count; i++)
        if (model->lengths[i] && model->lengths[i]->tunables)
            lengths = kli_json_set(lengths, model->spec.parameters[i].name,
                                   expression(&w, model->lengths[i]));

    json_t *json = json_pack("{si}", "capture_version", 1);
    json = kli_json_set(json, "problem_size", kli_json_axes(env->problem));
    json = kli_json_set(json, "environment", kli_json_environment(env->device));
    json = kli_json_set(json, "config", config);
    json = kli_json_set(json, "tolerance", tolerance);
    json = kli_json_set(json, "lengths", lengths);
    json = kli_json_set(json, "config_space", config_space(&w));
    *capture = kli_json_set(json, "kernel", kernel_of(&w, code, attributes));
    KLI_TRY(w.status);
    KLI_NEED(*capture);
    return KL_OK;
}
