/* Reads journals, and sorts them into tunings. */
#include <stdlib.h>

#include "diagnostics.h"
#include "report/tuning.h"
#include "store/journal.h"
#include "wisdom/records.h"

typedef struct loader {
    tunings all;
    table tunings_by_name, reasons;
    tuning_run *run; /* of the journal being read; NULL if its start is of no use */
} loader;

static double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static bool index_value(parameter *p, json_t *json, value_index *index) {
    kli_value value;
    kli_hash hash = {0};
    if (!kli_read_value(json, &value))
        return false;
    int64_t integer;
    kli_value_hash(kli_as_integer(value, &integer) ? kli_int(integer) : value, &hash);
    *index = (value_index)(uintptr_t)table_find(&p->indices, (const char *)&hash, sizeof hash);
    if (!*index) {
        *index = (value_index)json_array_size(p->values);
        must(kli_json_append(p->values, json_incref(json)));
        *table_at(&p->indices, memcpy(NEW(kli_hash, 1), &hash, sizeof hash), sizeof hash) =
            (void *)(uintptr_t)*index;
    }
    return true;
}

/* NULL unless it has a value for each parameter. */
static value_index *read_config(const tuning_run *run, const json_t *values) {
    if (!json_is_array(values) || json_array_size(values) != run->parameters.count)
        return NULL;
    value_index *config = NEW(value_index, run->parameters.count + 1);
    for (size_t i = 0; i < run->parameters.count; i++)
        if (!index_value(run->parameters.items[i], json_array_get(values, i), &config[i]))
            return NULL;
    return config;
}

static const char *shared_text(table *texts, const char *text) {
    const char *known = table_get(texts, text);
    if (!known) {
        known = copy_of(text, strlen(text));
        *table_at(texts, known, strlen(known)) = (void *)known;
    }
    return known;
}

static bool read_reading(loader *l, const json_t *fields, const char *status, reading *r) {
    const char *reason = kli_string_at(fields, "reason");
    *r = (reading){.config = read_config(l->run, json_object_get(fields, "config")),
                   .compile_time = number_at(fields, "compile_time"),
                   .elapsed = number_at(fields, "elapsed")};
    while (status && r->verdict < VERDICT_COUNT && !kli_equal(verdict_names[r->verdict], status))
        r->verdict++;
    if (r->verdict == MEASURED) {
        r->time = number_at(fields, "time");
        r->noise = number_at(fields, "noise");
    } else {
        r->reason = shared_text(&l->reasons, reason ? reason : "");
    }
    return r->config && status && r->verdict < VERDICT_COUNT && (r->reason || r->time > 0);
}

static tuning *tuning_named(loader *l, const char *key, const char *setup,
                            const int64_t problem[3]) {
    char size[KLI_SIZE_TEXT];
    kli_print_size(size, problem);
    const char *name = FORMAT("%s %s %s", size, setup, key);
    void **slot = table_at(&l->tunings_by_name, name, strlen(name));
    if (!*slot) {
        tuning *t = *slot = NEW(tuning, 1);
        *t = (tuning){.key = key, .setup = setup, .size = FORMAT("%s", size)};
        memcpy(t->problem, problem, sizeof t->problem);
        PUSH(l->all, t);
    }
    return *slot;
}

static parameter *parameter_named(tuning *t, const char *name) {
    void **slot = table_at(&t->parameters_by_name, name, strlen(name));
    if (!*slot) {
        parameter *p = *slot = NEW(parameter, 1);
        *p = (parameter){.name = name, .values = must(json_pack("[n]")), .column = SIZE_MAX};
    }
    return *slot;
}

static time_t date_of(const json_t *start) {
    const char *text = kli_string_at(json_object_get(start, "environment"), "date");
    struct tm parts = {0};
    return text && strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) ? timegm(&parts) : 0;
}

