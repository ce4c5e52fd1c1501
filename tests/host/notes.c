#include "notes.h"

#include <math.h>
#include <stdlib.h>

enum {
    NOTES = NOTE_THREADS * NOTES_PER_THREAD
};

Note *take_notes(note_launcher launch, kl_location location) {
    const kl_policy *policy = POLICY(.location = location);
    Note *notes = calloc(NOTES, sizeof *notes);
    void *written;
    void *scratch;
    OK(kl_malloc_with(policy, &written, NOTES * sizeof *notes));
    OK(kl_malloc_with(policy, &scratch, NOTE_THREADS * sizeof(int)));
    OK(kl_memcpy_with(policy, written, notes, NOTES * sizeof *notes));
    OK(kl_memcpy_with(policy, scratch, notes, NOTE_THREADS * sizeof(int)));
    OK(launch(policy, written, scratch));
    OK(kl_memcpy_with(policy, notes, written, NOTES * sizeof *notes));
    OK(kl_free_with(policy, written));
    OK(kl_free_with(policy, scratch));
    cr_assert(notes && notes[0].line, "the kernel wrote nothing");
    return notes;
}

static double real_of(long long bits) {
    double real;
    memcpy(&real, &bits, sizeof real);
    return real;
}

static bool is_near(const Note *note, long long other) {
    return note->value == other ||
           (note->tolerance > 0 && fabs(real_of(note->value) - real_of(other)) <=
                                       note->tolerance * fmax(1, fabs(real_of(other))));
}

static const char *shown(const Note *note, long long value) {
    return note->tolerance > 0 ? text_of("%.17g", real_of(value))
                               : text_of("%lld (0x%llx)", value, (unsigned long long)value);
}

static const char *add_mismatch(const char *report, const Note *note, size_t index,
                                const char *where, long long other, const char *whose) {
    const char *place = text_of("semantics.cu:%d:", note->line);
    if (strstr(report, place))
        return report;
    return text_of("%s%s thread %zu has %s %s, but %s %s\n", report, place,
                   index / NOTES_PER_THREAD, shown(note, note->value), where, shown(note, other),
                   whose);
}

const char *unmet_expectations(const Note *notes, const char *where) {
    const char *report = "";
    for (size_t i = 0; i < NOTES; i++)
        if (notes[i].has_expectation && !is_near(&notes[i], notes[i].expected))
            report = add_mismatch(report, &notes[i], i, where, notes[i].expected, "is expected");
    return report;
}

const char *disagreements(const Note *on_host, const Note *on_gpu) {
    const char *report = "";
    for (size_t i = 0; i < NOTES; i++)
        if (on_host[i].line != on_gpu[i].line || !is_near(&on_host[i], on_gpu[i].value))
            report =
                add_mismatch(report, &on_host[i], i, "on the host", on_gpu[i].value, "on the GPU");
    return report;
}
