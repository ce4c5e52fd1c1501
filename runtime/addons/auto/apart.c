#include "addons/auto/apart.h"

#include "addons/auto/code/variant.h"
#include "addons/instruments/instruments.h"
#include "launch/symbols.h"

typedef struct extent {
    const char *start;
    size_t size;
} extent;

static bool overlap(extent a, extent b) {
    return (uintptr_t)a.start - (uintptr_t)b.start < b.size ||
           (uintptr_t)b.start - (uintptr_t)a.start < a.size;
}

static bool find_declared_size(const kli_request *r, const kli_binary *binary,
                               const kli_value *config, const kli_field *field, size_t *size) {
    const kli_model *model = &r->kernel->model;
    const kli_expr *length = model->lengths ? model->lengths[field->parameter] : NULL;
    int64_t problem[3];
    int64_t count;
    kli_env env = {config, &binary->context->device, r->args, problem, NULL};
    return length &&
           (!(length->reads & KLI_READS_PROBLEM) ||
            kli_model_problem(model, &env, problem) == KL_OK) &&
           kli_eval_integer(length, &env, &count) == KL_OK &&
           !__builtin_mul_overflow(count, model->spec.parameters[field->parameter].element_size,
                                   size);
}

kl_status kli_prove_apart(const kli_request *r, const kli_binary *binary, const kli_value *config,
                          const kli_named_fields *pointers) {
    const kli_instruments *instruments = kli_instruments_of(r->ref.backend);
    extent extents[KLI_MOST_RESTRICTED];
    for (size_t i = 0; i < pointers->count; i++) {
        const kli_named_field *own = &pointers->items[i];
        extent *e = &extents[i];
        *e = (extent){(const char *)kli_field_bits(&own->field, r->args), 0};
        if (e->start && !find_declared_size(r, binary, config, &own->field, &e->size) &&
            !instruments->find_allocation(e->start, &e->start, &e->size))
            return KLI_FAIL(
                KL_ERROR_CONFIG,
                "'%s' is in no known allocation, and has no length in the spec's 'buffers'",
                own->name);
        for (size_t other = 0; other < i; other++)
            if (overlap(*e, extents[other]))
                return KLI_FAIL(KL_ERROR_CONFIG, "'%s' and '%s' may overlap",
                                pointers->items[other].name, own->name);
        KLI_EACH (place, binary->symbols)
            if (*place && overlap(*e, (extent){(*place)->address, (*place)->size}))
                return KLI_FAIL(KL_ERROR_CONFIG, "'%s' may point into a device variable",
                                own->name);
    }
    return KL_OK;
}
