#include "spec/model.h"

#include <inttypes.h>
#include <stdio.h>

#include "compile/sources.h"
#include "spec/names.h"

static const struct attribute {
    const char *name;
    int64_t least, most;
    const char *words[4]; /* names for the values from 0 */
} attribute_table[KLI_ATTRIBUTE_COUNT] = {
    [KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY] = {"max_dynamic_shared_memory", 0, INT32_MAX, {0}},
    [KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT] = {"shared_memory_carveout", -1, 100, {0}},
    [KL_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE] = {"non_portable_cluster_size", 0, 1, {0}},
    [KL_ATTRIBUTE_CLUSTER_SCHEDULING] = {"cluster_scheduling",
                                         0,
                                         2,
                                         {"default", "spread", "load_balancing"}},
    [KL_ATTRIBUTE_CACHE_CONFIG] = {"cache_config",
                                   0,
                                   3,
                                   {"prefer_none", "prefer_shared", "prefer_l1", "prefer_equal"}},
    [KL_ATTRIBUTE_SHARED_MEM_CONFIG] = {"shared_mem_config",
                                        0,
                                        2,
                                        {"default_banks", "four_byte_banks", "eight_byte_banks"}},
};

const char *kli_attribute_name(kl_attribute attribute) {
    return attribute_table[attribute].name;
}

kl_status kli_attribute_check(kl_attribute attribute, int64_t value) {
    if ((size_t)attribute >= KLI_ATTRIBUTE_COUNT)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "unknown attribute %d", (int)attribute);
    const struct attribute *about = &attribute_table[attribute];
    if (value < about->least || value > about->most)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%s is %" PRId64 ", outside %" PRId64 " to %" PRId64,
                        about->name, value, about->least, about->most);
    return KL_OK;
}

size_t kli_model_tunable(const kli_model *model, const char *name) {
    for (size_t i = 0; i < model->tunables.count; i++)
        if (kli_equal(model->tunables.items[i].name, name))
            return i;
    return SIZE_MAX;
}

