#include "tuner/fingerprint.h"

static void hash_expression(const kli_expr *expr, const kli_env *env, kli_hash *hash) {
    kli_scratch scratch;
    kli_value value;
    if (!expr || kli_eval(expr, env, &scratch, &value) != KL_OK)
        value = kli_string("");
    kli_value_hash(value, hash);
}

/* Which results count as wrong. */
static void hash_checks(const tuner *t, kli_hash *hash) {
    kli_hash_add(hash, &t->options->replay.tolerance, sizeof(tolerance));
    kli_hash_add(hash, &t->capture->tolerance, sizeof(tolerance));
    kli_hash_add_number(hash, t->options->replay.no_verify);
    kli_hash_add_strings(hash, t->options->replay.scratch.items);
    EACH (r, t->capture->regions)
        kli_hash_add_string(hash, r->reference.checksum);
}

void print_fingerprint(const tuner *t, const point *p, verdict v, char text[KLI_HASH_TEXT_SIZE]) {
    const capture *c = t->capture;
    const kli_model *model = c->model;
    kli_value config[KLI_MAX_TUNABLES];
    config_at(model, p, config);
    kli_arena arena = {0};
    kli_program program;
    kli_hash hash = {0};
    if (capture_program(&arena, c, &c->kernel->code, config, &t->device, &program) == KL_OK) {
        kli_hash_add_string(&hash, program.text);
        kli_hash_add_strings(&hash, program.options.items);
        kli_hash_add_strings(&hash, program.names.items);
    }
    kli_arena_free(&arena);
    /* The block is hashed by itself, so any stands in for it. */
    kli_env env = {config, &t->device, NULL, c->problem, (const int64_t[]){96, 5, 3}};
    const kli_size_exprs *sizes[] = {&model->block, &model->divisor, &model->grid, &model->cluster};
    for (size_t i = 0; i < 3 * KLI_COUNT(sizes); i++)
        hash_expression(sizes[i / 3]->axes[i % 3], &env, &hash);
    hash_expression(model->shared_memory, &env, &hash);
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++)
        hash_expression(model->attributes[i], &env, &hash);
    kli_hash_add_number(&hash, (uint64_t)model->block_rule << 8 | model->grid_rule << 1 |
                                   model->spec.cooperative);
    if (v == WRONG || v == FAULTED)
        hash_checks(t, &hash);
    if (v == TIMED_OUT)
        kli_hash_add(&hash, &t->options->timeout, sizeof t->options->timeout);
    kli_hash_print(hash, text);
    text[KLI_HASH_TEXT_SIZE / 2] = '\0';
}
