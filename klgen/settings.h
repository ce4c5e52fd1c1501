/* What the command line asks for. */
#ifndef KLGEN_SETTINGS_H
#define KLGEN_SETTINGS_H

#include "util.h"

typedef struct settings {
    kli_strings options;                      /* for the compiler, with -I and -D */
    kli_strings inherited, inherited_headers; /* from the build; all that a user says here wins */
    kli_strings architectures;                /* at least one: "90", "90a" */
    kli_strings build_architectures;          /* of the build: embedded where that works */
    kli_strings wisdom;
    const char *output, *depfile, *flags_file, *host_sources;
    bool json, no_check;
    bool has_openmp;                    /* for the host's code */
    bool intercepts;                    /* the launches of nvcc's build */
    bool shares_variables;              /* with that build */
    bool embeds_binaries;               /* --arch was given */
    const char *kernel, *device, *size; /* of `explain` */
    int capability;
    kli_strings files;
} settings;

static inline bool compiles(const settings *s) {
    return s->embeds_binaries || !s->no_check;
}

#endif
