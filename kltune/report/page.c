/* The HTML page. Its data is a list for each column, which is small and loads quickly. */
#include <stdlib.h>

#include "report/tuning.h"
#include "template.h"

/* Values go as text, since JavaScript rounds large integers. */
static json_t *value_text(json_t *value) {
    if (json_is_string(value) || json_is_null(value))
        return json_incref(value);
    char *line = json_line(value);
    json_t *text = json_string(line);
    free(line);
    return text;
}

static json_t *parameter_json(const tuning *t, const parameter *p) {
    json_t *values = json_array(), *rows = json_array();
    for (size_t i = 0; i < json_array_size(p->values); i++)
        values = kli_json_append(values, value_text(json_array_get(p->values, i)));
    EACH (r, t->rows)
        rows = kli_json_append(rows, json_integer((*r)->reading.config[p->column]));
    return json_pack("{ss so so}", "name", p->name, "values", values, "rows", rows);
}

static void add_numbers(const tuning *t, json_t *json, const char *key, size_t offset) {
    json_t *list = json_array();
    EACH (r, t->rows)
        list = kli_json_append(list, json_real(*(const double *)((const char *)*r + offset)));
    json_put(json, key, list);
}

/* Each distinct status and reason is there once, and a row has its index. */
static void add_outcomes(const tuning *t, json_t *json) {
    json_t *outcomes = must(json_array()), *rows = json_array();
    table places[VERDICT_COUNT] = {0};
    EACH (r, t->rows) {
        const reading *m = &(*r)->reading;
        void **slot = table_at(&places[m->verdict], (const char *)&m->reason, sizeof m->reason);
        if (!*slot) {
            json_t *pair = json_pack("[ss?]", verdict_names[m->verdict], m->reason);
            *slot = (void *)(uintptr_t)json_array_size(must(kli_json_append(outcomes, pair)));
        }
        rows = kli_json_append(rows, json_integer((json_int_t)(uintptr_t)*slot - 1));
    }
    json_put(json, "outcomes", outcomes);
    json_put(json, "outcome", rows);
}

/* -1 for none. */
static json_t *place_of_row(const tuning *t, const row *wanted) {
    EACH (r, t->rows)
        if (*r == wanted)
            return json_integer(r - t->rows.items);
    return json_integer(-1);
}

static json_t *tuning_json(const tuning *t) {
    json_t *json = tuning_summary(t), *parameters = json_array();
    EACH (p, t->parameters)
        parameters = kli_json_append(parameters, parameter_json(t, *p));
    json_put(json, "parameters", parameters);
    json_put(json, "size", json_string(t->size));
    json_put(json, "best_row", place_of_row(t, t->best));
    json_put(json, "default_row", place_of_row(t, t->default_row));
    add_numbers(t, json, "time", offsetof(row, reading.time));
    add_numbers(t, json, "noise", offsetof(row, reading.noise));
    add_numbers(t, json, "compile_time", offsetof(row, reading.compile_time));
    add_numbers(t, json, "measured_at", offsetof(row, reading.elapsed));
    add_numbers(t, json, "final_time", offsetof(row, final_time));
    add_outcomes(t, json);
    return json;
}

void write_page(const tunings *all, FILE *out) {
    kli_strings parts = {0};
    EACH (t, *all) {
        json_t *json = tuning_json(*t);
        char *text = must(json_dumps(json, JSON_COMPACT | JSON_REAL_PRECISION(6)));
        /* Nothing but < can end the script element that holds the data. */
        PUSH(parts, replaced(text, "<", "\\u003c"));
        free(text);
        json_decref(json);
    }
    fputs(FILL("report.html", {"style", fill_template("report.css", NULL)},
               {"tunings", joined(&parts, ",\n")},
               {"charts", fill_template("report.charts.js", NULL)},
               {"script", fill_template("report.js", NULL)}),
          out);
}
