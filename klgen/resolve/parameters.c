#include "klgen/resolve/parameters.h"
#include "klgen/clang/types.h"

enum {
    MOST_MEMBERS = 4096,
    MOST_COMPONENTS = 256 /* of an array of structs inside an element */
};

void add_size_parameters(kernel *k, const kli_model *draft) {
    static ctype dim3 = {
        .kind = TYPE_SCALAR, .spelling = "kl_dim3", .size = sizeof(kl_dim3), .alignment = 8};
    signature *s = &k->signature;
    __typeof__(s->parameters) rest = s->parameters;
    memset(&s->parameters, 0, sizeof s->parameters);
    if (!k->spec.problem_size[0] && !k->spec.grid_size[0])
        PUSH(s->parameters,
             (parameter){"problem_size", "kl_dim3", &dim3, KL_ROLE_PROBLEM_SIZE, .at = k->at});
    const char *block = "block_size";
    EACH (p, rest)
        block = kli_equal(p->name, "block_size") ? "launch_block_size" : block;
    if (!draft->block.axes[0] && draft->block.rule == KL_BLOCK_GIVEN)
        PUSH(s->parameters, (parameter){block, "kl_dim3", &dim3, KL_ROLE_BLOCK_SIZE, .at = k->at});
    EACH (p, rest)
        PUSH(s->parameters, *p);
}

typedef LIST(kl_member) members;

static void add_components(members *list, const char *path, ctype *type, size_t offset);

static size_t element_size_of(const ctype *pointer) {
    return pointer->target->kind == TYPE_VOID ? 1 : pointer->target->size;
}

static void add_members(members *list, const char *path, ctype *type, size_t bit_offset,
                        int bit_width) {
    size_t count;
    const ctype *element = element_of(type, &count);
    if (list->count >= MOST_MEMBERS)
        return;
    if (type->kind == TYPE_POINTER && strpbrk(path, ".[")) {
        PUSH(*list, (kl_member){path, KL_TYPE_POINTER, type->size, bit_offset / 8,
                                .element_type = component_type(type->target),
                                .element_size = element_size_of(type)});
        add_components(list, FORMAT("%s[]", path), type->target, 0);
        return;
    }
    if (type->kind == TYPE_ARRAY &&
        (type->target->kind == TYPE_ARRAY || type->target->kind == TYPE_RECORD ||
         type->target->kind == TYPE_POINTER))
        for (size_t i = 0; i < type->count && list->count < MOST_MEMBERS; i++)
            add_members(list, FORMAT("%s[%zu]", path, i), type->target,
                        bit_offset + 8 * i * type->target->size, -1);
    EACH (field, type->fields)
        if (*field->name || field->bit_width < 0)
            add_members(list, *field->name ? FORMAT("%s.%s", path, field->name) : path, field->type,
                        bit_offset + field->bit_offset, field->bit_width);
    if (strpbrk(path, ".[") && element->kind != TYPE_RECORD && element->kind != TYPE_POINTER &&
        count)
        PUSH(*list, (kl_member){path, table_type(type), type->size, bit_offset / 8,
                                (unsigned char)(bit_offset % 8),
                                .bit_count = (unsigned char)(bit_width > 0 ? bit_width : 0)});
}

/* The numbers in an element of a buffer, unless it is just one. A union's are not told apart. */
static void add_components(members *list, const char *path, ctype *type, size_t offset) {
    size_t count;
    const ctype *element = element_of(type, &count);
    bool is_struct = element->kind == TYPE_RECORD && element->scalar == KL_TYPE_BYTES &&
                     !element->is_union && element->fields.count;
    EACH (field, element->fields)
        is_struct &= field->bit_width < 0;
    if (!is_struct || count * element->fields.count > MOST_COMPONENTS) {
        if (!kli_ends_with(path, "[]") && count)
            PUSH(*list, (kl_member){path, component_type(type), type->size, .offset = offset});
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const char *own = type->kind == TYPE_ARRAY ? FORMAT("%s[%zu]", path, i) : path;
        EACH (field, element->fields)
            add_components(list, FORMAT("%s.%s", own, field->name), field->type,
                           offset + i * element->size + field->bit_offset / 8);
    }
}

