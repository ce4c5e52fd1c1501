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