static void fill_defaults(kl_spec *spec) {
    static const union {
        const char *string;
        kl_source source;
        kl_parameter parameter;
        kl_member member;
        kl_symbol symbol;
        kl_tunable tunable;
        kl_definition definition;
    } empty;
    spec->function = spec->function ? spec->function : spec->name;
    spec->tuning_key = spec->tuning_key ? spec->tuning_key : spec->name;
    spec->sources = spec->sources ? spec->sources : &empty.source;
    spec->headers = spec->headers ? spec->headers : &empty.string;
    spec->options = spec->options ? spec->options : &empty.string;
    spec->parameters = spec->parameters ? spec->parameters : &empty.parameter;
    spec->members = spec->members ? spec->members : &empty.member;
    spec->symbols = spec->symbols ? spec->symbols : &empty.symbol;
    spec->tune = spec->tune ? spec->tune : &empty.tunable;
    spec->set = spec->set ? spec->set : &empty.definition;
    spec->defines = spec->defines ? spec->defines : &empty.definition;
    spec->attributes = spec->attributes ? spec->attributes : &empty.definition;
    spec->template_args = spec->template_args ? spec->template_args : &empty.string;
    spec->restrictions = spec->restrictions ? spec->restrictions : &empty.string;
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

static kl_status read_default(kli_names *names, const kl_tunable *given, kli_tunable *tunable) {
    kli_values chosen = {0};
    KLI_TRY(kli_parse_constants(names->scope.arena, given->default_value, &chosen,
                                &names->scope.blame));
    for (size_t i = 0; chosen.count == 1 && i < tunable->values.count; i++) {
        if (kli_value_equal(tunable->values.items[i], chosen.items[0])) {
            tunable->default_index = i;
            return KL_OK;
        }
    }
    return KLI_BLAME(names, given->default_value,
                     "the default of '%s', %s, is not among its values (%.200s)", given->name,
                     given->default_value, given->values);
}

static kl_status read_priors(kli_names *names, const kl_tunable *given, kli_tunable *tunable) {
    KLI_TRY(kli_parse_constants(names->scope.arena, given->priors, &tunable->priors,
                                &names->scope.blame));
    if (tunable->priors.count != tunable->values.count)
        return KLI_BLAME(names, given->priors, "'%s' has %zu values but %zu priors", given->name,
                         tunable->values.count, tunable->priors.count);
    KLI_EACH (prior, tunable->priors)
        if (!kli_is_number(*prior) || kli_as_double(*prior) < 0)
            return KLI_BLAME(names, given->priors, "the priors of '%s' must be numbers, 0 or more",
                             given->name);
    return KL_OK;
}

/* Equal numbers of any kind get one slot, so that a long list is checked in one pass. */
static size_t slot_of(kli_value value) {
    kli_hash hash = {0};
    kli_value_hash(kli_is_number(value) ? kli_double(kli_as_double(value) + 0.0) : value, &hash);
    return hash.low;
}

static kl_status refuse_repeats(kli_names *names, const kl_tunable *given,
                                const kli_values *values) {
    uint16_t seen[2 * KLI_MAX_VALUES]; /* a value's index and one */
    size_t size = 2 * values->count;
    memset(seen, 0, size * sizeof *seen);
    for (size_t i = 0; i < values->count; i++) {
        size_t slot = slot_of(values->items[i]) % size;
        for (; seen[slot]; slot = (slot + 1) % size)
            if (kli_value_equal(values->items[seen[slot] - 1], values->items[i]))
                return KLI_BLAME(names, given->values, "values %d and %zu of '%s' are the same",
                                 seen[slot], i + 1, given->name);
        seen[slot] = (uint16_t)(i + 1);
    }
    return KL_OK;
}

static kl_status read_tunable(kli_names *names, const kl_tunable *given, kli_model *model) {
    if (model->tunables.count == KLI_MAX_TUNABLES)
        return KLI_BLAME(names, given->name, "more than the limit of %d tunables",
                         KLI_MAX_TUNABLES);
    if (!given->values || !*given->values)
        return KLI_BLAME(names, given->name, "'%s' has no values", given->name);
    kli_tunable tunable = {.name = given->name};
    KLI_TRY(kli_parse_constants(names->scope.arena, given->values, &tunable.values,
                                &names->scope.blame));
    if (tunable.values.count > KLI_MAX_VALUES)
        return KLI_BLAME(names, given->values, "'%s' has more than the limit of %d values",
                         given->name, KLI_MAX_VALUES);
    KLI_TRY(refuse_repeats(names, given, &tunable.values));
    if (given->default_value)
        KLI_TRY(read_default(names, given, &tunable));
    if (given->priors)
        KLI_TRY(read_priors(names, given, &tunable));
    KLI_NEED(KLI_PUSH(names->scope.arena, model->tunables, tunable));
    return KL_OK;
}

static kl_status note_fields(kli_arena *arena, kli_model *model, const kli_expr *expr) {
    if (!(expr->reads & KLI_READS_ARGS))
        return KL_OK;
    for (size_t i = 0; i < expr->operand_count; i++)
        KLI_TRY(note_fields(arena, model, expr->operands[i]));
    if (expr->operand_count)
        return KL_OK;
    KLI_EACH (known, model->fields)
        if (known->parameter == expr->field.parameter && known->offset == expr->field.offset &&
            known->size == expr->field.size)
            return KL_OK;
    KLI_NEED(KLI_PUSH(arena, model->fields, expr->field));
    return KL_OK;
}

static kl_status parse_reading(kli_names *names, const char *key, const char *text,
                               unsigned allowed, const kli_expr **expr) {
    KLI_TRY(kli_expr_parse(&names->scope, text, expr));
    unsigned extra = (*expr)->reads & ~allowed;
    if (!extra)
        return KL_OK;
    const char *what = extra & KLI_READS_CONFIG    ? "a tunable"
                       : extra & KLI_READS_BLOCK   ? "the block size"
                       : extra & KLI_READS_PROBLEM ? "the problem size"
                                                   : "an argument";
    return KLI_BLAME(names, text, "%s cannot depend on %s", key, what);
}

/* For what decides a launch's code or shape. */
static kl_status parse(kli_names *names, kli_model *model, const char *key, const char *text,
                       unsigned allowed, const kli_expr **expr) {
    KLI_TRY(parse_reading(names, key, text, allowed, expr));
    return note_fields(names->scope.arena, model, *expr);
}

enum {
    BEFORE_BLOCK = KLI_READS_ANYTHING & ~KLI_READS_BLOCK,
    BEFORE_CONFIG = KLI_READS_ARGS | KLI_READS_DEVICE
};

static kl_status read_size(kli_names *names, kli_model *model, const char *key,
                           const char *const texts[3], unsigned allowed, kli_size_exprs *size) {
    static const kli_expr one = {.op = KLI_OP_CONSTANT,
                                 .constant = {.kind = KLI_INT, .integer = 1},
                                 .source = "1",
                                 .depth = 1,
                                 .nodes = 1};
    if (!texts[0] && !texts[1] && !texts[2])
        return KL_OK;
    for (size_t axis = 0; axis < 3; axis++) {
        size->axes[axis] = &one;
        if (texts[axis])
            KLI_TRY(parse(names, model, key, texts[axis], allowed, &size->axes[axis]));
        size->reads |= size->axes[axis]->reads;
        size->tunables |= size->axes[axis]->tunables;
    }
    return KL_OK;
}

static kl_status read_size_input(kli_arena *arena, kli_model *model, kl_role role,
                                 kli_size_exprs *size) {
    for (uint32_t i = 0; i < model->first_argument; i++) {
        if (model->spec.parameters[i].role != role)
            continue;
        *size = (kli_size_exprs){.reads = KLI_READS_ARGS};
        for (uint32_t axis = 0; axis < 3; axis++) {
            kli_expr leaf = {.op = KLI_OP_DIM3_AXIS,
                             .reads = KLI_READS_ARGS,
                             .index = axis,
                             .field = {.parameter = i, .offset = axis * 8, .size = 8},
                             .source = model->spec.parameters[i].name};
            KLI_TRY(kli_expr_leaf(arena, leaf, &size->axes[axis]));
            KLI_TRY(note_fields(arena, model, size->axes[axis]));
        }
    }
    return KL_OK;
}

static bool is_word(const char *const texts[3], const char *word) {
    return texts[0] && !texts[1] && !texts[2] && kli_equal(texts[0], word);
}

static kl_status read_block(kli_names *names, kli_model *model) {
    const char *const *texts = model->spec.block_size;
    if (is_word(texts, "auto") || is_word(texts, "max")) {
        model->block_rule = is_word(texts, "auto") ? KL_BLOCK_AUTO : KL_BLOCK_MAX;
        return KL_OK;
    }
    const char *by_convention[3] = {"block_size_x", "block_size_y", "block_size_z"};
    for (size_t axis = 0; axis < 3; axis++)
        if (kli_model_tunable(model, by_convention[axis]) == SIZE_MAX)
            by_convention[axis] = NULL;
    KLI_TRY(read_size(names, model, "block_size", texts[0] ? texts : by_convention, BEFORE_BLOCK,
                      &model->block));
    return read_size_input(names->scope.arena, model, KL_ROLE_BLOCK_SIZE, &model->block);
}

static kl_status read_shape(kli_names *names, kli_model *model) {
    const kl_spec *spec = &model->spec;
    if (spec->grid_size[0] && spec->grid_divisor[0])
        return KLI_BLAME(names, spec->grid_size[0], "give grid_size or grid_divisor, not both");
    KLI_TRY(read_size(names, model, "problem_size", spec->problem_size, BEFORE_CONFIG,
                      &model->problem));
    KLI_TRY(read_size_input(names->scope.arena, model, KL_ROLE_PROBLEM_SIZE, &model->problem));
    KLI_TRY(read_block(names, model));
    KLI_TRY(read_size(names, model, "grid_divisor", spec->grid_divisor, KLI_READS_ANYTHING,
                      &model->divisor));
    if (is_word(spec->grid_size, "saturate"))
        model->grid_rule = KL_GRID_SATURATE;
    else
        KLI_TRY(read_size(names, model, "grid_size", spec->grid_size, KLI_READS_ANYTHING,
                          &model->grid));
    KLI_TRY(
        read_size(names, model, "cluster_size", spec->cluster_size, BEFORE_BLOCK, &model->cluster));
    if (!spec->shared_memory)
        return KL_OK;
    return parse(names, model, "shared_memory", spec->shared_memory, KLI_READS_ANYTHING,
                 &model->shared_memory);
}

static kl_status parse_code(kli_names *names, kli_model *model, const char *what, const char *text,
                            const kli_expr **expr) {
    KLI_TRY(parse(names, model, what, text, BEFORE_BLOCK, expr));
    model->code_tunables |= (*expr)->tunables;
    if ((*expr)->reads & KLI_READS_LAUNCH)
        KLI_NEED(KLI_PUSH(names->scope.arena, model->baked, *expr));
    return KL_OK;
}

static kl_status add_macro(kli_names *names, kli_model *model, const char *name, const char *text) {
    if (!kli_is_identifier(name))
        return KLI_BLAME(names, name, "'%s' cannot be the name of a macro", name);
    void **known = kli_table_at(names->scope.arena, &names->macros, name, strlen(name));
    KLI_NEED(known);
    if (*known)
        return KLI_BLAME(names, name, "the macro '%s' is defined twice", name);
    *known = names;
    kli_macro macro = {.name = name};
    KLI_TRY(parse_code(names, model, "a macro", text ? text : "1", &macro.value));
    KLI_NEED(KLI_PUSH(names->scope.arena, model->macros, macro));
    return KL_OK;
}

static bool is_macro(const kli_names *names, const kl_tunable *tunable) {
    const kli_model *model = names->model;
    if (tunable->macro != KL_MACRO_AUTO)
        return tunable->macro == KL_MACRO_ALWAYS;
    for (const char *const *text = model->spec.template_args; *text; text++)
        if (kli_equal(*text, tunable->name))
            return false;
    KLI_EACH (macro, model->macros)
        if (macro->value->op == KLI_OP_CONSTANT && macro->value->constant.kind == KLI_STRING &&
            kli_sources_mention(KL_LIST(kl_source, {"", macro->value->constant.string}),
                                tunable->name))
            return true;
    return !kli_table_find(&names->macros, tunable->name, strlen(tunable->name)) &&
           kli_sources_mention(model->spec.sources, tunable->name);
}

static kl_status read_code(kli_names *names, kli_model *model) {
    for (const char *const *text = model->spec.template_args; *text; text++) {
        const kli_expr *expr;
        KLI_TRY(parse_code(names, model, "a template argument", *text, &expr));
        KLI_NEED(KLI_PUSH(names->scope.arena, model->template_args, expr));
    }
    for (const kl_definition *define = model->spec.defines; define->name; define++)
        KLI_TRY(add_macro(names, model, define->name, define->value));
    for (const kl_tunable *tunable = model->spec.tune; tunable->name; tunable++)
        if (is_macro(names, tunable))
            KLI_TRY(add_macro(names, model, tunable->name, tunable->name));
    return KL_OK;
}

static kl_status read_attribute(kli_names *names, kli_model *model, const kl_definition *given) {
    kli_suggestion suggestion = {.word = given->name};
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT && given->value; i++) {
        const struct attribute *about = &attribute_table[i];
        kli_suggest(&suggestion, about->name);
        if (!kli_equal(about->name, given->name))
            continue;
        static const char *const numbers[] = {"0", "1", "2", "3"};
        const char *text = given->value;
        for (size_t word = 0; word < KLI_COUNT(about->words) && about->words[word]; word++)
            if (kli_equal(about->words[word], given->value))
                text = numbers[word];
        KLI_TRY(parse(names, model, "an attribute", text, KLI_READS_CONFIG | KLI_READS_DEVICE,
                      &model->attributes[i]));
        int64_t value;
        if (!model->attributes[i]->reads &&
            (kli_eval_integer(model->attributes[i], &(kli_env){0}, &value) != KL_OK ||
             kli_attribute_check((kl_attribute)i, value) != KL_OK))
            return KLI_BLAME(names, given->value, "%s", kl_last_error());
        return KL_OK;
    }
    return KLI_BLAME(names, given->name, "unknown attribute '%s'%s", given->name,
                     kli_suggestion_text(&suggestion));
}