static kl_symbol symbol_row(const symbol *y, members *list) {
    if (y->use != KL_SYMBOL_UNUSED)
        add_components(list, FORMAT("%s[]", y->name), y->element, 0);
    return (kl_symbol){y->name, y->count * y->element->size, y->use, component_type(y->element),
                       y->element->size};
}

static size_t find_parameter(const kernel *k, const node *key, size_t length, bool may_be_size) {
    const char *name = copy_of(key->text, length);
    kli_suggestion suggestion = {.word = name};
    for (size_t i = k->signature.parameters.count; i-- > 0;) {
        const parameter *p = &k->signature.parameters.items[i];
        if (kli_equal(p->name, name) && (may_be_size || p->role <= KL_ROLE_INPUT))
            return i;
        kli_suggest(&suggestion, p->name);
    }
    FATAL(key->at, "kernel '%s' has no argument '%s'%s", k->name, name,
          kli_suggestion_text(&suggestion));
}

void add_parameter_tables(kernel *k) {
    const signature *s = &k->signature;
    kl_parameter *table = NEW(kl_parameter, s->parameters.count + 1);
    members all = {0};
    for (size_t i = 0; i < s->parameters.count; i++) {
        const parameter *p = &s->parameters.items[i];
        table[i] = (kl_parameter){.name = located(p->name, p->at, true),
                                  .type = table_type(p->type),
                                  .size = p->type->size,
                                  .role = p->role,
                                  .type_name = p->type_name};
        if (p->type->kind == TYPE_POINTER) {
            table[i].element_type = component_type(p->type->target);
            table[i].element_size = element_size_of(p->type);
        }
        add_members(&all, p->name, p->type, 0, -1);
    }
    /* Only kltune, and the conditions that it finds, read these. */
    for (size_t i = 0; i < s->parameters.count && may_be_tuned(k); i++) {
        const parameter *p = &s->parameters.items[i];
        if (p->type->kind == TYPE_POINTER)
            add_components(&all, FORMAT("%s[]", p->name), p->type->target, 0);
        for (size_t axis = 0; p->role == KL_ROLE_BLOCK_SIZE && axis < 3; axis++)
            PUSH(all, (kl_member){FORMAT("%s.%c", p->name, "xyz"[axis]), KL_TYPE_INT64, 8,
                                  .offset = 8 * axis});
    }
    const node *buffers = as_map(node_get(k->entry, "buffers"), "buffers");
    for (size_t i = 0; i < buffers->keys.count; i++) {
        const node *key = buffers->keys.items[i];
        kl_parameter *buffer = &table[find_parameter(k, key, strlen(key->text), false)];
        if (buffer->type != KL_TYPE_POINTER)
            FATAL(key->at, "'%s' has type '%s', and a buffer must be a pointer", key->text,
                  buffer->type_name);
        buffer->length = expression_of(buffers->values.items[i], "a buffer's length");
    }
    const node *examples = as_map(node_get(k->entry, "example"), "example");
    EACH (key, examples->keys)
        find_parameter(k, *key, strcspn((*key)->text, ".["), true);
    LIST(kl_symbol) symbols = {0};
    EACH (y, s->symbols)
        PUSH(symbols, symbol_row(y, &all));
    EACH (y, k->variables)
        PUSH(symbols, symbol_row(y, &all));
    EACH (y, symbols)
        if (y->use != KL_SYMBOL_UNUSED && k->unit->settings->shares_variables)
            y->use = KL_SYMBOL_OPTIONAL;
    k->spec.parameters = table;
    k->spec.members = all.items;
    k->spec.symbols = symbols.items;
}
