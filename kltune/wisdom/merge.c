/* kltune wisdom merge: the best of the records that compete, and every other line once. */
#include <stdio.h>

#include "diagnostics.h"
#include "wisdom/wisdom.h"

typedef struct merging {
    wisdom_file *inputs;
    size_t input_count;
    current_code code;
    size_t kept, dropped, stale;
} merging;

/* One that bears a comment of its own stays, as a comment. */
static void drop_record(wisdom_line *line, const wisdom_line *best) {
    const char *comment = kli_skip_space(line->comment);
    line->is_dropped = !*comment || (best && kli_equal(comment, kli_skip_space(best->comment)));
    if (!line->is_dropped)
        wisdom_comment_out(line, NULL);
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
    record_groups groups = group_records(f, m->code);
    m->kept = m->dropped = m->stale = 0;
    EACH (line, f->lines) {
        const record_group *group = groups.by_line[line - f->lines.items];
        if (!group)
            continue;
        ++*(group->is_stale ? &m->stale : group->best == line ? &m->kept : &m->dropped);
        if (group->is_stale || group->best != line)
            drop_record(line, group->is_stale ? NULL : group->best);
    }
    drop_repeated_text(f, ends);
    return KL_OK;
}

int merge_wisdom(const kli_strings *paths, const char *output, current_code code) {
    merging m = {
        .inputs = NEW(wisdom_file, paths->count), .input_count = paths->count, .code = code};
    for (size_t i = 0; i < paths->count; i++)
        require((place){0}, wisdom_open(&m.inputs[i], paths->items[i]));
    require((place){0}, wisdom_update(output, merge_into, &m));
    printf("%s: %s; %zu dropped as beaten or repeated%s\n", output, counted(m.kept, "record"),
           m.dropped, m.stale ? FORMAT(", and %zu as of other code", m.stale) : "");
    return 0;
}
