#include "diagnostics.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WIDEST_LINE = 200
};

place place_at_offset(const char *file, const char *text, size_t offset) {
    place at = {file, text, 1, offset + 1};
    for (const char *c = text; (c = memchr(c, '\n', offset - (size_t)(c - text))); c++) {
        at.line++;
        at.column = offset - (size_t)(c - text);
    }
    return at;
}

/* Goes on from the line before, since a spec's values ask in turn. */
const char *line_start(const char *text, size_t line) {
    static struct {
        const char *text, *start;
        size_t line;
    } last;
    if (last.text != text || last.line > line)
        last = (__typeof__(last)){text, text, 1};
    for (const char *end; last.line < line && (end = strchr(last.start, '\n')); last.line++)
        last.start = end + 1;
    return last.start;
}

static void show_line(kli_text *out, place at) {
    const char *line = line_start(at.text, at.line);
    size_t length = strcspn(line, "\n");
    if (!length || length > WIDEST_LINE)
        return;
    kli_text_format(out, "%5zu | %.*s\n      | ", at.line, (int)length, line);
    for (size_t i = 0; i + 1 < at.column && i < length; i++)
        if (((unsigned char)line[i] & 0xC0) != 0x80)
            kli_text_add(out, line[i] == '\t' ? "\t" : " ");
    kli_text_add(out, "^\n");
}

static struct {
    bool is_on;
    jmp_buf way_out;
    const char *error;
} attempted;

const char *attempt(void (*step)(void *), void *argument) {
    attempted.is_on = true;
    attempted.error = NULL;
    if (!setjmp(attempted.way_out))
        step(argument);
    attempted.is_on = false;
    return attempted.error;
}

void report(place at, const char *kind, const char *format, ...) {
    char *message;
    va_list values;
    va_start(values, format);
    int length = vasprintf(&message, format, values);
    va_end(values);
    if (length < 0)
        out_of_memory();
    if (attempted.is_on && (attempted.error || kli_equal(kind, "error"))) {
        attempted.error = attempted.error ? attempted.error
                          : at.line       ? FORMAT("%s:%zu: %s", at.file, at.line, message)
                                          : FORMAT("%s", message);
        free(message);
        return;
    }
    kli_text out = TEXT;
    kli_text_add(&out, at.file ? at.file : program_name);
    if (at.line)
        kli_text_format(&out, ":%zu:%zu", at.line, at.column ? at.column : 1);
    kli_text_format(&out, ": %s: %s\n", kind, message);
    free(message);
    if (at.text && at.line)
        show_line(&out, at);

    static table given;
    void **seen = table_at(&given, string_of(&out), out.length);
    if (!*seen)
        fputs(out.bytes, stderr);
    *seen = out.bytes;
}

/* exit() would run the destructors of NVRTC, which another thread may still be loading. */
void fail(void) {
    if (attempted.is_on && attempted.error)
        longjmp(attempted.way_out, 1);
    fflush(stdout);
    _exit(1);
}

void require(place at, kl_status status) {
    if (status != KL_OK)
        FATAL(at, "%s", kl_last_error());
}

typedef struct origin {
    const char *text;
    place at;
    bool verbatim;
} origin;

static LIST(origin) origins;

const char *located(const char *text, place at, bool verbatim) {
    text = copy_of(text, strlen(text));
    PUSH(origins, (origin){text, at, verbatim});
    return text;
}

place place_of(kli_blame blame, place otherwise) {
    for (size_t i = origins.count; i-- > 0;) {
        origin known = origins.items[i];
        if (known.text == blame.text) {
            known.at.column += known.verbatim ? blame.offset : 0;
            return known.at;
        }
    }
    return otherwise;
}
