#include "addons/record/varied.h"

#include "addons/record/format/format.h"

typedef struct kli_watched_value {
    const char *name;
    kli_field field; /* with no size, its offset is an axis of the problem */
    uint64_t first;
    bool has_varied;
} watched_value;

static uint64_t value_in(const kli_call *call, const kli_field *field) {
    return field->size ? kli_field_bits(field, call->env.args)
                       : (uint64_t)call->problem[field->offset];
}

static kl_status add(kli_arena *arena, kli_varied *varied, const kli_call *call, const char *name,
                     kli_field field) {
    KLI_NEED(name && KLI_PUSH(arena, varied->values,
                              (watched_value){name, field, value_in(call, &field), false}));
    return KL_OK;
}

kl_status kli_varied_note(kli_arena *arena, kli_varied *varied, const kli_call *call) {
    KLI_EACH (value, varied->values)
        value->has_varied |= value->first != value_in(call, &value->field);
    if (varied->values.count)
        return KL_OK;
    KLI_SCRATCH(scratch);
    kli_launch_fields fields;
    KLI_TRY(kli_list_fields(&scratch, &call->kernel->model, &fields));
    for (uint32_t axis = 0; axis < 3; axis++)
        KLI_TRY(add(arena, varied, call, kli_format(arena, "problem_size.%c", "xyz"[axis]),
                    (kli_field){.offset = axis}));
    KLI_EACH (each, fields.integers)
        KLI_TRY(add(arena, varied, call, kli_strdup(arena, each->name), each->field));
    return KL_OK;
}

json_t *kli_varied_json(const kli_varied *varied) {
    json_t *list = json_array();
    KLI_EACH (value, varied->values)
        if (value->has_varied)
            list = kli_json_append(list, kli_json_text(value->name));
    return list;
}
