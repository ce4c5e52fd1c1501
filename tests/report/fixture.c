#include "fixture.h"

const char *kltune(int status, const char *arguments) {
    outcome result = shell(text_of("\"$KLTUNE\" %s", arguments));
    cr_assert_eq(result.status, status, "kltune %s gave %d:\n%s", arguments, result.status,
                 result.output);
    return result.output;
}

const char *quoted(const char *text) {
    char *copy = (char *)text_of("%s", text);
    for (char *c = copy; (c = strchr(c, '`'));)
        *c = '"';
    return copy;
}

void write_journal(const char *name, const char *text) {
    write_file(text_of("kltune-journals/%s.journal", name), quoted(text));
}

const char *lines_of(const char *const *lines) {
    const char *text = "";
    while (*lines)
        text = text_of("%s%s", text, *lines++);
    return text;
}

const char *whole_run(void) {
    return LINES(START, RAN("64, 1", 4, 1), RAN("128, 1", 2, 2), RAN("1024, 2", 1.5, 3),
                 FAILED("256, 2", "compile", "log:\\nfill.cu(3): error: no room", 4),
                 RAN("32, 2", 10, 5), FINAL("1024, 2", 2.5, 0.02), FINAL("128, 1", 2, 0.03),
                 FINAL("64, 1", 5, 0.04), WINNER("128, 1", 2, 0.03, 5), END(6));
}
