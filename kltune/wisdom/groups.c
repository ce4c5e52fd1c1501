/* Which records compete, and which of them stands. */
#include "base/hash.h"
#include "diagnostics.h"
#include "wisdom/wisdom.h"

static const json_t *environment_of(const wisdom_line *line) {
    return json_object_get(line->record, "environment");
}

/* Both are of the current source, or of one and the same. */
static bool beats(const kli_record *a, const kli_record *b) {
    int order = kli_record_standing(a, a->source_hash) - kli_record_standing(b, b->source_hash);
    return order ? order > 0 : a->time < b->time;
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

static bool has_current_record(const wisdom_file *f, const json_t *kernels) {
    EACH (line, f->lines)
        if (line->record && line->facts.fingerprint && !is_of_other_code(kernels, &line->facts))
            return true;
    return false;
}

record_groups group_records(const wisdom_file *f, current_code code) {
    record_groups groups = {.by_line = NEW(record_group *, f->lines.count + 1)};
    json_t *own = kernels_of_file(f, code.kernels);
    table known = {0};
    /* Only such a record shows that the specs were read with the flags of the build. */
    bool knows_flags = has_current_record(f, own);
    bool drops_other_builds = knows_flags && code.is_only_build;
    size_t spared = 0;
    EACH (line, f->lines) {
        if (!line->record)
            continue;
        const char *device = device_of(line);
        kli_hash *key = NEW(kli_hash, 1);
        kli_hash_add_string(key, device);
        kli_hash_add_string(key, line->facts.location);
        kli_hash_add(key, line->facts.problem, sizeof line->facts.problem);
        bool is_other = is_of_other_code(own, &line->facts);
        bool is_stale = is_other && (drops_other_builds || !is_of_same_source(own, &line->facts));
        spared += is_other && !is_stale;
        kli_hash_add_string(key, is_other || !json_array_size(own) ? source_of(line) : NULL);
        kli_hash_add_string(key, json_array_size(own) > 1 ? line->facts.fingerprint : NULL);
        kli_hash_add_string(key, line->facts.condition);
        kli_hash_add_number(key, line->facts.baked);
        kli_hash_add_number(key, line->facts.policy);
        if (wisdom_is_automatic(line))
            kli_hash_add_number(key, (uint64_t)line->facts.nvrtc_version);
        void **slot = table_at(&known, (const char *)key, sizeof *key);
        if (!*slot)
            PUSH(groups.all, *slot = NEW(record_group, 1));
        record_group *group = groups.by_line[line - f->lines.items] = *slot;
        if (!group->best || beats(&line->facts, &group->best->facts))
            group->best = line;
        group->device = device;
        group->is_stale = is_stale;
        group->count++;
    }
    if (spared)
        report((place){.file = f->path}, "warning",
               "keeping %s of this source with other flags or another spec, %s",
               counted(spared, "record"),
               knows_flags ? "which another build may use; if none does, add --only-build"
                           : "since no record fits the spec as it was read; give the -D, --option "
                             "and --nvcc-flags of your build");
    json_decref(own);
    return groups;
}
