/* kltune wisdom merge: one record for each device and size, and every other line once. */
#include <stdio.h>

#include "diagnostics.h"
#include "wisdom/wisdom.h"

typedef struct merging {
    wisdom_file *inputs;
    size_t input_count;
    size_t kept, dropped;
} merging;

/* One that bears a comment of its own stays, as a comment. */
static void drop_record(wisdom_line *line, const wisdom_line *best) {
    const char *comment = kli_skip_space(line->comment);
    line->is_dropped = !*comment || kli_equal(comment, kli_skip_space(best->comment));
    if (line->is_dropped)
        return;
    json_decref(line->record);
    json_decref(line->columns);
    *line = (wisdom_line){.text = FORMAT("# %s", line->text)};
}

/* So that merging again adds nothing. `ends` has the line at which each file stops. */
static void drop_repeated_text(wisdom_file *f, size_t *ends) {
    table first_file = {0};
    EACH (line, f->lines) {
        while ((size_t)(line - f->lines.items) >= *ends)
            ends++;
        if (line->record)
            continue;
        const char *text = line->text + (kli_starts_with(line->text, "# {") ? 2 : 0);
        void **file = table_at(&first_file, text, strlen(text));
        *file = *file ? *file : ends;
        line->is_dropped = *file != ends;
    }
}

static kl_status merge_into(wisdom_file *f, void *user) {
    merging *m = user;
    size_t *ends = NEW(size_t, m->input_count + 1);
    ends[0] = f->lines.count;
    for (size_t i = 0; i < m->input_count; i++) {
        KLI_TRY(wisdom_append(f, &m->inputs[i]));
        ends[i + 1] = f->lines.count;
    }
    record_groups groups = group_records(f, false);
    m->kept = groups.all.count;
    m->dropped = 0;
    EACH (line, f->lines) {
        const record_group *group = groups.by_line[line - f->lines.items];
        if (group && group->best != line) {
            drop_record(line, group->best);
            m->dropped++;
        }
    }
    drop_repeated_text(f, ends);
    return KL_OK;
}

int merge_wisdom(const kli_strings *paths, const char *output) {
    merging m = {.inputs = NEW(wisdom_file, paths->count), .input_count = paths->count};
    for (size_t i = 0; i < paths->count; i++)
        require((place){0}, wisdom_open(&m.inputs[i], paths->items[i]));
    require((place){0}, wisdom_update(output, merge_into, &m));
    printf("%s: %s; %zu dropped as beaten or repeated\n", output, counted(m.kept, "record"),
           m.dropped);
    return 0;
}
