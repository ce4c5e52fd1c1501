#include "spec/model.h"

#include <inttypes.h>

#include "base/lexer.h"
#include "spec/keys.h"
#include "spec/names.h"

size_t kli_model_tunable(const kli_model *model, const char *name) {
    for (size_t i = 0; i < model->tunables.count; i++)
        if (kli_equal(model->tunables.items[i].name, name))
            return i;
    return SIZE_MAX;
}

static void fill_defaults(kl_spec *spec) {
    static const kl_parameter largest_entry;
    spec->function = spec->function ? spec->function : spec->name;
    spec->tuning_key = spec->tuning_key ? spec->tuning_key : spec->name;
    KLI_EACH_KEY (key) {
        const void **list = KLI_IN_SPEC(const void *, spec, key);
        if (key->kind >= KLI_KEY_TEXTS && !*list)
            *list = &largest_entry;
    }
}

static kl_status read_parameters(kli_names *names, kli_model *model) {
    for (const kl_parameter *parameter = model->spec.parameters; parameter->name; parameter++) {
        if (++model->parameter_count > KLI_MAX_PARAMETERS)
            return KLI_BLAME(names, parameter->name, "more than the limit of %d parameters",
                             KLI_MAX_PARAMETERS);
        if (!parameter->size)
            return KLI_BLAME(names, parameter->name, "parameter '%s' needs a size",
                             parameter->name);
        if (parameter->role > KL_ROLE_INPUT && parameter->size != sizeof(kl_dim3))
            return KLI_BLAME(names, parameter->name, "'%s' must be a kl_dim3", parameter->name);
        if (parameter->role != KL_ROLE_ARGUMENT && ++model->first_argument < model->parameter_count)
            return KLI_BLAME(names, parameter->name,
                             "input '%s' must come before the kernel's arguments", parameter->name);
    }
    for (const kl_symbol *symbol = model->spec.symbols; symbol->name; symbol++)
        model->symbol_count++;
    return KL_OK;
}

kl_status kli_note_fields(kli_arena *arena, kli_fields *fields, const kli_expr *expr) {
    if (!(expr->reads & KLI_READS_ARGS))
        return KL_OK;
    for (size_t i = 0; i < expr->operand_count; i++)
        KLI_TRY(kli_note_fields(arena, fields, expr->operands[i]));
    if (expr->operand_count)
        return KL_OK;
    KLI_EACH (known, *fields)
        if (known->parameter == expr->field.parameter && known->offset == expr->field.offset &&
            known->size == expr->field.size && known->type == expr->field.type)
            return KL_OK;
    KLI_NEED(KLI_PUSH(arena, *fields, expr->field));
    return KL_OK;
}

static kl_status read_value(kli_names *names, const kli_key *key, const char *text,
                            const kli_expr **expr) {
    KLI_TRY(kli_read_expression(names, key->name, text, key->may_read, expr));
    return kli_note_fields(names->scope.arena, &names->model->fields, *expr);
}

static kl_status read_size(kli_names *names, const kli_key *key, const char *const texts[3],
                           kli_size_exprs *size) {
    if (key->rules && texts[0] && !texts[1] && !texts[2] && kli_is_one_of(texts[0], key->rules))
        size->rule = kli_starts_with(key->rules, texts[0]) ? 1 : 2;
    for (size_t axis = 0; axis < 3 && !size->rule && (texts[0] || texts[1] || texts[2]); axis++) {
        KLI_TRY(read_value(names, key, texts[axis] ? texts[axis] : "1", &size->axes[axis]));
        size->reads |= size->axes[axis]->reads;
        size->tunables |= size->axes[axis]->tunables;
    }
    return KL_OK;
}

