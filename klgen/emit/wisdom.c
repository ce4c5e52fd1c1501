#include <errno.h>
#include <unistd.h>

#include "klgen/emit/wisdom.h"

kli_wisdom empty_wisdom(const kernel *k) {
    return (kli_wisdom){&heap, &k->model, k->model.spec.tuning_key, k->source_hash,
                        .fingerprint = k->fingerprint};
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
