#include "tuner/fingerprint.h"

static void hash_expression(const kli_expr *expr, const kli_env *env, kli_hash *hash) {
    kli_scratch scratch;
    kli_value value;
    if (!expr || kli_eval(expr, env, &scratch, &value) != KL_OK)
        value = kli_string("");
    kli_value_hash(value, hash);
}

/* Returns the key's rule or switch, of which stored fingerprints have all in one number. */
static unsigned hash_key(const kli_model *model, const kli_key *key, const kli_env *env,
                         kli_hash *hash) {
    const kli_size_exprs *size = KLI_IN_MODEL(const kli_size_exprs, model, key);
    const kli_exprs *list = KLI_IN_MODEL(const kli_exprs, model, key);
    switch (key->kind) {
    case KLI_KEY_SWITCH:
        return *KLI_IN_SPEC(const bool, &model->spec, key);
    case KLI_KEY_TEXT:
        kli_hash_add_string(hash, *KLI_IN_SPEC(const char *, &model->spec, key));
        return 0;
    case KLI_KEY_EXPRESSION:
        hash_expression(*KLI_IN_MODEL(const kli_expr *, model, key), env, hash);
        return 0;
    case KLI_KEY_SIZE:
        for (size_t axis = 0; axis < 3; axis++)
            hash_expression(size->axes[axis], env, hash);
        return size->rule;
    default:
        EACH (expr, *list)
            hash_expression(*expr, env, hash);
        return 0;
    }
}

/* A later key counts only where it is given, so that stored fingerprints hold. */
static void hash_keys(const kli_model *model, const kli_env *env, kli_hash *hash) {
    KLI_EACH_KEY (key)
        if (key->flags & KLI_KEY_EVEN_IF_ABSENT)
            hash_key(model, key, env, hash);
    for (size_t i = 0; i < KLI_ATTRIBUTE_COUNT; i++)
        hash_expression(model->attributes[i], env, hash);
    kli_hash_add_number(hash, (uint64_t)model->block.rule << 8 | model->grid.rule << 1 |
                                  model->spec.cooperative);
    KLI_EACH_KEY (key) {
        if (key->flags & KLI_KEY_EVEN_IF_ABSENT || !kli_is_captured(&model->spec, key))
            continue;
        kli_hash_add_string(hash, key->name);
        kli_hash_add_number(hash, hash_key(model, key, env, hash));
    }
}

/* Which results count as wrong. */
static void hash_checks(const tuner *t, kli_hash *hash) {
    kli_hash_add(hash, &t->options->replay.tolerance, sizeof(tolerance));
    kli_hash_add(hash, &t->capture->tolerance, sizeof(tolerance));
    kli_hash_add_number(hash, t->options->replay.no_verify);
    kli_hash_add_strings(hash, t->options->replay.scratch.items);
    kli_hash_add_strings(hash, t->capture->scratch.items);
    kli_hash_add_number(hash, t->capture->doubts_reference);
    if (t->capture->variants)
        kli_hash_add(hash, &t->options->replay.strictness, sizeof(double));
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
    if (capture_program(&arena, c, c->code, config, &t->device, &program) == KL_OK) {
        kli_hash_add_string(&hash, program.text);
        kli_hash_add_strings(&hash, program.options.items);
        kli_hash_add_strings(&hash, program.names.items);
    }
    kli_auto_variant variant;
    if (is_variant(c, config) &&
        settle_variant(&arena, &t->subject, &t->device, config, NULL, &variant) == KL_OK)
        kli_hash_add_number(&hash, variant.code);
    kli_arena_free(&arena);
    /* The block is hashed by itself, so any stands in for it. */
    kli_env env = {config, &t->device, NULL, c->problem, (const int64_t[]){96, 5, 3}};
    hash_keys(model, &env, &hash);
    if (v == WRONG || v == FAULTED)
        hash_checks(t, &hash);
    if (v == TIMED_OUT)
        kli_hash_add(&hash, &t->options->timeout, sizeof t->options->timeout);
    kli_hash_print(hash, text);
    text[KLI_HASH_TEXT_SIZE / 2] = '\0';
}
