/* A configuration as the search, libkl and the files each have it. */
#include "spec/config.h"
#include "tuner/tuner.h"
#include "wisdom/records.h"

void config_at(const kli_model *model, const point *p, kli_value *config) {
    for (size_t i = 0; i < model->tunables.count; i++)
        config[i] = model->tunables.items[i].values.items[p->at[i]];
}

point point_of(const kli_model *model, const kli_value *config) {
    point p = {0};
    for (size_t i = 0; i < model->tunables.count; i++)
        while (!kli_value_equal(model->tunables.items[i].values.items[p.at[i]], config[i]))
            p.at[i]++;
    return p;
}

bool same_point(const point *a, const point *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

/* Without the automatic tunables that are as the kernel is written. */
const char *point_text(const kli_model *model, const point *p) {
    kli_value config[KLI_MAX_TUNABLES];
    config_at(model, p, config);
    kli_model shown = *model;
    kli_text automatic = TEXT;
    while (shown.tunables.count && kli_starts_with(LAST(shown.tunables).name, KLI_AUTOMATIC) &&
           !*shown.spec.tune[shown.tunables.count - 1].values)
        shown.tunables.count--;
    for (size_t i = shown.tunables.count; i < model->tunables.count; i++)
        kli_note_automatic(&automatic, model->tunables.items[i].name, config[i]);
    const char *own = must(kli_config_text(&heap, &shown, config));
    return FORMAT("%s%s%s", own, *own && automatic.length ? ", " : "", string_of(&automatic));
}

json_t *point_json(const kli_model *model, const point *p) {
    json_t *list = json_array();
    for (size_t i = 0; i < model->tunables.count; i++)
        list =
            kli_json_append(list, kli_json_value(model->tunables.items[i].values.items[p->at[i]]));
    return must(list);
}

json_t *tunable_names(const kli_model *model) {
    json_t *list = json_array();
    EACH (tunable, model->tunables)
        list = kli_json_append(list, json_string(tunable->name));
    return must(list);
}

bool point_from_json(const kli_model *model, const json_t *names, const json_t *values, point *p) {
    kli_value config[KLI_MAX_TUNABLES];
    kli_config_default(model, config);
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        const json_t *json = json_array_get(values, i);
        size_t tunable = name ? kli_model_tunable(model, name) : SIZE_MAX;
        kli_value value;
        if (tunable != SIZE_MAX && !json_is_null(json) &&
            (!kli_read_value(json, &value) ||
             kli_config_choose(model, tunable, value, config) != KL_OK))
            return false;
    }
    *p = point_of(model, config);
    return true;
}