static kl_status read_lengths(kli_names *names, kli_model *model) {
    KLI_NEED(model->lengths =
                 KLI_NEW(names->scope.arena, const kli_expr *, model->parameter_count));
    for (size_t i = 0; i < model->parameter_count; i++) {
        const kl_parameter *parameter = &model->spec.parameters[i];
        if (!parameter->length)
            continue;
        if (parameter->type != KL_TYPE_POINTER)
            return KLI_BLAME(names, parameter->length, "'%s' is not a pointer, so it is no buffer",
                             parameter->name);
        KLI_TRY(parse_reading(names, "a buffer's length", parameter->length, BEFORE_BLOCK,
                              &model->lengths[i]));
    }
    return KL_OK;
}

static kl_status read_tolerance(kli_names *names, const char *text, const kli_expr **expr) {
    if (!text)
        return KL_OK;
    KLI_TRY(parse_reading(names, "a tolerance", text, KLI_READS_LAUNCH | KLI_READS_DEVICE, expr));
    kli_scratch scratch;
    kli_value value;
    if (!(*expr)->reads && (kli_eval(*expr, &(kli_env){0}, &scratch, &value) != KL_OK ||
                            !kli_is_number(value) || kli_as_double(value) < 0))
        return KLI_BLAME(names, text, "a tolerance must be a number, 0 or more");
    return KL_OK;
}

