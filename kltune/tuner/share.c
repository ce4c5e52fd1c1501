#include "tuner/share.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "addons/common/clock.h"
#include "tuner/claim.h"

enum {
    POLL_MICROSECONDS = 50000
};

typedef struct portion {
    const char *path;
    shard within;
    bool is_own, is_settled;
    claim claim; /* without a stem where the tuners need none */
    /* Of another's claim, in the present call of share_next. */
    double watched_since;
    bool is_alive;
} portion;

static void announce(const share *s) {
    const placement *p = &s->where;
    kli_strings own = {0};
    EACH (each, s->portions)
        if (each->is_own)
            PUSH(own, each->within.count > 1 ? FORMAT("part %zu/%zu of %s", each->within.index,
                                                      each->within.count, each->path)
                                             : each->path);
    size_t others = s->portions.count - own.count;
    report((place){0}, "note", "this is shard %zu/%zu, going by %s. Its share is %s%s",
           p->shard.index, p->shard.count, p->source, joined(&own, ", "),
           !others ? ""
                   : FORMAT("; it leaves %zu of the %zu captures to other tuners%s", others,
                            s->portions.count,
                            p->takes_over ? ", and takes over any that none begins" : ""));
}

/* Another job may be tuning the same captures into the same folder, for another model of GPU. */
static const char *claim_stem(const share *s, const tune_options *options, const kli_device *device,
                              const char *path) {
    char whole[PATH_MAX];
    char name[KLI_HASH_TEXT_SIZE];
    kli_hash hash = {0};
    kli_hash_add_string(&hash, realpath(path, whole) ? whole : path);
    kli_hash_add_string(&hash, options->output);
    kli_hash_add_string(&hash, device->name);
    kli_hash_add_string(&hash, s->where.array_job ? s->where.array_job : "");
    kli_hash_print(hash, name);
    return path_in(path_in(options->journals, CLAIMS_FOLDER), name);
}

share share_open(const batch *items, const tune_options *options, placement where) {
    share s = {.where = where};
    kli_device device;
    /* One without a device must not keep a capture from the others. */
    bool has_claims = where.is_inferred && worker_find_device(&options->replay, &device) == KL_OK;
    s.where.takes_over &= has_claims;
    /* What was done before this tuner started may be an earlier job's. The wisdom will tell, unless
     * it is to be replaced; then only an array's id does. */
    bool trusts_earlier = where.array_job && !kli_equal(options->conflict, "ignore");
    for (size_t i = 0; i < items->count; i++) {
        portion p = {.path = items->items[i].path};
        p.is_own = shard_takes(where.shard, i, items->count, &p.within);
        p.is_settled = !p.is_own && !s.where.takes_over;
        if (has_claims && !p.is_settled) {
            p.claim.stem = claim_stem(&s, options, &device, p.path);
            if (claim_look(&p.claim) == CLAIM_DONE && (p.is_own || !trusts_earlier))
                p.claim.number++;
        }
        PUSH(s.portions, p);
    }
    if (where.shard.count > 1 && items->count)
        announce(&s);
    s.start = kli_seconds();
    return s;
}

/* Whether the claim's holder has been silent for too long. */
static bool has_lapsed(portion *p, struct timespec before) {
    if (!(p->watched_since > 0))
        p->watched_since = kli_seconds();
    else
        p->is_alive |= memcmp(&before, &p->claim.touched, sizeof before) != 0;
    return !p->is_alive && kli_seconds() > p->watched_since + LONGEST_SILENCE;
}

static bool try_to_take(const share *s, portion *p) {
    if (!p->claim.stem)
        return true;
    struct timespec before = p->claim.touched;
    claim_state state = claim_look(&p->claim);
    /* All of a group tune it, and one claim serves them. */
    if (p->is_own && p->within.count > 1) {
        if (state == CLAIM_FREE)
            claim_take(&p->claim);
        return true;
    }
    p->is_settled = state == CLAIM_DONE;
    if (state == CLAIM_HELD && has_lapsed(p, before)) {
        p->claim.number++;
        p->watched_since = 0;
        state = CLAIM_FREE;
    }
    if (state != CLAIM_FREE || (!p->is_own && kli_seconds() < s->start + LONGEST_SILENCE))
        return false;
    if (claim_take(&p->claim))
        return true;
    /* One that cannot be read would seem free for ever. */
    p->claim.number += claim_look(&p->claim) == CLAIM_FREE;
    return false;
}

/* Others' captures are tried from the end, which their owners come to last. */
static portion *find_next(share *s, bool *may_come) {
    size_t count = s->portions.count;
    for (size_t i = 0; i < 2 * count; i++) {
        portion *p = &s->portions.items[i < count ? i : 2 * count - 1 - i];
        if (p->is_settled || p->is_own != (i < count))
            continue;
        if (try_to_take(s, p))
            return p;
        *may_come |= !p->is_settled && !p->is_alive;
    }
    return NULL;
}

static void name_what_others_took(const share *s) {
    EACH (p, s->portions)
        if (p->is_own && p->claim.stem)
            report((place){.file = p->path}, "note", "another tuner has taken this capture");
}

bool share_next(share *s, size_t *capture_index, shard *within) {
    if (s->current) {
        claim_end(&s->current->claim, !is_interrupted());
        *s->current = (portion){.is_settled = true};
    }
    EACH (p, s->portions) {
        p->watched_since = 0;
        p->is_alive = false;
    }
    for (; !is_interrupted(); usleep(POLL_MICROSECONDS)) {
        bool may_come = false;
        portion *p = s->current = find_next(s, &may_come);
        if (p) {
            if (!p->is_own)
                report((place){.file = p->path}, "note",
                       "no other tuner is at work on this capture, so this one takes it");
            *capture_index = (size_t)(p - s->portions.items);
            *within = p->is_own ? p->within : (shard){0, 1};
            return true;
        }
        if (!may_come) {
            name_what_others_took(s);
            break;
        }
    }
    return false;
}
