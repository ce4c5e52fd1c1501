/* kltune wisdom prune: names the records that can go, and drops them when told to. */
#include <stdio.h>

#include "diagnostics.h"
#include "spec/model.h"
#include "wisdom/wisdom.h"

typedef struct pruning {
    const kli_strings *devices;
    current_code code;
    bool *was_seen; /* for each of them */
    kli_text account;
    size_t records, dropped;
    bool is_left;
} pruning;

static bool is_of_chosen_device(pruning *p, const record_group *group) {
    bool is_chosen = false;
    for (size_t i = 0; i < p->devices->count; i++)
        if (kli_equal(p->devices->items[i], group->device) ||
            kli_equal(p->devices->items[i], group->best->facts.device_name))
            is_chosen = p->was_seen[i] = true;
    return is_chosen;
}

/* NULL for a record that stays. */
static const char *reason_to_drop(pruning *p, const record_group *group, const wisdom_line *line) {
    if (is_of_chosen_device(p, group))
        return "this device was chosen";
    if (group->is_stale)
        return "of other code than the spec's";
    return group->best == line ? NULL : FORMAT("beaten by line %zu", group->best->number);
}

static void mark(wisdom_file *f, pruning *p) {
    *p =
        (pruning){.devices = p->devices, .code = p->code, .was_seen = p->was_seen, .account = TEXT};
    record_groups groups = group_records(f, p->code);
    EACH (line, f->lines) {
        const record_group *group = groups.by_line[line - f->lines.items];
        const char *reason = group ? reason_to_drop(p, group, line) : NULL;
        p->records += group != NULL;
        if (!reason)
            continue;
        char size[KLI_SIZE_TEXT];
        kli_print_size(size, line->facts.problem);
        kli_text_format(&p->account, "%s:%zu: %s, size %s, %g ms: %s\n", f->path, line->number,
                        printable(group->device), size, line->facts.time, reason);
        line->is_dropped = true;
        p->dropped++;
    }
}

/* Failing leaves the file as it is. */
static kl_status mark_or_leave(wisdom_file *f, void *user) {
    pruning *p = user;
    mark(f, p);
    p->is_left = !p->dropped;
    return p->is_left ? KL_ERROR_FILE : KL_OK;
}

static void prune_file(const char *path, pruning *p, bool applies) {
    if (applies) {
        kl_status status = wisdom_update(path, mark_or_leave, p);
        require((place){0}, p->is_left ? KL_OK : status);
        return;
    }
    wisdom_file f;
    require((place){0}, wisdom_open(&f, path));
    mark(&f, p);
    wisdom_close(&f);
}

int prune_wisdom(const kli_strings *paths, const kli_strings *devices, current_code code,
                 bool applies) {
    bool *was_seen = NEW(bool, devices->count + 1);
    size_t records = 0, dropped = 0;
    EACH (path, *paths) {
        pruning p = {.devices = devices, .code = code, .was_seen = was_seen};
        prune_file(*path, &p, applies);
        fputs(string_of(&p.account), stdout);
        records += p.records;
        dropped += p.dropped;
    }
    for (size_t i = 0; i < devices->count; i++)
        if (!was_seen[i])
            report((place){0}, "warning",
                   "no record is of the device '%s'; 'kltune wisdom list' has the names",
                   devices->items[i]);
    printf("%s %zu of %s%s\n", applies ? "dropped" : "would drop", dropped,
           counted(records, "record"), dropped && !applies ? "; --apply does it" : "");
    return 0;
}
