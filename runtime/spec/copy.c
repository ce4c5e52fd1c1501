#include "spec/keys.h"
#include "spec/model.h"

/* Each kind of entry begins with a string, which is NULL in the last, and may have more. */
static const struct entry_layout {
    size_t size, strings[4];
} layouts[] = {
    [KLI_KEY_TEXTS] = {.size = sizeof(char *)},
    [KLI_KEY_EXPRESSIONS] = {.size = sizeof(char *)},
    [KLI_KEY_DEFINITIONS] = {sizeof(kl_definition), {offsetof(kl_definition, value)}},
    [KLI_KEY_SOURCES] = {sizeof(kl_source), {offsetof(kl_source, text)}},
    [KLI_KEY_PARAMETERS] = {sizeof(kl_parameter),
                            {offsetof(kl_parameter, type_name), offsetof(kl_parameter, length)}},
    [KLI_KEY_MEMBERS] = {.size = sizeof(kl_member)},
    [KLI_KEY_SYMBOLS] = {.size = sizeof(kl_symbol)},
    [KLI_KEY_TUNABLES] = {sizeof(kl_tunable),
                          {offsetof(kl_tunable, values), offsetof(kl_tunable, default_value),
                           offsetof(kl_tunable, priors)}},
};

static bool own(kli_arena *arena, void *place) {
    const char **string = place;
    return !*string || (*string = kli_strdup(arena, *string));
}

static kl_status own_list(kli_arena *arena, const struct entry_layout *layout, void *place) {
    const char *list;
    memcpy(&list, place, sizeof list);
    size_t size = 0;
    while (list && *(const char *const *)(list + size))
        size += layout->size;
    char *copy = kli_alloc(arena, size + layout->size, 1);
    KLI_NEED(copy);
    for (size_t at = 0; at < size; at += layout->size) {
        KLI_NEED(own(arena, memcpy(copy + at, list + at, layout->size)));
        for (const size_t *offset = layout->strings; *offset; offset++)
            KLI_NEED(own(arena, copy + at + *offset));
    }
    memcpy(place, &copy, sizeof copy);
    return KL_OK;
}

kl_status kli_spec_copy(kli_arena *arena, kl_spec *spec) {
    KLI_EACH_KEY (key) {
        const char **place = KLI_IN_SPEC(const char *, spec, key);
        if (key->kind >= KLI_KEY_TEXTS)
            KLI_TRY(own_list(arena, &layouts[key->kind], place));
        else if (key->kind != KLI_KEY_SWITCH)
            for (size_t i = 0; i < (key->kind == KLI_KEY_SIZE ? 3U : 1U); i++)
                KLI_NEED(own(arena, place + i));
    }
    for (kl_parameter *p = (kl_parameter *)spec->parameters; p->name; p++) {
        if (!p->size)
            p->size = p->role > KL_ROLE_INPUT ? sizeof(kl_dim3) : kli_type_size(p->type);
        if (!p->element_size)
            p->element_size = kli_type_size(p->element_type);
    }
    return KL_OK;
}
