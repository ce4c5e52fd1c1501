/* klgen as users run it. The test's environment names the program and libkl's headers. */
#ifndef TESTS_GENERATOR_FIXTURE_H
#define TESTS_GENERATOR_FIXTURE_H

#include "support.h"

#define SUITE(name) TestSuite(name, .init = enter_scratch, .fini = leave_scratch)

static inline outcome klgen(const char *arguments) {
    return shell(text_of("\"$KLGEN\" %s", arguments));
}

static inline const char *succeeds(outcome result) {
    cr_assert_eq(result.status, 0, "%s", result.output);
    return result.output;
}

/* Writes k.cu, and k.yaml if there is a spec; returns the file to give klgen. */
static inline const char *write_kernel(const char *source, const char *spec) {
    write_file("k.cu", source);
    if (spec)
        write_file("k.yaml", spec);
    return spec ? "k.yaml" : "k.cu";
}

#define STRICT_FLAGS " -Wall -Wextra -Wconversion -pedantic -Werror -I. -I\"$KL_INCLUDE\" "

/* Generates, with the NVRTC check, and compiles the stubs as C and C++. Returns the header. */
static inline const char *builds(const char *source, const char *spec) {
    succeeds(klgen(write_kernel(source, spec)));
    succeeds(shell("cc -std=c11 -fsyntax-only" STRICT_FLAGS
                   "k.kl.c && c++ -xc++ -std=c++11 -fsyntax-only" STRICT_FLAGS "k.kl.c"));
    return read_file("k.kl.h");
}

#endif
