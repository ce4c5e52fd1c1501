#include "klgen/spec/example.h"

#include "klgen/spec/entry.h"

static void add_example(kernel *k, const char *name, node *value) {
    *table_at(&k->examples, name, strlen(name)) = value;
    for (size_t i = 0; i < value->values.count; i++)
        add_example(k,
                    value->kind == NODE_MAP ? FORMAT("%s.%s", name, value->keys.items[i]->text)
                                            : FORMAT("%s[%zu]", name, i),
                    value->values.items[i]);
}

void read_examples(kernel *k) {
    const node *given = as_map(node_get(k->entry, "example"), "example");
    for (size_t i = 0; i < given->keys.count; i++)
        add_example(k, given->keys.items[i]->text, given->values.items[i]);
}

static kli_value number_of(const node *n) {
    kli_values values = {0};
    kli_blame blame;
    const char *text = expression_of(n, "an example");
    if (kli_parse_constants(&heap, text, &values, &blame) != KL_OK || values.count != 1 ||
        !kli_is_number(values.items[0]))
        FATAL(n->at, "an example must be a number or a boolean");
    return values.items[0];
}

bool give_stand_in(const char *name, void *user, kli_value *value) {
    stand_in *asked = user;
    const node *example = table_get(&asked->kernel->examples, name);
    asked->was_used = true;
    const node *type = node_get(node_get(asked->kernel->entry, "template"), name);
    if (type && type->text &&
        parameter_kind_of(asked->kernel->unit->outline, asked->kernel->item, name) == A_TYPE) {
        *value = kli_string(type->text);
        return true;
    }
    *value = example && example->kind == NODE_SCALAR ? number_of(example) : kli_int(1);
    if (kli_is_integer(*value) && value->integer < INT64_MAX)
        *value = value->kind == KLI_BOOL ? kli_bool(value->integer != asked->shift)
                                         : kli_int(value->integer + asked->shift);
    return true;
}

static void store(const node *example, kli_field field, unsigned char *bytes) {
    kli_value value = number_of(example);
    double real = kli_as_double(value);
    float single = (float)real;
    int64_t integer;
    if (field.type == KL_TYPE_FLOAT) {
        memcpy(bytes, &single, sizeof single);
    } else if (field.type == KL_TYPE_DOUBLE) {
        memcpy(bytes, &real, sizeof real);
    } else if (!kli_as_integer(value, &integer)) {
        FATAL(example->at, "this example must be an integer");
    } else if (!field.bit_count) {
        memcpy(bytes, &integer, kli_type_size(field.type));
    } else {
        for (unsigned i = 0, at = field.first_bit; i < field.bit_count; i++, at++)
            bytes[at / 8] |= (unsigned char)((((uint64_t)integer >> i) & 1) << (at % 8));
    }
}

/* These return a name that has no example, or NULL. */

static const char *fill_field(const kernel *k, const kli_expr *expr, unsigned char **args) {
    kli_field field = expr->field;
    unsigned char *bytes = args[field.parameter] + field.offset;
    const node *example = table_get(&k->examples, expr->source);
    if (!example)
        return expr->source;
    if (expr->op == KLI_OP_DIM3_AXIS) {
        const node *axes = as_list((node *)example, expr->source);
        if (expr->index < axes->values.count)
            store(axes->values.items[expr->index], (kli_field){.type = KL_TYPE_INT64}, bytes);
    } else if (field.is_array) {
        size_t size = kli_type_size(field.type);
        if (example->kind != NODE_LIST || example->values.count != field.size / size)
            FATAL(example->at, "the example of '%s' must be a list of %zu numbers", expr->source,
                  field.size / size);
        for (size_t i = 0; i < example->values.count; i++)
            store(example->values.items[i], field, bytes + i * size);
    } else {
        store(example, field, bytes);
    }
    return NULL;
}

static const char *fill(const kernel *k, const kli_expr *expr, unsigned char **args) {
    if (expr->op == KLI_OP_FIELD || expr->op == KLI_OP_DIM3_AXIS)
        return fill_field(k, expr, args);
    const char *missing = NULL;
    for (size_t axis = 0;
         expr->op == KLI_OP_PROBLEM && k->model.problem.axes[0] && !missing && axis < 3; axis++)
        missing = fill(k, k->model.problem.axes[axis], args);
    for (size_t i = 0; i < expr->operand_count && !missing; i++)
        missing = fill(k, expr->operands[i], args);
    return missing;
}

const char *example_for(const kernel *k, const kli_exprs *readers, const void *const **out) {
    unsigned char **args = NEW(unsigned char *, k->model.parameter_count);
    for (size_t i = 0; i < k->model.parameter_count; i++)
        args[i] = NEW(unsigned char, k->model.spec.parameters[i].size);
    *out = (const void *const *)args;
    EACH (expr, *readers) {
        const char *missing = fill(k, *expr, args);
        if (missing)
            return missing;
    }
    return NULL;
}
