/* Probes records that were never probed, and writes them anew. */
#include "tuner/tuner.h"

typedef struct renewal {
    json_t *record; /* as it was read */
    const finding *finding;
} renewal;

typedef struct renewals {
    const tuner *tuner;
    LIST(renewal) all;
} renewals;

void stamp_record(const capture *c, const finding *f, json_t *record) {
    const char *own = kli_string_at(record, "requires");
    if (f->condition)
        json_put(record, "requires",
                 json_string(own ? FORMAT("(%s) && %s", own, f->condition) : f->condition));
    if (c->source_hash)
        json_put(record, "source_hash", json_string(c->source_hash));
    if (c->fingerprint)
        json_put(record, "fingerprint", json_string(c->fingerprint));
    must(kli_json_set_hash(record, "policy_code", c->policy_code));
}

static void renew_line(const tuner *t, wisdom_line *line, const finding *f) {
    if (f->is_rejected) {
        wisdom_comment_out(line, FORMAT("rejected: %s", printable(f->failure)));
        return;
    }
    json_object_del(line->record, "verified");
    stamp_record(t->capture, f, line->record);
    wisdom_note_change(line);
}

static kl_status rewrite(wisdom_file *f, void *user) {
    const renewals *r = user;
    EACH (line, f->lines)
        EACH (each, r->all)
            if (line->record && json_equal(line->record, each->record))
                renew_line(r->tuner, line, each->finding);
    return KL_OK;
}

bool is_to_be_renewed(tuner *t, const wisdom_line *line, point *p) {
    const kli_record *facts = &line->facts;
    const char *own = t->capture->fingerprint;
    return own && point_of_line(t, line, p) && kli_equal(facts->location, t->device.location) &&
           (!facts->fingerprint || (facts->is_unverified && kli_equal(facts->fingerprint, own)));
}

static kl_status judge_lines(tuner *t, wisdom_file *f, renewals *r) {
    KLI_TRY(wisdom_open(f, t->wisdom_path));
    EACH (line, f->lines) {
        point p;
        renewal own = {.record = line->record};
        if (!is_to_be_renewed(t, line, &p))
            continue;
        KLI_TRY(judge(t, &p, IN_FULL, &own.finding));
        json_incref(own.record);
        PUSH(r->all, own);
    }
    return KL_OK;
}

kl_status renew_wisdom(tuner *t) {
    if (!t->options->renews || !t->capture->fingerprint || t->options->replay.no_verify)
        return KL_OK;
    wisdom_file f;
    renewals r = {.tuner = t};
    kl_status status = judge_lines(t, &f, &r);
    wisdom_close(&f);
    if (status == KL_OK && r.all.count)
        status = wisdom_update(t->wisdom_path, rewrite, &r);
    if (status == KL_OK && r.all.count)
        printf("%s: probed %s of other sizes or devices, and wrote them anew\n", t->capture->label,
               counted(r.all.count, "older record"));
    EACH (each, r.all)
        json_decref(each->record);
    return status;
}
