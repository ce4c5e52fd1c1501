#include "klgen/emit/compile_errors.h"

#include <stdlib.h>

enum {
    MOST_ERRORS = 10
};

static size_t count_before(const char *line, const char *end, const char *piece) {
    size_t count = 0;
    for (; (line = strstr(line, piece)) && line < end; line++)
        count++;
    return count;
}

/* nvcc shows a line with its macros expanded, so the caret tells the word and not the column. */
static size_t column_like(place at, const char *shown, size_t offset) {
    const char *own = line_start(at.text, at.line);
    own = copy_of(own, strcspn(own, "\n"));
    size_t length = 0;
    if (offset >= strcspn(shown, "\n"))
        return strlen(own) + 1;
    while (kli_is_name_part(shown[offset + length]))
        length++;
    const char *word = copy_of(shown + offset, length ? length : 1);
    size_t later = count_before(shown + offset + 1, shown + strcspn(shown, "\n"), word);
    for (const char *found = own; (found = strstr(found, word)); found++)
        if (count_before(found + 1, own + strlen(own), word) == later)
            return (size_t)(found - own) + 1;
    return strspn(own, " \t") + 1;
}

/* The compilers show the line and a caret under it, in the lines after the message. */
static size_t column_of(place at, const char *after_message) {
    const char *shown = NULL;
    for (const char *line = after_message; *line && *line != '\n';
         line += strcspn(line, "\n"), line += *line != '\0') {
        size_t indent = strspn(line, " \t");
        if (line[indent] == '^' && shown)
            return column_like(at, shown, indent);
        shown = line;
    }
    return 1;
}

/* Reads "name(12): error: message", or the preprocessor's "name:12:3: error: message". */
static bool read_error(const kernel *k, const char *line, const char *following,
                       compile_error *error) {
    const char *kind = strstr(line, ": error");
    kind = kind ? kind : strstr(line, ": catastrophic error");
    kind = kind ? kind : strstr(line, ": fatal error");
    const char *number = kind;
    while (number && number > line && strchr("0123456789:()", number[-1]) && *number != '(')
        number--;
    number += number ? strcspn(number, "(:") : 0;
    if (!number || number >= kind)
        return false;
    const char *name = copy_of(line, (size_t)(number - line));
    const char *colon = strstr(kind + 2, ": ");
    const file *f = outline_file(k->unit->outline, FORMAT(KLI_EMBEDDED "%s", name));
    place at = f ? place_in(f, 0) : (place){.file = name};
    char *rest;
    at.line = strtoul(number + 1, &rest, 10);
    at.column = *number == ':' ? strtoul(rest + 1, NULL, 10) : f ? column_of(at, following) : 1;
    *error = (compile_error){kli_is_one_of(name, KLI_PROGRAM_NAME " __nv_name_map") ? k->at : at,
                             colon ? colon + 2 : kind};
    return true;
}

typedef LIST(compile_error) compile_errors;

static compile_errors errors_of(const kernel *k, const compile_job *job) {
    compile_errors errors = {0};
    for (const char *at = job->log; *at && errors.count < MOST_ERRORS;) {
        const char *line = copy_of(at, strcspn(at, "\n"));
        at += strlen(line) + (at[strlen(line)] != '\0');
        compile_error error;
        if (read_error(k, line, at, &error))
            PUSH(errors, error);
    }
    return errors;
}

compile_error first_error(const kernel *k, const compile_job *job) {
    compile_errors errors = errors_of(k, job);
    if (errors.count && job->status == KL_ERROR_COMPILE)
        return errors.items[0];
    return (compile_error){errors.count ? errors.items[0].at : k->at, job->message};
}

void explain_compiler(const kernel *k) {
    if (k->why_nvcc)
        report(k->why_nvcc_at, "note", "nvcc compiles '%s', since %s", k->spec.function,
               k->why_nvcc);
}

void report_compile_errors(const kernel *k, const compile_job *job) {
    compile_errors errors = errors_of(k, job);
    bool repeats_reason = false;
    EACH (error, errors) {
        report(error->at, "error", "%s", error->message);
        repeats_reason |= k->why_nvcc && strstr(k->why_nvcc, error->message);
    }
    if (errors.count && job->status == KL_ERROR_NO_COMPILER)
        report(k->at, "note", "%s", job->message);
    else if (errors.count)
        report(k->at, "note", "while compiling '%s' for sm_%s", k->name, job->architecture);
    else
        report(k->at, "error", "'%s': %s", k->name, job->message);
    if (!repeats_reason)
        explain_compiler(k);
    if (k->reach->launches_kernels)
        report(k->at, "note", "'%s' launches other kernels; dynamic parallelism is not supported",
               k->name);
    else if (strstr(job->log, "Unresolved extern"))
        report(k->at, "note",
               "device code from another file must be included: kernels are not linked");
}
