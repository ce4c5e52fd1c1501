/* What the kernels of semantics.cu write: each thread has a page of notes. */
#ifndef TESTS_HOST_NOTE_H
#define TESTS_HOST_NOTE_H

enum {
    NOTE_THREADS = 512,
    NOTES_PER_THREAD = 200
};

typedef struct Note {
    int line; /* 0 after the last */
    int has_expectation;
    long long value, expected; /* integers, or the bits of doubles if there is a tolerance */
    double tolerance;
} Note;

#endif
