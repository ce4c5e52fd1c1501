#include "flags.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "template.h"

enum {
    VERSION = 256,
    FIRST_LONG = 257,
    LARGEST_NUMBER = 1000000000
};

void wrong_call(void) {
    fputs("Try 'kltune --help'.\n", stderr);
    exit(2);
}

static size_t read_number(const flag *f, const char *text) {
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    unsigned least = f->kind == FLAG_COUNT;
    if (!kli_is_digit(*text) || *end || number < least || number > LARGEST_NUMBER)
        WRONG_CALL("--%s takes a whole number from %u to %d, not '%s'", f->name, least,
                   LARGEST_NUMBER, text);
    return number;
}

static double read_real(const flag *f, const char *text) {
    bool is_duration = f->kind == FLAG_DURATION;
    double total = 0;
    char *end = (char *)text;
    for (int parts = 1; kli_is_digit(*end) || *end == '.'; parts++, end++) {
        total = 60 * total + kli_read_real(end, &end);
        if (!*end && isfinite(total) && (total > 0 || !is_duration))
            return total;
        if (!is_duration || *end != ':' || parts == 3)
            break;
    }
    WRONG_CALL("--%s takes %s, not '%s'", f->name,
               is_duration ? "a time such as 90, 1:30 or 2:00:00"
                           : "a number such as 0.001 or 1e-6",
               text);
}

static void take(const flag *f, const char *value) {
    if (f->kind == FLAG_CHOICE && (strchr(value, ' ') || !kli_is_one_of(value, f->words)))
        WRONG_CALL("--%s takes one of %s; not '%s'", f->name, replaced(f->words, " ", ", "), value);
    if (f->kind == FLAG_SWITCH)
        *(bool *)f->target = true;
    else if (f->kind == FLAG_TEXTS)
        PUSH(*(kli_strings *)f->target, value);
    else if (f->kind == FLAG_COUNT || f->kind == FLAG_NUMBER)
        *(size_t *)f->target = read_number(f, value);
    else if (f->kind == FLAG_REAL || f->kind == FLAG_DURATION)
        *(double *)f->target = read_real(f, value);
    else
        *(const char **)f->target = f->kind == FLAG_WORD ? f->words : value;
}

kli_strings read_flags(int argc, char **argv, const flag *flags, const char *usage) {
    LIST(struct option) options = {0};
    kli_text letters = TEXT;
    kli_text_add(&letters, ":h");
    for (const flag *f = flags; f->name; f++) {
        bool has_value = f->kind != FLAG_SWITCH && f->kind != FLAG_WORD;
        PUSH(options, (struct option){f->name, has_value, NULL,
                                      f->letter ? f->letter : FIRST_LONG + (int)options.count});
        if (f->letter)
            kli_text_format(&letters, "%c%s", f->letter, has_value ? ":" : "");
    }
    PUSH(options, (struct option){"help", no_argument, NULL, 'h'});
    PUSH(options, (struct option){"version", no_argument, NULL, VERSION});
    opterr = 0;
    for (int got;
         (got = getopt_long(argc, argv, string_of(&letters), options.items, NULL)) != -1;) {
        if (got == '?' || got == ':')
            WRONG_CALL(got == '?' ? "unknown option '%s'" : "'%s' needs a value", argv[optind - 1]);
        if (got == 'h' || got == VERSION) {
            fputs(got == 'h' ? fill_template(usage, NULL) : "kltune " KLGEN_VERSION "\n", stdout);
            exit(0);
        }
        size_t index = 0;
        while (options.items[index].val != got)
            index++;
        take(&flags[index], optarg);
    }
    kli_strings rest = {0};
    for (int i = optind; i < argc; i++)
        PUSH(rest, argv[i]);
    return rest;
}
