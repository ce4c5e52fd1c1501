#include "klgen/resolve/parameters.h"
#include "klgen/clang/types.h"

enum {
    MOST_MEMBERS = 4096
};

void add_size_parameters(kernel *k, const kli_model *draft) {
    static ctype dim3 = {
        .kind = TYPE_SCALAR, .spelling = "kl_dim3", .size = sizeof(kl_dim3), .alignment = 8};
    signature *s = &k->signature;
    __typeof__(s->parameters) rest = s->parameters;
    memset(&s->parameters, 0, sizeof s->parameters);
    if (!k->spec.problem_size[0] && !k->spec.grid_size[0])
        PUSH(s->parameters,
             (parameter){"problem_size", "kl_dim3", &dim3, KL_ROLE_PROBLEM_SIZE, k->at});
    if (!draft->block.axes[0] && draft->block.rule == KL_BLOCK_GIVEN)
        PUSH(s->parameters, (parameter){"block_size", "kl_dim3", &dim3, KL_ROLE_BLOCK_SIZE, k->at});
    EACH (p, rest)
        PUSH(s->parameters, *p);
}

typedef LIST(kl_member) members;

static void add_members(members *list, const char *path, ctype *type, size_t bit_offset,
                        int bit_width) {
    size_t count;
    const ctype *element = element_of(type, &count);
    if (list->count == MOST_MEMBERS)
        return;
    if (type->kind == TYPE_ARRAY &&
        (type->target->kind == TYPE_ARRAY || type->target->kind == TYPE_RECORD))
        for (size_t i = 0; i < type->count && list->count < MOST_MEMBERS; i++)
            add_members(list, FORMAT("%s[%zu]", path, i), type->target,
                        bit_offset + 8 * i * type->target->size, -1);
    EACH (field, type->fields)
        if (*field->name || field->bit_width < 0)
            add_members(list, *field->name ? FORMAT("%s.%s", path, field->name) : path, field->type,
                        bit_offset + field->bit_offset, field->bit_width);
    if (strpbrk(path, ".[") && element->kind != TYPE_RECORD && count)
        PUSH(*list, (kl_member){path, table_type(type), type->size, bit_offset / 8,
                                (unsigned char)(bit_offset % 8),
                                (unsigned char)(bit_width > 0 ? bit_width : 0)});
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
            table[i].element_size = p->type->target->kind == TYPE_VOID ? 1 : p->type->target->size;
        }
        add_members(&all, p->name, p->type, 0, -1);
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
    kl_symbol *symbols = NEW(kl_symbol, s->symbols.count + 1);
    for (size_t i = 0; i < s->symbols.count; i++) {
        const symbol *y = &s->symbols.items[i];
        symbols[i] = (kl_symbol){y->name, y->count * y->element->size, y->use};
    }
    k->spec.parameters = table;
    k->spec.members = all.items;
    k->spec.symbols = symbols;
}