static kl_status read_key(kli_names *names, const kli_key *key, kli_model *model) {
    const char *const *texts = KLI_IN_SPEC(const char *const, &model->spec, key);
    /* By convention, tunables give the block that a spec leaves out. */
    const char *by_convention[3] = {"block_size_x", "block_size_y", "block_size_z"};
    if (texts == model->spec.block_size && !texts[0]) {
        for (size_t axis = 0; axis < 3; axis++)
            if (kli_model_tunable(model, by_convention[axis]) == SIZE_MAX)
                by_convention[axis] = NULL;
        texts = by_convention;
    }
    if (key->kind == KLI_KEY_SIZE)
        return read_size(names, key, texts, KLI_IN_MODEL(kli_size_exprs, model, key));
    if (key->kind == KLI_KEY_EXPRESSION)
        return *texts ? read_value(names, key, *texts, KLI_IN_MODEL(const kli_expr *, model, key))
                      : KL_OK;
    for (texts = *KLI_IN_SPEC(const char *const *, &model->spec, key); *texts; texts++) {
        const kli_expr *expr;
        KLI_TRY(read_value(names, key, *texts, &expr));
        KLI_NEED(KLI_PUSH(names->scope.arena, *KLI_IN_MODEL(kli_exprs, model, key), expr));
    }
    return KL_OK;
}

/* A launcher takes as an argument the size that its spec lacks. */
static kl_status read_size_inputs(kli_arena *arena, kli_model *model) {
    for (uint32_t i = 0; i < model->first_argument; i++) {
        kl_role role = model->spec.parameters[i].role;
        kli_size_exprs *size = role == KL_ROLE_PROBLEM_SIZE ? &model->problem : &model->block;
        if (role <= KL_ROLE_INPUT || size->rule)
            continue;
        *size = (kli_size_exprs){.reads = KLI_READS_ARGS};
        for (uint32_t axis = 0; axis < 3; axis++) {
            kli_expr leaf = {.op = KLI_OP_DIM3_AXIS,
                             .reads = KLI_READS_ARGS,
                             .index = axis,
                             .field = {.parameter = i, .offset = axis * 8, .size = 8},
                             .source = model->spec.parameters[i].name};
            KLI_TRY(kli_expr_leaf(arena, leaf, &size->axes[axis]));
            KLI_TRY(kli_note_fields(arena, &model->fields, size->axes[axis]));
        }
    }
    return KL_OK;
}

static kl_status note_code(kli_arena *arena, kli_model *model, const kli_expr *expr) {
    model->code_tunables |= expr->tunables;
    kli_exprs *list = expr->reads & KLI_READS_LAUNCH ? &model->baked : &model->unbaked;
    KLI_NEED(KLI_PUSH(arena, *list, expr));
    return kli_note_fields(arena, &model->fields, expr);
}

static kl_status add_macro(kli_names *names, kli_declarations *known, const char *name,
                           const char *text) {
    if (!kli_is_identifier(name))
        return KLI_BLAME(names, name, "'%s' cannot be the name of a macro", name);
    kli_macro macro = {.name = name};
    KLI_TRY(kli_declare(names, known, name, "a macro"));
    KLI_TRY(
        kli_read_expression(names, "a macro", text ? text : "1", KLI_BEFORE_BLOCK, &macro.value));
    KLI_NEED(KLI_PUSH(names->scope.arena, names->model->macros, macro));
    return note_code(names->scope.arena, names->model, macro.value);
}

static bool is_macro(const kli_model *model, const kl_tunable *tunable) {
    if (tunable->macro != KL_MACRO_AUTO)
        return tunable->macro == KL_MACRO_ALWAYS;
    for (const char *const *text = model->spec.template_args; *text; text++)
        if (kli_equal(*text, tunable->name))
            return false;
    bool is_defined = false;
    KLI_EACH (macro, model->macros) {
        kli_value value = macro->value->constant;
        if (value.kind == KLI_STRING && kli_mentions(value.string, tunable->name))
            return true;
        is_defined |= kli_equal(macro->name, tunable->name);
    }
    for (const kl_source *file = model->spec.sources; file->name && !is_defined; file++)
        if (kli_mentions(file->text, tunable->name))
            return true;
    return false;
}

