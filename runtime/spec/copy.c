#include "spec/copy.h"

#include "spec/value.h"

typedef struct copier {
    kli_arena *arena;
    bool failed;
} copier;

static void own(copier *c, const char **string) {
    if (*string && !(*string = kli_strdup(c->arena, *string)))
        c->failed = true;
}

/* Every kind of entry begins with a string, which is NULL in the last and is copied here. */
static void *own_list(copier *c, const void *list, size_t entry_size) {
    if (!list)
        return NULL;
    size_t count = 0;
    while (*(const char *const *)((const char *)list + count * entry_size))
        count++;
    char *copy = kli_alloc(c->arena, count + 1, entry_size);
    if (!copy) {
        c->failed = true;
        return NULL;
    }
    memcpy(copy, list, count * entry_size);
    for (size_t i = 0; i < count; i++)
        own(c, (const char **)(copy + i * entry_size));
    return copy;
}

static const kl_definition *own_definitions(copier *c, const kl_definition *list) {
    kl_definition *copy = own_list(c, list, sizeof *list);
    for (kl_definition *entry = copy; entry && entry->name; entry++)
        own(c, &entry->value);
    return copy;
}

static void own_tables(copier *c, kl_spec *spec) {
    kl_source *source = own_list(c, spec->sources, sizeof *source);
    for (spec->sources = source; source && source->name; source++)
        own(c, &source->text);
    kl_parameter *parameter = own_list(c, spec->parameters, sizeof *parameter);
    for (spec->parameters = parameter; parameter && parameter->name; parameter++) {
        own(c, &parameter->type_name);
        own(c, &parameter->length);
        if (!parameter->size)
            parameter->size = parameter->role > KL_ROLE_INPUT ? 3 * sizeof(int64_t)
                                                              : kli_type_size(parameter->type);
        if (!parameter->element_size)
            parameter->element_size = kli_type_size(parameter->element_type);
    }
    kl_tunable *tunable = own_list(c, spec->tune, sizeof *tunable);
    for (spec->tune = tunable; tunable && tunable->name; tunable++) {
        own(c, &tunable->values);
        own(c, &tunable->default_value);
        own(c, &tunable->priors);
    }
    spec->members = own_list(c, spec->members, sizeof *spec->members);
    spec->symbols = own_list(c, spec->symbols, sizeof *spec->symbols);
    spec->set = own_definitions(c, spec->set);
    spec->defines = own_definitions(c, spec->defines);
    spec->attributes = own_definitions(c, spec->attributes);
}

kl_status kli_spec_copy(kli_arena *arena, kl_spec *spec) {
    copier c = {arena, false};
    own(&c, &spec->name);
    own(&c, &spec->function);
    own(&c, &spec->signature);
    own(&c, &spec->tuning_key);
    own(&c, &spec->shared_memory);
    own(&c, &spec->atol);
    own(&c, &spec->rtol);
    for (size_t axis = 0; axis < 3; axis++) {
        own(&c, &spec->problem_size[axis]);
        own(&c, &spec->block_size[axis]);
        own(&c, &spec->grid_divisor[axis]);
        own(&c, &spec->grid_size[axis]);
        own(&c, &spec->cluster_size[axis]);
    }
    spec->headers = own_list(&c, spec->headers, sizeof(char *));
    spec->options = own_list(&c, spec->options, sizeof(char *));
    spec->template_args = own_list(&c, spec->template_args, sizeof(char *));
    spec->restrictions = own_list(&c, spec->restrictions, sizeof(char *));
    own_tables(&c, spec);
    return c.failed ? KLI_NO_MEMORY() : KL_OK;
}
