/* Which record stands for each device and size: as in libkl's selection, but with no spec to say
 * what the current source is. */
#include "base/hash.h"
#include "wisdom/wisdom.h"

static const json_t *environment_of(const wisdom_line *line) {
    return json_object_get(line->record, "environment");
}

/* Dates are ISO 8601 in UTC, and so sort as text. */
static const char *newest_source(const wisdom_file *f) {
    const char *source = NULL, *newest = "";
    EACH (line, f->lines) {
        const char *date = kli_string_at(environment_of(line), "date");
        if (date && line->facts.source_hash && strcmp(date, newest) >= 0) {
            source = line->facts.source_hash;
            newest = date;
        }
    }
    return source;
}

bool is_of_older_source(const record_groups *groups, const wisdom_line *line) {
    return groups->source_hash && line->facts.source_hash &&
           !kli_record_is_current(&line->facts, groups->source_hash);
}

static bool beats(const record_groups *groups, const wisdom_line *a, const wisdom_line *b,
                  bool older_loses) {
    if (older_loses && is_of_older_source(groups, a) != is_of_older_source(groups, b))
        return is_of_older_source(groups, b);
    return kli_compare_records(&a->facts, &b->facts, groups->source_hash) < 0;
}

/* Devices without a name still differ in their capability. */
static const char *device_of(const wisdom_line *line) {
    const char *name = line->facts.device_name;
    if (!*name) {
        const json_t *capability = json_object_get(environment_of(line), "compute_capability");
        name = json_is_string(capability) ? FORMAT("capability %s", json_string_value(capability))
               : capability               ? FORMAT("capability %g", json_number_value(capability))
                                          : "unnamed device";
    }
    return kli_equal(line->facts.location, "host") && !kli_starts_with(name, "CPU")
               ? FORMAT("%s (CPU)", name)
               : name;
}

record_groups group_records(const wisdom_file *f, bool older_loses) {
    record_groups groups = {.source_hash = newest_source(f),
                            .by_line = NEW(record_group *, f->lines.count + 1)};
    table known = {0};
    EACH (line, f->lines) {
        if (!line->record)
            continue;
        const char *device = device_of(line);
        kli_hash *key = NEW(kli_hash, 1);
        kli_hash_add_string(key, device);
        kli_hash_add_string(key, line->facts.location);
        kli_hash_add(key, line->facts.problem, sizeof line->facts.problem);
        void **slot = table_at(&known, (const char *)key, sizeof *key);
        if (!*slot)
            PUSH(groups.all, *slot = NEW(record_group, 1));
        record_group *group = groups.by_line[line - f->lines.items] = *slot;
        if (!group->best || beats(&groups, line, group->best, older_loses))
            group->best = line;
        group->device = device;
        group->count++;
    }
    return groups;
}
