#include "flags.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    FIRST_LONG = 256,
    LARGEST_NUMBER = 1000000000
};

void wrong_call(void) {
    fprintf(stderr, "Try '%s --help'.\n", program_name);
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
    if (f->kind == FLAG_CALL)
        f->take(value);
    else if (f->kind == FLAG_SWITCH)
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

/* What getopt returns for it. */
static int code_of(flags all, size_t index) {
    return all.items[index]->letter ? all.items[index]->letter : FIRST_LONG + (int)index;
}

kli_strings read_flags(const command *c, page help, int argc, char **argv) {
    flags all = flags_of(c);
    LIST(struct option) options = {0};
    kli_text letters = TEXT;
    kli_text_add(&letters, ":");
    for (size_t i = 0; i < all.count; i++) {
        const flag *f = all.items[i];
        if (f->name)
            PUSH(options, (struct option){f->name, f->value != NULL, NULL, code_of(all, i)});
        if (f->letter)
            kli_text_format(&letters, "%c%s", f->letter, f->value ? ":" : "");
    }
    opterr = 0;
    for (int got;
         (got = getopt_long(argc, argv, string_of(&letters), options.items, NULL)) != -1;) {
        if (got == '?' || got == ':')
            WRONG_CALL(got == '?' ? "unknown option '%s'" : "'%s' needs a value", argv[optind - 1]);
        size_t index = 0;
        while (code_of(all, index) != got)
            index++;
        const flag *f = all.items[index];
        if (f == &help_flag || f == &version_flag) {
            fputs(f == &help_flag ? help_text(help)
                                  : FORMAT("%s " KLGEN_VERSION "\n", program_name),
                  stdout);
            exit(0);
        }
        if (!takes_flag(c, f))
            WRONG_CALL("'%s' does not take --%s", c->name, f->name);
        take(f, optarg);
    }
    kli_strings rest = {0};
    for (int i = optind; i < argc; i++)
        PUSH(rest, argv[i]);
    return rest;
}
