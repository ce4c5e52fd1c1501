#include "spec/names.h"

#include <stdlib.h>

enum {
    MAX_SET_CHAIN = 32
};

/* The problem's three axes, then the block's. */
static const char *const size_names[] = {"problem_size.x", "problem_size.y", "problem_size.z",
                                         "block.x",        "block.y",        "block.z"};

static kl_status resolve_set(kli_names *names, size_t index, const kli_expr **expr) {
    const kl_definition *entry = &names->model->spec.set[index];
    if (names->sets_open[index])
        return KLI_FAIL(KL_ERROR_SPEC, "'%s' is defined in terms of itself", entry->name);
    if (!entry->value)
        return KLI_BLAME(names, entry->name, "'%s' has no value", entry->name);
    if (!names->sets[index]) {
        if (++names->open_count > MAX_SET_CHAIN)
            return KLI_FAIL(KL_ERROR_SPEC, "'set' names refer ahead deeper than the limit of %d",
                            MAX_SET_CHAIN);
        names->sets_open[index] = true;
        KLI_TRY(kli_expr_parse(&names->scope, entry->value, &names->sets[index]));
        names->sets_open[index] = false;
        names->open_count--;
    }
    *expr = names->sets[index];
    return KL_OK;
}

/* What follows `prefix` in `name`, if that is nothing or an index. */
static const char *index_after(const char *name, const char *prefix) {
    if (!kli_starts_with(name, prefix))
        return NULL;
    const char *rest = name + strlen(prefix);
    return !*rest || (*rest == '[' && !strchr(rest, ']')[1]) ? rest : NULL;
}

static kl_status resolve_field(kli_names *names, const char *name, const char *index,
                               size_t parameter, kl_member member, const kli_expr **expr) {
    bool wants_pointer = kli_ends_with(name, ")");
    if (wants_pointer != (member.type == KL_TYPE_POINTER))
        return KLI_FAIL(KL_ERROR_SPEC,
                        wants_pointer
                            ? "'%s' is no pointer, so it has no alignment or address"
                            : "'%s' is a pointer; expressions see its alignment() and address()",
                        member.name);
    if (!wants_pointer && !kli_type_is_number(member.type))
        return KLI_FAIL(KL_ERROR_SPEC, "'%s' is not a number; name a member, if it has any", name);
    member.type = kli_starts_with(name, "address(") ? KL_TYPE_INT64 : member.type;
    size_t element = kli_type_size(member.type);
    size_t size = member.size ? member.size : element;
    if (*index) {
        size_t position = strtoull(index + 1, NULL, 10);
        if (position >= size / element)
            return KLI_FAIL(KL_ERROR_SPEC, "'%s' is past the end of the %zu elements of '%s'", name,
                            size / element, member.name);
        member.offset += position * element;
        size = element;
    }
    const kl_parameter *owner = &names->model->spec.parameters[parameter];
    bool is_array = size > element || (!*index && owner->name == member.name && owner->type_name &&
                                       kli_ends_with(owner->type_name, "]"));
    if (member.bit_count)
        size = (member.first_bit + member.bit_count + 7U) / 8;
    if (member.bit_count > 64 || (owner->size && member.offset + size > owner->size))
        return KLI_FAIL(KL_ERROR_SPEC, "'%s' lies outside '%s'", name, owner->name);
    kli_field field = {(uint32_t)parameter,
                       (uint32_t)member.offset,
                       (uint32_t)size,
                       (uint8_t)member.type,
                       member.first_bit,
                       member.bit_count,
                       is_array,
                       member.type == KL_TYPE_INT32 && !is_array && !member.bit_count};
    kli_expr leaf = {.op = KLI_OP_FIELD, .reads = KLI_READS_ARGS, .field = field, .source = name};
    return kli_expr_leaf(names->scope.arena, leaf, expr);
}