static kl_status read_spec(kli_names *names, kli_model *model) {
    const kl_spec *spec = &model->spec;
    KLI_TRY(read_parameters(names, model));
    if (names->options->earlier)
        model->tunables = names->options->earlier->tunables;
    for (const kl_tunable *tunable = spec->tune + model->tunables.count; tunable->name; tunable++)
        KLI_TRY(read_tunable(names, tunable, model));
    KLI_TRY(kli_names_prepare(names));
    for (const char *const *text = spec->restrictions; *text; text++) {
        const kli_expr *expr;
        KLI_TRY(parse(names, model, "a restriction", *text, BEFORE_BLOCK, &expr));
        KLI_NEED(KLI_PUSH(names->scope.arena, model->restrictions, expr));
        model->has_launch_restrictions |= (expr->reads & KLI_READS_LAUNCH) != 0;
    }
    KLI_TRY(read_shape(names, model));
    KLI_TRY(read_code(names, model));
    for (const kl_definition *attribute = spec->attributes; attribute->name; attribute++)
        KLI_TRY(read_attribute(names, model, attribute));
    KLI_TRY(read_tolerance(names, spec->atol, &model->atol));
    KLI_TRY(read_tolerance(names, spec->rtol, &model->rtol));
    return read_lengths(names, model);
}

kl_status kli_model_build(kli_arena *arena, const kl_spec *spec, kli_model_options *options,
                          kli_model *model) {
    *model = (kli_model){.spec = *spec};
    fill_defaults(&model->spec);
    kli_names names = {
        .scope = {arena, kli_names_resolve, {0}}, .model = model, .options = options};
    kl_status status = read_spec(&names, model);
    options->blame = names.scope.blame;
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

void kli_print_size(char text[KLI_SIZE_TEXT], const int64_t problem[3]) {
    size_t axes = problem[2] != 1 ? 3 : problem[1] != 1 ? 2 : 1;
    for (size_t axis = 0, length = 0; axis < axes; axis++)
        length += (size_t)snprintf(text + length, KLI_SIZE_TEXT - length, "%s%" PRId64,
                                   axis ? "x" : "", problem[axis]);
}
