#include <stdlib.h>

#include "klgen/clang/instance.h"
#include "klgen/clang/types.h"
#include "klgen/clang/variants.h"
#include "klgen/spec/build.h"
#include "spec/config.h"

enum {
    MOST_COMBINATIONS = 256
};

/* The part of the program that the signature can see, and the tunables in it. */
static const char *visible_text(const signature_query *query, const kli_model *model,
                                const kli_value *config, uint64_t *tunables) {
    kli_text text = TEXT;
    kli_env env = {.config = config, .device = &query->k->device, .problem = (int64_t[]){1, 1, 1}};
    for (size_t i = 0; i < model->macros.count + model->template_args.count; i++) {
        bool is_macro = i < model->macros.count;
        const char *name = is_macro ? model->macros.items[i].name
                                    : query->k->template_names.items[i - model->macros.count];
        const kli_expr *value = is_macro ? model->macros.items[i].value
                                         : model->template_args.items[i - model->macros.count];
        if (!reach_marks(query->reach, name))
            continue;
        if (tunables)
            *tunables |= value->tunables;
        if (kli_eval_code(value, &env, &text) != KL_OK)
            return NULL;
        kli_text_add(&text, "\n");
    }
    return string_of(&text);
}

static _Noreturn void refuse_change(place at, const char *what, const char *name,
                                    const char *cause) {
    FATAL(at,
          "%s '%s' changes with %s, and a launcher has one signature; make a kernel entry for each "
          "value",
          what, name, cause);
}

static void compare_signatures(signature *own, const signature *other, const kernel *k,
                               const char *cause) {
    if (own->parameters.count != other->parameters.count ||
        own->symbols.count != other->symbols.count)
        refuse_change(k->at, "the signature of", k->name, cause);
    for (size_t i = 0; i < own->parameters.count; i++) {
        const parameter *p = &own->parameters.items[i];
        if (!kli_equal(type_fingerprint(p->type),
                       type_fingerprint(other->parameters.items[i].type)))
            refuse_change(p->at, "the type of", p->name, cause);
    }
    for (size_t i = 0; i < own->symbols.count; i++) {
        symbol *y = &own->symbols.items[i];
        if (y->use != KL_SYMBOL_UNUSED &&
            !kli_equal(type_fingerprint(y->element),
                       type_fingerprint(other->symbols.items[i].element)))
            refuse_change(y->at, "the type of", y->name, cause);
        y->count = y->count == other->symbols.items[i].count ? y->count : 0;
    }
}

static void try_variant(const signature_query *query, const kli_model *model,
                        const kli_value *config, const char *cause, table *tried) {
    const char *visible = visible_text(query, model, config, NULL);
    if (!visible || table_get(tried, visible))
        return;
    *table_at(tried, visible, strlen(visible)) = tried;
    kli_program program = build_program(query->k, model, config, NULL);
    signature other;
    parse_free(read_instance(query, &program, &other));
    compare_signatures(&query->k->signature, &other, query->k, cause);
}

/* Skips a configuration that a restriction on these tunables alone rules out. */
static void try_config(const signature_query *query, const kli_value *config, uint64_t visible,
                       table *tried) {
    const kli_model *model = &query->model;
    EACH (restriction, model->restrictions) {
        bool holds;
        if ((*restriction)->reads == KLI_READS_CONFIG && !((*restriction)->tunables & ~visible) &&
            (kli_eval_condition(*restriction, &(kli_env){.config = config}, &holds) != KL_OK ||
             !holds))
            return;
    }
    kli_strings changes = {0};
    for (size_t t = 0; t < model->tunables.count; t++) {
        const kli_tunable *tunable = &model->tunables.items[t];
        kli_text value = TEXT;
        kli_value_print(config[t], &value);
        if (!kli_value_equal(config[t], tunable->values.items[tunable->default_index]))
            PUSH(changes, FORMAT("%s=%s", tunable->name, string_of(&value)));
    }
    try_variant(query, model, config, FORMAT("the tunable %s", joined(&changes, ", ")), tried);
}

/* Each value alone, and then every combination if there are few. libkl checks the sizes of the
 * rest. */
static void try_tunables(const signature_query *query, uint64_t visible, table *tried) {
    const kli_model *model = &query->model;
    kli_value config[KLI_MAX_TUNABLES];
    for (size_t t = 0; t < model->tunables.count; t++) {
        if (!(visible >> t & 1))
            continue;
        kli_config_default(model, config);
        EACH (value, model->tunables.items[t].values) {
            config[t] = *value;
            try_config(query, config, visible, tried);
        }
    }
    double combinations = count_combinations(model, visible);
    for (size_t n = 0; combinations <= MOST_COMBINATIONS && n < (size_t)combinations; n++) {
        nth_combination(model, visible, n, config);
        try_config(query, config, visible, tried);
    }
}

static void try_architectures(const signature_query *query, const kli_program *program) {
    const kli_strings *all = &query->k->unit->settings->architectures;
    for (size_t i = 1; i < all->count && reach_marks(query->reach, "__CUDA_ARCH__"); i++) {
        kernel elsewhere = *query->k;
        elsewhere.device = typical_device("", (int)strtol(all->items[i], NULL, 10));
        signature_query other = *query;
        other.k = &elsewhere;
        other.architecture = all->items[i];
        signature found;
        parse_free(read_instance(&other, program, &found));
        compare_signatures(&query->k->signature, &found, query->k, "__CUDA_ARCH__");
    }
}

void check_variants(const signature_query *query, const kli_program *default_program,
                    bool bakes_values) {
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(&query->model, config);
    table tried = {0};
    uint64_t visible = 0;
    const char *text = visible_text(query, &query->model, config, &visible);
    if (text)
        *table_at(&tried, text, strlen(text)) = &tried;
    try_tunables(query, visible, &tried);
    try_architectures(query, default_program);
    if (bakes_values) {
        kli_model shifted;
        build_model(query->k, &(stand_in){.kernel = query->k, .shift = 1}, &shifted);
        try_variant(query, &shifted, config, "a value that is baked in", &tried);
    }
}
