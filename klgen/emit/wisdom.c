#include <errno.h>
#include <unistd.h>

#include "klgen/emit/wisdom.h"

kli_wisdom empty_wisdom(const kernel *k) {
    return (kli_wisdom){&heap,
                        &k->model,
                        k->model.spec.tuning_key,
                        k->source_hash,
                        .fingerprint = k->fingerprint,
                        .siblings = siblings_of(k)};
}

kli_wisdom read_wisdom(const settings *s, const kernel *k) {
    kli_strings folders = s->wisdom;
    EACH (folder, folders)
        if (access(FORMAT("%s/", *folder), F_OK) != 0)
            FATAL((place){0}, "--wisdom %s: %s", *folder, strerror(errno));
    if (!folders.count)
        require((place){0}, kli_wisdom_folders(&heap, &folders));
    kli_wisdom wisdom = empty_wisdom(k);
    EACH (folder, folders)
        require((place){0}, kli_wisdom_read(&wisdom, *folder));
    return wisdom;
}

const char *siblings_of(const kernel *k) {
    kli_strings all = {0};
    EACH (other, k->unit->kernels)
        if (*other != k && kli_equal((*other)->model.spec.tuning_key, k->model.spec.tuning_key))
            PUSH(all, (*other)->fingerprint);
    return all.count ? joined(&all, " ") : NULL;
}

bool has_record_at(const kli_wisdom *wisdom, const char *location, bool is_current) {
    EACH (record, wisdom->records)
        if (kli_equal(record->location, location) &&
            (!is_current || !kli_is_of_other_code(wisdom, record)))
            return true;
    return false;
}

static const char *advice_to_prune(const unit *u, const char *path) {
    const char *flags = u->settings->flags_file;
    return FORMAT("it has newer ones, so drop these with: kltune wisdom prune %s --spec %s%s",
                  shell_word(path), shell_word(u->path),
                  flags ? FORMAT(" --nvcc-flags %s", shell_word(flags)) : "");
}

void warn_of_stale(const kernel *k, const kli_wisdom *wisdom) {
    const kli_record *first = NULL;
    bool is_replaced = true;
    EACH (record, wisdom->records)
        if (is_replaced && kli_is_stale(wisdom, record)) {
            is_replaced = has_record_at(wisdom, record->location, true);
            first = first && is_replaced ? first : record;
        }
    if (!first)
        return;
    report((place){.file = first->file, .line = (size_t)first->line}, "warning",
           "stale records are not used: they were tuned for other code or another spec of '%s'; %s",
           k->name, is_replaced ? advice_to_prune(k->unit, first->file) : "tune it again");
}
