#include "base/unmatched.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/lock.h"
#include "base/log.h"
#include "base/text.h"

typedef struct tried_pattern {
    kli_variable setting;
    kli_suggestion closest; /* its word is the pattern */
    bool has_matched;
} tried_pattern;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kli_arena arena;
static kli_strings texts;
static KLI_LIST(tried_pattern) patterns;
static pid_t owner;

static void warn_of_unmatched(void) {
    KLI_HOLD(&lock);
    KLI_EACH (p, patterns)
        if (!p->has_matched && owner == getpid())
            kli_log(KL_LOG_WARNING, "%s: '%s' matched no %s that this program used%s",
                    kli_variable_names(p->setting)[0], p->closest.word,
                    p->setting == KLI_PINS ? "kernel with tunables" : "tuning key",
                    kli_suggestion_text(&p->closest));
}

static tried_pattern *find_or_add(kli_variable setting, const char *pattern) {
    KLI_EACH (p, patterns)
        if (p->setting == setting && p->closest.word == pattern)
            return p;
    if (!pattern || !KLI_PUSH(&arena, patterns, (tried_pattern){setting, {.word = pattern}, false}))
        return NULL;
    if (!owner && atexit(warn_of_unmatched) == 0)
        owner = getpid();
    return &patterns.items[patterns.count - 1];
}

void kli_note_pattern(kli_variable setting, const char *pattern, const char *name, bool matches) {
    KLI_HOLD(&lock);
    tried_pattern *p = find_or_add(setting, kli_intern(&arena, &texts, pattern));
    if (p && !(p->has_matched |= matches) && !kli_equal(name, pattern)) {
        kli_suggest(&p->closest, name);
        if (p->closest.best == name)
            p->closest.best = kli_intern(&arena, &texts, name);
    }
}