static kl_status read_code(kli_names *names, kli_model *model) {
    kli_declarations known = {0};
    KLI_EACH (argument, model->template_args)
        KLI_TRY(note_code(names->scope.arena, model, *argument));
    for (const kl_definition *define = model->spec.defines; define->name; define++)
        KLI_TRY(add_macro(names, &known, define->name, define->value));
    for (const kl_tunable *tunable = model->spec.tune; tunable->name; tunable++)
        if (is_macro(model, tunable))
            KLI_TRY(add_macro(names, &known, tunable->name, tunable->name));
    return kli_refuse_repeats(names, &known);
}

static kl_status read_spec(kli_names *names, kli_model *model) {
    const kl_spec *spec = &model->spec;
    KLI_TRY(read_parameters(names, model));
    if (names->options->earlier)
        model->tunables = names->options->earlier->tunables;
    for (const kl_tunable *tunable = spec->tune + model->tunables.count; tunable->name; tunable++)
        KLI_TRY(kli_read_tunable(names, tunable));
    KLI_TRY(kli_names_prepare(names));
    if (spec->grid_size[0] && spec->grid_divisor[0])
        return KLI_BLAME(names, spec->grid_size[0], "give grid_size or grid_divisor, not both");
    KLI_EACH_KEY (key)
        if (key->in_model)
            KLI_TRY(read_key(names, key, model));
    KLI_EACH (restriction, model->restrictions)
        model->has_launch_restrictions |= ((*restriction)->reads & KLI_READS_LAUNCH) != 0;
    KLI_TRY(read_size_inputs(names->scope.arena, model));
    KLI_TRY(read_code(names, model));
    for (const kl_definition *attribute = spec->attributes; attribute->name; attribute++)
        KLI_TRY(kli_read_attribute(names, attribute));
    return KL_OK;
}

kl_status kli_model_build(kli_arena *arena, const kl_spec *spec, kli_model_options *options,
                          kli_model *model) {
    *model = (kli_model){.spec = *spec};
    fill_defaults(&model->spec);
    kli_names *names = KLI_NEW(arena, kli_names, 1);
    KLI_NEED(model->names = names);
    *names =
        (kli_names){.scope = {arena, kli_names_resolve, {0}}, .model = model, .options = options};
    kl_status status = read_spec(names, model);
    options->blame = names->scope.blame;
    return status;
}

kl_status kli_model_expression(kli_arena *arena, const kli_model *model, const char *what,
                               const char *text, unsigned allowed_reads, const kli_expr **expr,
                               kli_blame *blame) {
    /* Every `set` entry is parsed by now, so resolving a name writes nothing. */
    kli_names names = *model->names;
    names.scope = (kli_scope){arena, kli_names_resolve, {0}};
    names.model = (kli_model *)model;
    names.options = &(kli_model_options){0};
    kl_status status = kli_read_expression(&names, what, text, allowed_reads, expr);
    *blame = names.scope.blame;
    return status;
}

kl_status kli_eval_size(const kli_size_exprs *size, const kli_env *env, int64_t axes[3]) {
#pragma GCC unroll 3
    for (size_t axis = 0; axis < 3; axis++)
        KLI_TRY(kli_eval_integer(size->axes[axis], env, &axes[axis]));
    return KL_OK;
}

kl_status kli_model_problem(const kli_model *model, const kli_env *env, int64_t problem[3]) {
    problem[0] = problem[1] = problem[2] = 1;
    if (model->problem.axes[0])
        KLI_TRY(kli_eval_size(&model->problem, env, problem));
    if ((problem[0] | problem[1] | problem[2]) < 0)
        return KLI_FAIL(KL_ERROR_SHAPE,
                        "the problem size %" PRId64 " x %" PRId64 " x %" PRId64 " is negative",
                        problem[0], problem[1], problem[2]);
    return KL_OK;
}
