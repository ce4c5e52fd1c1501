/* All that is measured: by this run, by earlier ones, and by other shards as they go. */
#include <inttypes.h>
#include <math.h>

#include "addons/common/clock.h"
#include "base/file.h"
#include "folder.h"
#include "spec/config.h"
#include "tuner/fingerprint.h"
#include "tuner/tuner.h"

#define SYNC_EVERY 0.5 /* seconds */

static size_t key_length(const tuner *t) {
    return t->capture->model->tunables.count * sizeof(uint16_t);
}

const measurement *measurements_find(const tuner *t, const point *p) {
    return table_find(&t->measurements.by_point, (const char *)p, key_length(t));
}

static void remember(tuner *t, const point *p, verdict v, double time, const char *reason) {
    measurements *known = &t->measurements;
    measurement *m = (measurement *)measurements_find(t, p);
    /* One failure outweighs any success. */
    if (m && (m->verdict != MEASURED || v == MEASURED))
        return;
    if (m) {
        known->counts[MEASURED]--;
    } else {
        PUSH(known->all, m = NEW(measurement, 1));
        m->point = *p;
        *table_at(&known->by_point, (const char *)&m->point, key_length(t)) = m;
    }
    m->verdict = v;
    if (same_point(p, &t->default_point))
        m->reason = FORMAT("%s", reason ? reason : "");
    m->time = v == MEASURED ? time : INFINITY;
    if (known->counts[v]++ == 0 && v != MEASURED)
        known->first_reasons[v] =
            FORMAT("{%s}: %s", point_text(t->capture->model, p), reason ? reason : "");
    if (known->best == m) {
        known->best = NULL;
        EACH (other, known->all)
            if ((*other)->time < (known->best ? known->best->time : INFINITY))
                known->best = *other;
    } else if (m->time < (known->best ? known->best->time : INFINITY)) {
        known->best = m;
    }
    search_report(t->search, p, m->time);
}

/* A compiler's log may hold any bytes, and may have been cut inside a character. */
static json_t *readable(const char *text) {
    json_t *json = json_string(text);
    if (json)
        return json;
    char *plain = (char *)FORMAT("%s", text);
    for (char *c = plain; *c; c++)
        *c = (char)(*c & 0x80 ? '?' : *c);
    return json_string(plain);
}

kl_status measurements_journal(tuner *t, const char *event, const point *p, const outcome *o) {
    if (!t->measurements.journal.path)
        return KL_OK;
    char fingerprint[KLI_HASH_TEXT_SIZE];
    print_fingerprint(t, p, o->verdict, fingerprint);
    json_t *json = must(json_pack("{so ss}", "config", point_json(t->capture->model, p), "status",
                                  verdict_names[o->verdict]));
    if (o->verdict == MEASURED) {
        json_put(json, "time", json_measured(o->time));
        json_put(json, "noise", json_measured(o->noise));
        json_put(json, "samples", json_integer((json_int_t)o->samples));
    } else {
        json_put(json, "reason", readable(o->reason));
    }
    json_put(json, "compile_time", json_measured(o->compile_time));
    json_put(json, "elapsed", json_measured(kli_seconds() - t->start));
    json_put(json, "fingerprint", json_string(fingerprint));
    return journal_add(&t->measurements.journal, event, json);
}

kl_status measurements_add(tuner *t, const point *p, const outcome *o) {
    remember(t, p, o->verdict, o->time, o->reason);
    return measurements_journal(t, "measured", p, o);
}

static void take_measured(tuner *t, const json_t *start, const json_t *fields) {
    const char *status = kli_string_at(fields, "status");
    const char *fingerprint = kli_string_at(fields, "fingerprint");
    const json_t *time = json_object_get(fields, "time");
    verdict v = 0;
    while (status && v < VERDICT_COUNT && !kli_equal(verdict_names[v], status))
        v++;
    point p;
    char current[KLI_HASH_TEXT_SIZE];
    if (!status || !fingerprint || v == VERDICT_COUNT ||
        (v == MEASURED && !(json_number_value(time) > 0)) ||
        !point_from_json(t->capture->model, json_object_get(start, "tunable_parameters"),
                         json_object_get(fields, "config"), &p) ||
        !is_valid_point(&p, t))
        return;
    print_fingerprint(t, &p, v, current);
    if (kli_equal(current, fingerprint))
        remember(t, &p, v, json_number_value(time), kli_string_at(fields, "reason"));
}

static void take_event(const journal_reader *reader, const char *event, json_t *fields,
                       void *user) {
    tuner *t = user;
    peer *from = (peer *)reader;
    const json_t *place = json_object_get(fields, "shard");
    size_t index = (size_t)json_integer_value(json_array_get(place, 0));
    size_t count = t->options->shard.count;
    if (kli_equal(event, "start") &&
        (size_t)json_integer_value(json_array_get(place, 1)) == count && index < count)
        from->shard_index = index;
    from->has_ended |= kli_equal(event, "end");
    if (kli_equal(event, "measured"))
        take_measured(t, reader->start, fields);
}