/* Leaves `expr` NULL if the name is not this parameter or a part of it. */
static kl_status resolve_in_parameter(kli_names *names, const char *name, const char *path,
                                      size_t index, const kli_expr **expr) {
    const kl_parameter *parameter = &names->model->spec.parameters[index];
    if (parameter->role == KL_ROLE_PROBLEM_SIZE || !kli_starts_with(path, parameter->name) ||
        kli_is_name_part(path[strlen(parameter->name)]))
        return KL_OK;
    const char *rest;
    for (const kl_member *member = names->model->spec.members; member->name; member++)
        if ((rest = index_after(path, member->name)))
            return resolve_field(names, name, rest, index, *member, expr);
    if (!(rest = index_after(path, parameter->name)))
        return KL_OK;
    kl_member whole = {.name = parameter->name, .type = parameter->type, .size = parameter->size};
    return resolve_field(names, name, rest, index, whole, expr);
}

static bool find_builtin(const char *name, kli_expr *leaf) {
    for (size_t i = 0; i < KLI_COUNT(size_names); i++)
        if (kli_equal(name, size_names[i]))
            *leaf = i < 3
                        ? (kli_expr){.op = KLI_OP_PROBLEM, .reads = KLI_READS_PROBLEM, .index = i}
                        : (kli_expr){.op = KLI_OP_BLOCK, .reads = KLI_READS_BLOCK, .index = i - 3};
    for (size_t i = 0; i < KLI_DEVICE_ATTRIBUTE_COUNT; i++)
        if (kli_equal(name, kli_device_names[i][0]) || kli_equal(name, kli_device_names[i][1]))
            *leaf = (kli_expr){.op = KLI_OP_DEVICE, .reads = KLI_READS_DEVICE, .index = i};
    return leaf->reads != 0;
}

static kl_status refuse_unknown(const kl_spec *spec, const char *name) {
    kli_suggestion suggestion = {.word = name};
    for (const kl_tunable *tunable = spec->tune; tunable->name; tunable++)
        kli_suggest(&suggestion, tunable->name);
    for (const kl_definition *entry = spec->set; entry->name; entry++)
        kli_suggest(&suggestion, entry->name);
    for (const kl_parameter *parameter = spec->parameters; parameter->name; parameter++)
        if (parameter->role <= KL_ROLE_INPUT)
            kli_suggest(&suggestion, parameter->name);
    for (const kl_member *member = spec->members; member->name; member++)
        if (strchr(member->name, '.') && kli_equal(strrchr(member->name, '.') + 1, name))
            suggestion = (kli_suggestion){.word = name, .best = member->name};
        else
            kli_suggest(&suggestion, member->name);
    for (size_t i = 0; i < KLI_COUNT(size_names); i++)
        kli_suggest(&suggestion, size_names[i]);
    for (size_t i = 0; i < KLI_DEVICE_ATTRIBUTE_COUNT; i++)
        kli_suggest(&suggestion, kli_device_names[i][name[0] == 'D']);
    return KLI_FAIL(KL_ERROR_SPEC, "unknown name '%s'%s%s", name, kli_suggestion_text(&suggestion),
                    kli_is_one_of(name, "float double int") ? " (a type is a string, in quotes)"
                                                            : "");
}

/* A declaration begins with its name. */
static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

kl_status kli_names_resolve(kli_scope *scope, const char *name, const kli_expr **expr) {
    kli_names *names = (kli_names *)scope;
    const kli_model *model = names->model;
    const kli_declaration *found =
        names->declared.count
            ? bsearch(&name, names->declared.items, names->declared.count, sizeof *found, by_name)
            : NULL;
    if (found && found->position >= names->first_set)
        return resolve_set(names, found->position - names->first_set, expr);
    const char *inside = strchr(name, '(');
    const char *path = inside ? kli_strndup(scope->arena, inside + 1, strlen(inside) - 2) : name;
    KLI_NEED(path);
    *expr = NULL;
    for (size_t i = model->parameter_count; i-- > 0 && !*expr;)
        KLI_TRY(resolve_in_parameter(names, name, path, i, expr));
    if (*expr)
        return KL_OK;

    kli_expr leaf = {.op = KLI_OP_CONSTANT};
    size_t tunable = kli_model_tunable(model, name);
    if (tunable < KLI_MAX_TUNABLES)
        leaf = (kli_expr){.op = KLI_OP_TUNABLE,
                          .reads = KLI_READS_CONFIG,
                          .tunables = UINT64_C(1) << tunable,
                          .index = tunable};
    else if (!find_builtin(name, &leaf) &&
             !(names->options->stand_in &&
               names->options->stand_in(name, names->options->user, &leaf.constant)))
        return refuse_unknown(&model->spec, path);
    leaf.source = name;
    return kli_expr_leaf(scope->arena, leaf, expr);
}

