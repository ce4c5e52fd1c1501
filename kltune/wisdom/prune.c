/* kltune wisdom prune: names the records that can go, and drops them when told to. */
#include <stdio.h>

#include "diagnostics.h"
#include "model/model.h"
#include "wisdom/wisdom.h"

typedef struct pruning {
    const kli_strings *devices;
    bool *was_seen; /* for each of them */
    kli_text account;
    size_t records, dropped;
} pruning;

static bool is_of_chosen_device(pruning *p, const contest *c) {
    bool is_chosen = false;
    for (size_t i = 0; i < p->devices->count; i++)
        if (kli_equal(p->devices->items[i], c->device) ||
            kli_equal(p->devices->items[i], c->winner->device_name))
            is_chosen = p->was_seen[i] = true;
    return is_chosen;
}

/* NULL for a record that stays. */
static const char *reason_to_drop(pruning *p, const standings *s, const contest *c,
                                  const wisdom_line *line) {
    if (is_of_chosen_device(p, c))
        return "this device was chosen";
    if (is_of_older_source(s, line))
        return c->winner == line ? "older source, and no record takes its place" : "older source";
    return c->winner == line ? NULL : FORMAT("beaten by line %zu", c->winner->number);
}

/* A record of an unknown source must not lose to one that is itself dropped. */
static void promote_survivors(const wisdom_file *f, const standings *s) {
    EACH (line, f->lines) {
        contest *c = s->by_line[line - f->lines.items];
        if (c && !is_of_older_source(s, line) &&
            (is_of_older_source(s, c->winner) ||
             (!json_string_at(c->winner->record, "source_hash") && line->time < c->winner->time)))
            c->winner = line;
    }
}

static kl_status mark(wisdom_file *f, void *user) {
    pruning *p = user;
    *p = (pruning){.devices = p->devices, .was_seen = p->was_seen, .account = TEXT};
    standings s = hold_contests(f);
    promote_survivors(f, &s);
    EACH (line, f->lines) {
        const contest *c = s.by_line[line - f->lines.items];
        const char *reason = c ? reason_to_drop(p, &s, c, line) : NULL;
        p->records += c != NULL;
        if (!reason)
            continue;
        char size[KLI_SIZE_TEXT];
        kli_print_size(size, line->problem);
        kli_text_format(&p->account, "%s:%zu: %s, size %s, %g ms: %s\n", f->path, line->number,
                        printable(c->device), size, line->time, reason);
        line->is_dropped = true;
        p->dropped++;
    }
    return KL_OK;
}

int prune_wisdom(const kli_strings *paths, const kli_strings *devices, bool applies) {
    bool *was_seen = NEW(bool, devices->count + 1);
    pruning *plans = NEW(pruning, paths->count);
    /* Any mistake shows before the first file changes. */
    for (size_t i = 0; i < paths->count; i++) {
        wisdom_file f;
        plans[i] = (pruning){.devices = devices, .was_seen = was_seen};
        require((place){0}, wisdom_open(&f, paths->items[i]));
        mark(&f, &plans[i]);
        wisdom_close(&f);
    }
    for (size_t i = 0; i < devices->count; i++)
        if (!was_seen[i])
            FATAL((place){0}, "no record is of the device '%s'; 'kltune wisdom list' has the names",
                  devices->items[i]);
    size_t records = 0, dropped = 0;
    for (size_t i = 0; i < paths->count; i++) {
        if (applies && plans[i].dropped)
            require((place){0}, wisdom_update(paths->items[i], mark, &plans[i]));
        fputs(string_of(&plans[i].account), stdout);
        records += plans[i].records;
        dropped += plans[i].dropped;
    }
    printf("%s %zu of %s%s\n", applies ? "dropped" : "would drop", dropped,
           counted(records, "record"), dropped && !applies ? "; --apply does it" : "");
    return 0;
}