static void read_peers(tuner *t, bool is_first) {
    measurements *known = &t->measurements;
    kli_arena arena = {0};
    kli_strings paths = list_files(&arena, t->options->journals, known->prefix, JOURNAL_SUFFIX);
    EACH (path, paths) {
        if (table_get(&known->peers_by_path, *path) ||
            (known->journal.path && kli_equal(*path, known->journal.path)))
            continue;
        peer *p = NEW(peer, 1);
        *p = (peer){.reader.path = FORMAT("%s", *path), .shard_index = SIZE_MAX};
        *table_at(&known->peers_by_path, p->reader.path, strlen(*path)) = p;
        PUSH(known->peers, p);
    }
    kli_arena_free(&arena);
    EACH (each, known->peers) {
        peer *p = *each;
        /* One that had ended before this run began may be an earlier job's. */
        if (!p->has_ended && journal_read(&p->reader, take_event, t) && !is_first &&
            p->shard_index != SIZE_MAX)
            known->last_seen[p->shard_index] = p->has_ended ? -INFINITY : kli_seconds();
    }
}

void measurements_sync(tuner *t) {
    if (t->options->shard.count == 1 || kli_seconds() < t->synced_at + SYNC_EVERY)
        return;
    journal_touch(&t->measurements.journal);
    read_peers(t, false);
    t->synced_at = kli_seconds();
}

static bool is_live(const tuner *t, size_t index) {
    return index == t->options->shard.index ||
           t->synced_at < t->measurements.last_seen[index] + LONGEST_SILENCE;
}

/* Every shard draws the same sequence for a point, and the first live one in it is the owner. */
bool is_own_point(const point *p, void *user) {
    const tuner *t = user;
    for (kli_hash hash = {0};;) {
        kli_hash_add(&hash, p, key_length(t));
        size_t index = hash.low % t->options->shard.count;
        if (is_live(t, index))
            return index == t->options->shard.index;
    }
}

bool has_live_peer(const tuner *t) {
    for (size_t index = 0; index < t->options->shard.count; index++)
        if (index != t->options->shard.index && is_live(t, index))
            return true;
    return false;
}

/* What makes times incomparable: another source, device, size of data or state of the cache. */
static const char *setup_of(const tuner *t, const char *code_hash) {
    const capture *c = t->capture;
    kli_hash hash = {0};
    kli_hash_add_string(&hash, c->key);
    kli_hash_add_string(&hash, code_hash);
    kli_hash_add_string(&hash, t->device.name);
    kli_hash_add_number(&hash, t->options->replay.flush_l2);
    EACH (a, c->arguments) {
        kli_hash_add_number(&hash, a->size);
        /* Integers may set the amount of work. Reals seldom do, and structs have padding. */
        if (a->bytes && a->size <= sizeof(int64_t) && !is_floating(a->element_type))
            kli_hash_add(&hash, a->bytes, a->size);
    }
    if (c->variants)
        kli_hash_add_number(&hash, kli_config_hash(c->model, c->config).low);
    if (c->baked || c->policy_code)
        kli_hash_add_number(&hash, c->baked + 3 * c->policy_code);
    kli_hash_add(&hash, &c->policy.block_size, sizeof(kl_dim3));
    if (c->policy.shape)
        kli_hash_add(&hash, c->policy.shape, offsetof(kl_shape, cooperative));
    return FORMAT("%012" PRIx64, hash.low >> 16);
}

kl_status measurements_open(tuner *t) {
    const capture *c = t->capture;
    measurements *known = &t->measurements;
    shard own = t->options->shard;
    char code_hash[KLI_HASH_TEXT_SIZE];
    char size[KLI_SIZE_TEXT];
    kli_hash_print(kli_sources_code_hash(c->code->sources, false), code_hash);
    kli_print_size(size, c->problem);
    known->setup = setup_of(t, code_hash);
    known->prefix =
        FORMAT("%s_%s.%s.", (const char *)must(kli_file_stem(&heap, c->key)), size, known->setup);
    known->last_seen = NEW(double, own.count);
    t->synced_at = kli_seconds();
    for (size_t index = 0; index < own.count; index++)
        known->last_seen[index] = t->synced_at;
    read_peers(t, true);
    known->resumed = known->all.count;

    bool is_exact;
    json_t *start = must(json_pack("{ss ss s[II] ss}", "setup", known->setup, "source_hash",
                                   code_hash, "shard", (json_int_t)own.index, (json_int_t)own.count,
                                   "strategy", search_strategy(t->search)));
    json_put(start, "key", kli_json_text(c->key));
    json_put(start, "problem_size", kli_json_axes(c->problem));
    json_put(start, "environment", kli_json_environment(&t->device));
    json_put(start, "tunable_parameters", tunable_names(c->model));
    json_put(start, "default", point_json(c->model, &t->default_point));
    json_put(start, "space_size", json_measured(search_size(t->search, &is_exact)));
    return journal_create(&known->journal, path_in(t->options->journals, known->prefix), start);
}

void measurements_close(tuner *t) {
    if (t->measurements.journal.path)
        journal_add(&t->measurements.journal, "end",
                    json_pack("{so}", "elapsed", json_measured(kli_seconds() - t->start)));
    journal_close(&t->measurements.journal);
}
