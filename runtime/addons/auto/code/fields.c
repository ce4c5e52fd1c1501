#include "addons/auto/code/fields.h"

enum {
    MOST_ELEMENTS = 16 /* of an array whose integers count */
};

bool kli_is_member_of(const kl_member *member, const kl_parameter *parameter) {
    if (!kli_starts_with(member->name, parameter->name))
        return false;
    const char *rest = member->name + strlen(parameter->name);
    return (*rest == '.' || *rest == '[') && !strstr(rest, "[]");
}

/* The members of a union share their bytes, and the first stands for all. */
static kl_status add(kli_arena *arena, kli_named_fields *list, const char *name, kli_field field) {
    KLI_EACH (known, *list)
        if (known->field.parameter == field.parameter &&
            known->field.offset < field.offset + field.size &&
            field.offset < known->field.offset + known->field.size)
            return KL_OK;
    KLI_NEED(name && KLI_PUSH(arena, *list, (kli_named_field){name, field}));
    return KL_OK;
}

static kl_status add_member(kli_arena *arena, const kli_model *model, size_t parameter,
                            const kl_member *m, kli_launch_fields *fields) {
    size_t width = kli_type_size(m->type);
    bool is_pointer = m->type == KL_TYPE_POINTER && parameter >= model->first_argument;
    if (m->bit_count || (!is_pointer && !kli_type_is_integer(m->type)) ||
        m->offset + m->size > model->spec.parameters[parameter].size)
        return KL_OK;
    size_t count = m->size / width;
    for (size_t i = 0; i < count && count <= MOST_ELEMENTS; i++)
        KLI_TRY(add(arena, is_pointer ? &fields->pointers : &fields->integers,
                    count > 1 ? kli_format(arena, "%s[%zu]", m->name, i) : m->name,
                    (kli_field){(uint32_t)parameter, (uint32_t)(m->offset + i * width),
                                (uint32_t)width, .type = (uint8_t)m->type}));
    return KL_OK;
}

kl_status kli_list_fields(kli_arena *arena, const kli_model *model, kli_launch_fields *fields) {
    *fields = (kli_launch_fields){0};
    for (size_t step = 0; step < model->parameter_count; step++) {
        size_t i = (model->first_argument + step) % model->parameter_count;
        const kl_parameter *p = &model->spec.parameters[i];
        KLI_TRY(
            add_member(arena, model, i, &(kl_member){p->name, p->type, .size = p->size}, fields));
        for (const kl_member *m = model->spec.members; m->name; m++)
            if (kli_is_member_of(m, p))
                KLI_TRY(add_member(arena, model, i, m, fields));
    }
    return KL_OK;
}
