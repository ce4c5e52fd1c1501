/* Which choices of the automatic tunables are worth measuring. */
#include <sys/param.h>

#include "tuner/variants.h"

enum {
    MOST_VALUES = 8,
    WARP = 32
};

kli_tunable automatic_axis(const kl_spec *spec, kli_auto_tunable which) {
    static const int64_t values[KLI_AUTO_COUNT][MOST_VALUES] = {
        [KLI_BAKE] = {1},
        [KLI_MIN_BLOCKS] = {1, 2, 4, 8, 16},
        [KLI_RESTRICT] = {1},
        [KLI_BLOCK_X] = {8, 16, 32, 64, 128, 256, 512},
        [KLI_BLOCK_Y] = {1, 2, 4, 8, 16},
        [KLI_BLOCK_Z] = {1, 2, 4},
        [KLI_AXES] = {1, 2, 3, 4, 5},
        [KLI_ITEMS] = {2, 4, 8}};
    kli_tunable axis = {.name = kli_auto_names[which]};
    PUSH(axis.values, kli_int(0));
    for (const int64_t *value = values[which]; *value && kli_auto_is_allowed(spec, which); value++)
        PUSH(axis.values, kli_int(*value));
    return axis;
}

static int64_t threads_along(const variants *v, int64_t order, size_t axis) {
    int own = kli_axis_orders[order][axis] - 'x';
    return (int64_t)v->as_written[own] * v->as_written[3 + own];
}

/* Another order only helps if it changes how the axes that have several threads are nested. */
static bool is_new_order(const variants *v, int64_t order) {
    const char *axes = kli_axis_orders[order];
    for (size_t axis = 0; order && axis < 2; axis++)
        if (threads_along(v, order, axis) == 1 &&
            (threads_along(v, order, axis + 1) > 1 || axes[axis] > axes[axis + 1]))
            return false;
    return true;
}

static bool may_restrict(const subject *s) {
    const variants *v = s->capture->variants;
    size_t followed = 0;
    EACH (a, s->buffers) {
        followed += a->parameter != NO_INDEX;
        for (const buffer *b = s->buffers.items; b < a; b++)
            if (a->captured && b->captured && a->captured->region == b->captured->region)
                return false;
    }
    return !v->rules.against_restrict && followed && followed == v->fields.pointers.count;
}

static bool is_sensible_remapping(const subject *s, const kli_auto_variant *variant) {
    const variants *v = s->capture->variants;
    const int64_t *values = variant->config.values;
    size_t given = 0;
    size_t open = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        int64_t covered = variant->block[axis] * (axis ? 1 : MAX(values[KLI_ITEMS], 1));
        if (covered >= 2 * threads_along(v, values[KLI_AXES], axis))
            return false;
        given += values[KLI_BLOCK_X + axis] > 0;
        open += !values[KLI_BLOCK_X + axis] &&
                kli_auto_is_allowed(&s->model->spec, (kli_auto_tunable)(KLI_BLOCK_X + axis));
    }
    return !v->rules.against_remapping && !s->model->spec.cooperative &&
           !s->model->cluster.axes[0] && is_new_order(v, values[KLI_AXES]) &&
           (!given || (!open && variant->block[0] * variant->block[1] * variant->block[2] >= WARP));
}

bool is_sensible_variant(const subject *s, const kli_device *device, const kli_value *config) {
    KLI_SCRATCH(arena);
    kli_auto_variant variant;
    if (settle_variant(&arena, s, device, config, NULL, &variant) != KL_OK)
        return false;
    const int64_t *values = variant.config.values;
    int64_t threads = variant.block[0] * variant.block[1] * variant.block[2];
    bool knows_block = !s->model->block.rule || !(binding_of(s, config) & BINDS_BLOCK);
    return knows_block && (!values[KLI_RESTRICT] || may_restrict(s)) &&
           (!kli_auto_remaps(&variant.config) || is_sensible_remapping(s, &variant)) &&
           values[KLI_MIN_BLOCKS] * threads <=
               device->attributes[KLI_MAX_THREADS_PER_MULTIPROCESSOR] &&
           kli_check_block(device, variant.block) == KL_OK &&
           kli_check_grid(device, variant.grid) == KL_OK;
}

const kli_auto_config *promising_variants(const subject *s) {
    static const struct {
        int64_t values[5]; /* kl_block_x, _y and _z, kl_axes and kl_items */
        bool is_alone;     /* without kl_bake and kl_restrict, which may change the bits */
    } shapes[] = {
        {{128, 1, 1, 0, 4}, false}, {{256, 1, 1, 0, 2}, false}, {{128, 1, 1, 0, 0}, false},
        {{32, 1, 1, 0, 0}, false},  {{32, 1, 1, 0, 0}, true},   {{32, 8, 1, 0, 0}, false},
        {{128, 1, 1, 0, 4}, true},  {{32, 4, 1, 1, 0}, false},  {{64, 2, 2, 0, 0}, false},
        {{32, 4, 1, 2, 0}, false},  {{512, 1, 1, 0, 0}, false}, {{64, 4, 1, 0, 2}, false},
        {{128, 1, 1, 0, 8}, false}};
    int64_t restricts = may_restrict(s) && kli_auto_is_allowed(&s->model->spec, KLI_RESTRICT);
    int64_t bakes = kli_auto_is_allowed(&s->model->spec, KLI_BAKE);
    LIST(kli_auto_config) all = {0};
    const kli_auto_config plain[] = {
        {{bakes, 0, restricts}}, {{bakes, 1, restricts}}, {{0, 0, restricts}}, {{bakes}}};
    for (size_t i = 0; i < KLI_COUNT(plain); i++)
        if (kli_auto_wraps(&plain[i]))
            PUSH(all, plain[i]);
    for (size_t i = 0; i < KLI_COUNT(shapes); i++) {
        PUSH(all, shapes[i].is_alone ? (kli_auto_config){0} : plain[0]);
        memcpy(&LAST(all).values[KLI_BLOCK_X], shapes[i].values, sizeof shapes[i].values);
    }
    return all.items;
}