static tuning_run *start_run(loader *l, json_t *start) {
    const char *key = kli_string_at(start, "key"), *setup = kli_string_at(start, "setup");
    const json_t *names = json_object_get(start, "tunable_parameters");
    const json_t *shard = json_object_get(start, "shard");
    int64_t problem[3];
    bool has_names = json_is_array(names) && json_array_size(names) <= KLI_MAX_TUNABLES;
    for (size_t i = 0; i < json_array_size(names); i++)
        has_names &= json_is_string(json_array_get(names, i));
    if (!key || !setup || !has_names ||
        kli_read_problem(json_object_get(start, "problem_size"), problem) != KL_OK)
        return NULL;
    tuning *t = tuning_named(l, key, setup, problem);
    tuning_run *run = NEW(tuning_run, 1);
    *run = (tuning_run){.start = json_incref(start),
                        .date = date_of(start),
                        .shard_index = (size_t)json_integer_value(json_array_get(shard, 0)),
                        .shard_count = (size_t)json_integer_value(json_array_get(shard, 1))};
    for (size_t i = 0; i < json_array_size(names); i++)
        PUSH(run->parameters, parameter_named(t, json_string_value(json_array_get(names, i))));
    run->default_config = read_config(run, json_object_get(start, "default"));
    PUSH(t->runs, run);
    return run;
}

/* Events that a later kltune may add are passed over. */
static bool take_result(loader *l, const char *event, json_t *fields) {
    tuning_run *run = l->run;
    reading r;
    if (kli_equal(event, "winner")) {
        if (!read_reading(l, fields, verdict_names[MEASURED], &r))
            return false;
        run->winner = r;
        run->verdict_on_winner = json_incref(fields);
        run->default_time = number_at(fields, "default_time");
    } else if (kli_equal(event, "measured") || kli_equal(event, "final")) {
        if (!read_reading(l, fields, kli_string_at(fields, "status"), &r))
            return false;
        readings *list = kli_equal(event, "final") ? &run->finals : &run->measured;
        PUSH(*list, r);
    }
    run->has_ended |= kli_equal(event, "end");
    if (number_at(fields, "elapsed") > run->duration)
        run->duration = number_at(fields, "elapsed");
    return true;
}

static void take_event(const journal_reader *reader, const char *event, json_t *fields,
                       void *user) {
    loader *l = user;
    place at = {.file = reader->path, .line = reader->line};
    /* Journals that were joined have several starts. */
    if (kli_equal(event, "start")) {
        if ((l->run = start_run(l, fields)))
            l->run->changed = reader->changed;
        else
            report(at, "warning",
                   "this 'start' line lacks key, setup, problem_size or tunable_parameters, so its "
                   "run is skipped");
    } else if (l->run && !take_result(l, event, fields)) {
        report(at, "warning", "a line without a valid config, status and time is skipped");
    }
}

static int by_kernel_and_size(const void *left, const void *right) {
    const tuning *a = *(const tuning *const *)left, *b = *(const tuning *const *)right;
    int order = strcmp(a->key, b->key);
    for (size_t axis = 0; !order && axis < 3; axis++)
        order = (a->problem[axis] > b->problem[axis]) - (a->problem[axis] < b->problem[axis]);
    order = order ? order : a->is_automatic - b->is_automatic;
    time_t first = LAST(a->runs)->date, second = LAST(b->runs)->date;
    order = order ? order : (first < second) - (first > second);
    return order ? order : strcmp(a->setup, b->setup);
}

tunings read_tunings(const kli_strings *journals) {
    loader l = {0};
    EACH (path, *journals) {
        journal_reader reader = {.path = *path};
        l.run = NULL;
        journal_read(&reader, take_event, &l);
        if (!reader.start && !reader.is_unusable)
            report((place){.file = *path}, "warning",
                   "this journal has no complete line, so it is skipped");
        json_decref(reader.start);
    }
    EACH (t, l.all)
        combine_runs(*t);
    if (l.all.items)
        qsort((void *)l.all.items, l.all.count, sizeof(tuning *), by_kernel_and_size);
    return l.all;
}
