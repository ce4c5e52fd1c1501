/* A row for each configuration. That of one tuning is a space for kltune simulate. */
#include "report/tuning.h"

#define OWN_COLUMNS                                                                                \
    "time_ms compile_ms status noise final_ms elapsed_s key problem_size device_name location "    \
    "setup reason"

/* A spreadsheet runs a field that begins like a formula, even in quotes, unless ' leads it. */
static void print_text(const char *text, FILE *out) {
    bool is_formula = *kli_skip_space(text) && strchr("=+-@", *kli_skip_space(text));
    bool is_quoted = is_formula || strpbrk(text, "\",; \t\r\n");
    fputs(is_formula ? "\"'" : is_quoted ? "\"" : "", out);
    for (const char *quote; (quote = strchr(text, '"')); text = quote + 1)
        fprintf(out, "%.*s\"\"", (int)(quote - text), text);
    fputs(text, out);
    fputs(is_quoted ? "\"" : "", out);
}

static void print_value(const json_t *json, FILE *out) {
    char number[KLI_NUMBER_SIZE];
    if (json_is_string(json)) {
        print_text(json_string_value(json), out);
    } else if (json_is_real(json)) {
        kli_print_real(number, json_real_value(json), false);
        fputs(number, out);
    } else if (json_is_integer(json)) {
        fprintf(out, "%" JSON_INTEGER_FORMAT, json_integer_value(json));
    } else if (json_is_boolean(json)) {
        fputs(json_is_true(json) ? "true" : "false", out);
    }
    fputc(',', out);
}

static void print_number(double number, bool is_known, FILE *out) {
    if (is_known)
        fprintf(out, "%.9g", number);
    fputc(',', out);
}

static void print_measurement(const tuning *t, const row *r, FILE *out) {
    const reading *m = &r->reading;
    print_number(m->time, m->verdict == MEASURED, out);
    fprintf(out, "%.9g,%s,", m->compile_time, verdict_names[m->verdict]);
    print_number(m->noise, m->verdict == MEASURED, out);
    print_number(r->final_time, r->final_time > 0, out);
    print_number(m->elapsed, true, out);
    const char *texts[] = {t->key,         t->size,
                           t->device_name, t->on_host ? "host" : "device",
                           t->setup,       m->reason ? m->reason : ""};
    for (size_t i = 0; i < KLI_COUNT(texts); i++) {
        print_text(texts[i], out);
        fputc(i + 1 < KLI_COUNT(texts) ? ',' : '\n', out);
    }
}

static void print_rows(const tuning *t, const kli_strings *names, FILE *out) {
    const parameter **own = NEW(const parameter *, names->count + 1);
    for (size_t i = 0; i < names->count; i++)
        own[i] = table_get(&t->parameters_by_name, names->items[i]);
    EACH (r, t->rows) {
        for (size_t i = 0; i < names->count; i++)
            print_value(own[i] ? value_at(t, *r, own[i]->column) : NULL, out);
        print_measurement(t, *r, out);
    }
}

void write_csv(const tunings *all, FILE *out) {
    kli_strings names = {0};
    EACH (t, *all)
        EACH (p, (*t)->parameters)
            if (!kli_strings_have(&names, (*p)->name))
                PUSH(names, (*p)->name);
    EACH (name, names) {
        print_text(kli_is_one_of(*name, OWN_COLUMNS) ? FORMAT("tune.%s", *name) : *name, out);
        fputc(',', out);
    }
    fprintf(out, "%s\n", replaced(OWN_COLUMNS, " ", ","));
    EACH (t, *all)
        print_rows(*t, &names, out);
}
