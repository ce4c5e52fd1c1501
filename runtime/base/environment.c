#include "base/environment.h"

#include <stdlib.h>
#include <strings.h>

#include "base/text.h"

#define OURS(name) "KERNEL_LAUNCHER_" name
#define ON "1 true yes on"
#define OFF "0 false no off"

typedef enum type {
    TEXT,
    SWITCH,
    SWITCH_OR_FOLDER,
    PATTERNS, /* on is *, and the patterns under all of its names count */
    SIZE,
    COUNT,
    CHOICE
} type;

static const struct variable {
    const char *names[5];
    type type;
    const char *unset;      /* the value if there is none */
    const char *expected;   /* what to say of one that is not of the type */
    const char *choices[4]; /* the spellings of each */
    const char *bad;        /* what to use then, unless that is `unset` */
} variables[] = {
    [KLI_WISDOM] = {{OURS("WISDOM")}, .type = TEXT},
    [KLI_INCLUDE] = {{OURS("INCLUDE")}, .type = TEXT},
    [KLI_CACHE] = {{OURS("CACHE")}, SWITCH_OR_FOLDER, .unset = "on"},
    [KLI_CACHE_LIMIT] = {{OURS("CACHE_LIMIT")},
                         SIZE,
                         "1G",
                         .expected = "a size like 500M; using 1G"},
    [KLI_GPU_NAME] = {{OURS("GPU_NAME")}, .type = TEXT},
    [KLI_PINS] = {{OURS("CONFIG")}, .type = TEXT},
    [KLI_STRICT] = {{OURS("STRICT")}, SWITCH, "off", "on or off; using on", .bad = "on"},
    [KLI_BACKGROUND] = {{OURS("BACKGROUND")}, SWITCH, "on", .expected = "on or off; using on"},
    [KLI_LOCATION] = {{OURS("LOCATION")},
                      CHOICE,
                      "device",
                      "device, host or auto; using device",
                      .choices = {"", "device", "host", "auto"}},
    [KLI_HOST_BUILD] = {{OURS("HOST_BUILD")},
                        CHOICE,
                        "fast",
                        "fast, debug or address; using fast",
                        .choices = {"fast", "debug", "address"}},
    [KLI_CAPTURE] = {{OURS("CAPTURE"), OURS("TUNE")}, .type = PATTERNS},
    [KLI_CAPTURE_FORCE] = {{OURS("CAPTURE_FORCE"), OURS("FORCE_CAPTURE"), OURS("TUNE_FORCE"),
                            OURS("FORCE_TUNE")},
                           .type = PATTERNS},
    [KLI_CAPTURE_DIR] = {{OURS("CAPTURE_DIR"), OURS("DIR")}, TEXT, .unset = "."},
    [KLI_CAPTURE_SKIP] = {{OURS("CAPTURE_SKIP"), OURS("SKIP")},
                          COUNT,
                          "0",
                          "a count, so nothing is captured",
                          .bad = "18446744073709551615"},
    [KLI_PROFILE] = {{OURS("PROFILE")}, SWITCH_OR_FOLDER, .unset = "off"},
    [KLI_PROFILE_SECONDS] = {{OURS("PROFILE_SECONDS")},
                             COUNT,
                             "0",
                             .expected = "a count; profiling the whole run"},
    [KLI_CAPTURE_MARKS] = {{OURS("CAPTURE_MARKS")}, .type = TEXT},
    [KLI_LOG] = {{OURS("LOG")},
                 CHOICE,
                 "info",
                 "debug, info, warn or off; using info",
                 .choices = {"debug", "info " ON, "warn warning", OFF}},
    [KLI_PATH] = {{"PATH"}, TEXT, .unset = "/usr/bin:/bin"},
    [KLI_TMPDIR] = {{"TMPDIR"}, TEXT, .unset = "/tmp"},
    [KLI_TERM] = {{"TERM"}, TEXT, .unset = ""},
};

