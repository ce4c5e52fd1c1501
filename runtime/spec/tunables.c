/* A tunable's values and default. */
#include "spec/names.h"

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

kl_status kli_read_tunable(kli_names *names, const kl_tunable *given) {
    kli_model *model = names->model;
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
    KLI_NEED(KLI_PUSH(names->scope.arena, model->tunables, tunable));
    return KL_OK;
}