kl_status kli_declare(kli_names *names, kli_declarations *known, const char *name,
                      const char *what) {
    KLI_NEED(KLI_PUSH(names->scope.arena, *known, (kli_declaration){name, what, known->count}));
    return KL_OK;
}

kl_status kli_refuse_repeats(kli_names *names, kli_declarations *known) {
    if (known->count)
        qsort(known->items, known->count, sizeof *known->items, by_name);
    for (size_t i = 1; i < known->count; i++) {
        const kli_declaration *pair = &known->items[i - 1];
        bool later = pair[1].position > pair[0].position;
        if (by_name(pair, pair + 1) == 0)
            return KLI_BLAME(names, pair[later].name, "'%s' is already the name of %s", pair->name,
                             pair[!later].what);
    }
    return KL_OK;
}

static kl_status declare_ours(kli_names *names, const char *name, const char *what) {
    if (!kli_is_identifier(name) || kli_is_one_of(name, "true false and or not"))
        return KLI_BLAME(names, name, "'%s' cannot be the name of %s", name, what);
    return kli_declare(names, &names->declared, name, what);
}

kl_status kli_names_prepare(kli_names *names) {
    const kl_spec *spec = &names->model->spec;
    for (size_t i = names->model->parameter_count; i-- > 0;) {
        const kl_parameter *parameter = &spec->parameters[i];
        if (parameter->role == KL_ROLE_ARGUMENT)
            KLI_TRY(
                kli_declare(names, &names->declared, parameter->name, "an argument of the kernel"));
        if (parameter->role == KL_ROLE_INPUT)
            KLI_TRY(declare_ours(names, parameter->name, "an input"));
    }
    for (const kl_tunable *tunable = spec->tune; tunable->name; tunable++)
        KLI_TRY(declare_ours(names, tunable->name, "a tunable"));
    names->first_set = names->declared.count;
    for (const kl_definition *entry = spec->set; entry->name; entry++)
        KLI_TRY(declare_ours(names, entry->name, "a 'set' entry"));
    KLI_TRY(kli_refuse_repeats(names, &names->declared));

    size_t count = names->declared.count - names->first_set;
    names->sets = KLI_NEW(names->scope.arena, const kli_expr *, count);
    names->sets_open = KLI_NEW(names->scope.arena, bool, count);
    KLI_NEED(names->sets && names->sets_open);
    for (size_t i = 0; i < count; i++)
        KLI_TRY(resolve_set(names, i, &(const kli_expr *){NULL}));
    return KL_OK;
}

kl_status kli_read_expression(kli_names *names, const char *what, const char *text,
                              unsigned allowed, const kli_expr **expr) {
    KLI_TRY(kli_expr_parse(&names->scope, text, expr));
    unsigned extra = (*expr)->reads & ~allowed;
    if (!extra)
        return KL_OK;
    const char *read = extra & KLI_READS_CONFIG    ? "a tunable"
                       : extra & KLI_READS_BLOCK   ? "the block size"
                       : extra & KLI_READS_PROBLEM ? "the problem size"
                                                   : "an argument";
    return KLI_BLAME(names, text, "%s cannot depend on %s%s", what, read,
                     kli_equal(what, "problem_size") && extra & KLI_READS_CONFIG
                         ? ", since wisdom is looked up by it; put the tunable in grid_divisor"
                         : "");
}