/* Out of memory, a value with its spaces is better than none. */
static const char *tidy(kli_arena *arena, const char *value) {
    const char *trimmed = value ? kli_trimmed(arena, value, strlen(value)) : NULL;
    value = trimmed ? trimmed : value;
    return value && *value ? value : NULL;
}

_Thread_local const char *const *kli_own_environment;

const char *kli_environment_text(kli_arena *arena, const char *name) {
    for (const char *const *own = kli_own_environment; own && *own; own++)
        if (kli_starts_with(*own, name) && (*own)[strlen(name)] == '=')
            return tidy(arena, *own + strlen(name) + 1);
    return kli_own_environment ? NULL : tidy(arena, getenv(name));
}

/* In any letter case, and any locale. */
static bool is_among(const char *text, const char *words) {
    char lower[16] = "";
    for (size_t i = 0; text[i] && i + 1 < sizeof lower; i++)
        lower[i] = (char)(text[i] >= 'A' && text[i] <= 'Z' ? text[i] | 0x20 : text[i]);
    return words && !strchr(lower, ' ') && kli_is_one_of(lower, words);
}

static bool read_size(const char *text, uint64_t *size) {
    static const char prefixes[] = "kmgt";
    char *unit;
    double bytes = kli_read_real(text, &unit);
    const char *rest = kli_skip_space(unit);
    const char *prefix = *rest ? strchr(prefixes, *rest | 0x20) : NULL;
    if (prefix) {
        bytes *= (double)(UINT64_C(1024) << (10 * (prefix - prefixes)));
        rest += (rest[1] | 0x20) == 'i' ? 2 : 1;
    }
    bool is_size = bytes >= 1 && bytes < 0x1p63 && (!*rest || strcasecmp(rest, "b") == 0);
    *size = is_size ? (uint64_t)bytes : 0;
    return is_size;
}

/* False if the text is not of the variable's type. */
static bool read_as(const struct variable *v, const char *text, kli_reading *reading) {
    *reading = (kli_reading){.text = text, .is_on = text != NULL};
    if (!text || v->type == TEXT)
        return true;
    if (v->type == SIZE)
        return read_size(text, &reading->number);
    if (v->type == COUNT) {
        reading->number = strtoull(text, NULL, 10);
        return !text[strspn(text, "0123456789")] || is_among(text, OFF);
    }
    if (v->type == CHOICE) {
        while (reading->number < KLI_COUNT(v->choices) &&
               !is_among(text, v->choices[reading->number]))
            reading->number++;
        return reading->number < KLI_COUNT(v->choices);
    }
    if (!is_among(text, ON " " OFF))
        return v->type != SWITCH;
    reading->is_on = is_among(text, ON);
    reading->text = reading->is_on && v->type == PATTERNS ? "*" : NULL;
    return true;
}

static kli_reading parse(kli_arena *arena, const struct variable *v, const char *name,
                         const char *text) {
    kli_reading reading;
    if (!read_as(v, text ? text : v->unset, &reading)) {
        read_as(v, v->bad ? v->bad : v->unset, &reading);
        reading.warning = kli_format(arena, "%s=%s is not %s", name, text, v->expected);
    }
    return reading;
}

kli_reading kli_variable_parse(kli_arena *arena, kli_variable variable, const char *value) {
    return parse(arena, &variables[variable], variables[variable].names[0], tidy(arena, value));
}

kli_reading kli_variable_read(kli_arena *arena, kli_variable variable) {
    const struct variable *v = &variables[variable];
    const char *patterns = NULL;
    for (const char *const *name = v->names; *name; name++) {
        const char *text = kli_environment_text(arena, *name);
        if (text && v->type != PATTERNS)
            return parse(arena, v, *name, text);
        if (text && (text = parse(arena, v, *name, text).text))
            patterns = patterns ? kli_format(arena, "%s,%s", patterns, text) : text;
    }
    return parse(arena, v, v->names[0], patterns);
}

const char *const *kli_variable_names(kli_variable variable) {
    return variables[variable].names;
}
