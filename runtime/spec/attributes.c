/* The function attributes that a spec or a caller may set. */
#include <inttypes.h>

#include "spec/names.h"

const kli_attribute_row kli_attribute_table[KLI_ATTRIBUTE_COUNT] = {
    [KL_ATTRIBUTE_MAX_DYNAMIC_SHARED_MEMORY] = {"max_dynamic_shared_memory", 0, INT32_MAX, {0}},
    [KL_ATTRIBUTE_SHARED_MEMORY_CARVEOUT] = {"shared_memory_carveout", -1, 100, {0}},
    [KL_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE] = {"non_portable_cluster_size", 0, 1, {0}},
    [KL_ATTRIBUTE_CLUSTER_SCHEDULING] = {"cluster_scheduling",
                                         0,
                                         2,
                                         {"default", "spread", "load_balancing"}},
    [KL_ATTRIBUTE_CACHE_CONFIG] = {"cache_config",
                                   0,
                                   3,
                                   {"prefer_none", "prefer_shared", "prefer_l1", "prefer_equal"}},
    [KL_ATTRIBUTE_SHARED_MEM_CONFIG] = {"shared_mem_config",
                                        0,
                                        2,
                                        {"default_banks", "four_byte_banks", "eight_byte_banks"}},
};

kl_status kli_attribute_check(kl_attribute attribute, int64_t value) {
    if ((size_t)attribute >= KLI_ATTRIBUTE_COUNT)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "unknown attribute %d", (int)attribute);
    const kli_attribute_row *about = &kli_attribute_table[attribute];
    if (value < about->least || value > about->most)
        return KLI_FAIL(KL_ERROR_ARGUMENT, "%s is %" PRId64 ", outside %" PRId64 " to %" PRId64,
                        about->name, value, about->least, about->most);
    return KL_OK;
}

kl_status kli_read_attribute(kli_names *names, const kl_definition *given) {
    kli_model *model = names->model;
    kli_suggestion suggestion = {.word = given->name};
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT && given->value; i++) {
        const kli_attribute_row *about = &kli_attribute_table[i];
        kli_suggest(&suggestion, about->name);
        if (!kli_equal(about->name, given->name))
            continue;
        static const char *const numbers[] = {"0", "1", "2", "3"};
        const char *text = given->value;
        for (size_t word = 0; word < KLI_COUNT(about->words) && about->words[word]; word++)
            if (kli_equal(about->words[word], given->value))
                text = numbers[word];
        KLI_TRY(kli_read_expression(names, "an attribute", text,
                                    KLI_READS_CONFIG | KLI_READS_DEVICE, &model->attributes[i]));
        int64_t value;
        if (!model->attributes[i]->reads &&
            (kli_eval_integer(model->attributes[i], &(kli_env){0}, &value) != KL_OK ||
             kli_attribute_check((kl_attribute)i, value) != KL_OK))
            return KLI_BLAME(names, given->value, "%s", kl_last_error());
        return KL_OK;
    }
    return KLI_BLAME(names, given->name, "unknown attribute '%s'%s", given->name,
                     kli_suggestion_text(&suggestion));
}
