/* kltune wisdom list: the devices and sizes that each file covers. */
#include <stdio.h>
#include <stdlib.h>

#include "addons/common/spelling.h"
#include "diagnostics.h"
#include "spec/config.h"
#include "tuner/tuner.h"
#include "wisdom/wisdom.h"

static int by_device_and_size(const void *left, const void *right) {
    const record_group *a = *(const record_group *const *)left,
                       *b = *(const record_group *const *)right;
    int order = strcmp(a->device, b->device);
    const int64_t *x = a->best->facts.problem, *y = b->best->facts.problem;
    for (size_t axis = 0; !order && axis < 3; axis++)
        order = (x[axis] > y[axis]) - (x[axis] < y[axis]);
    return order ? order : (a->best > b->best) - (a->best < b->best);
}

static const char *config_of(const wisdom_line *line) {
    const json_t *config = json_object_get(line->record, "config");
    kli_text text = TEXT;
    for (size_t i = 0; i < json_array_size(config); i++) {
        kli_value value;
        const char *name = json_string_value(json_array_get(line->columns, i));
        if (!kli_read_value(json_array_get(config, i), &value) ||
            (kli_starts_with(name, KLI_AUTOMATIC) && kli_value_equal(value, kli_int(0))))
            continue;
        kli_text_add(&text, text.length ? ", " : "");
        kli_text_add(&text, name);
        kli_text_add(&text, "=");
        kli_value_print(value, &text);
    }
    return printable(string_of(&text));
}

static void print_group(const record_group *group, bool shows_source) {
    const kli_record *facts = &group->best->facts;
    char size[KLI_SIZE_TEXT];
    kli_print_size(size, group->best->facts.problem);
    double gain = json_number_value(json_object_get(group->best->record, "gain"));
    printf("    %-16s %10s %7s  {%s}%s%s%s%s%s\n", size, duration_text(group->best->facts.time),
           gain > 0 ? FORMAT("%.2fx", gain) : "", config_of(group->best),
           facts->condition && !kli_equal(facts->condition, "true")
               ? FORMAT(" if %s", printable(facts->condition))
               : "",
           facts->is_unverified ? ", unverified" : "",
           wisdom_is_automatic(group->best) && facts->nvrtc_version
               ? FORMAT(", NVRTC %s", kli_version_text(facts->nvrtc_version).text)
               : "",
           shows_source && source_of(group->best)
               ? FORMAT(", %s %.8s", facts->fingerprint ? "fingerprint" : "source",
                        printable(source_of(group->best)))
               : "",
           group->count > 1 ? FORMAT(", best of %zu", group->count) : "");
}

static void print_file(const wisdom_file *f) {
    record_groups groups = group_records(f, (current_code){0});
    const char *key = kli_string_at(f->header, "key");
    size_t records = 0, unreadable = 0;
    kli_strings sources = {0};
    EACH (line, f->lines) {
        if (line->record && source_of(line) && sources.count < 2)
            must(kli_intern(&heap, &sources, source_of(line)));
        records += line->record != NULL;
        unreadable += line->is_unreadable;
    }
    printf("%s: %s%s in %s\n", printable(key ? key : stem_of(f->path)), counted(records, "record"),
           unreadable ? FORMAT(" and %s", counted(unreadable, "unreadable line")) : "", f->path);
    record_group **all = groups.all.items;
    if (!all)
        return;
    qsort((void *)all, groups.all.count, sizeof *all, by_device_and_size);
    for (size_t first = 0, end = 0; first < groups.all.count; first = end) {
        size_t sizes = 0;
        for (; end < groups.all.count && kli_equal(all[end]->device, all[first]->device); end++)
            sizes +=
                end == first || memcmp(all[end]->best->facts.problem,
                                       all[end - 1]->best->facts.problem, sizeof(int64_t[3])) != 0;
        printf("  %s: %s\n", printable(all[first]->device), counted(sizes, "size"));
        for (size_t i = first; i < end; i++)
            print_group(all[i], sources.count > 1);
    }
}

int list_wisdom(const kli_strings *paths) {
    int status = 0;
    EACH (path, *paths) {
        wisdom_file f;
        if (wisdom_open(&f, *path) == KL_OK) {
            print_file(&f);
        } else {
            report((place){0}, "error", "%s", kl_last_error());
            status = 1;
        }
        wisdom_close(&f);
    }
    return status;
}
