/* A source file with everything that it includes, in memory.
 *
 * NVRTC matches in-memory headers by their spelling, so two spellings would defeat #pragma once.
 * Each file gets one name, "embedded:NAME", and every #include of it is rewritten to that. */
#ifndef KLI_SOURCES_H
#define KLI_SOURCES_H

#include "base/hash.h"
#include "base/text.h"
#include "kl/policy.h"
#include "kl/spec.h"

#define KLI_EMBEDDED "embedded:"

enum {
    KLI_MAX_SOURCE_SIZE = 16 << 20,
    KLI_MAX_SOURCE_FILES = 2000
};

typedef struct kli_source_file {
    const char *name; /* as an #include spells it, after rewriting */
    const char *text;
    const char *path;     /* as it was opened; NULL if it came from memory */
    const char *identity; /* the real path, or the name that it had in memory */
    const char *original; /* the text before rewriting */
} kli_source_file;

typedef struct kli_sources {
    kli_arena *arena;
    /* Where an #include is looked up after the including file's folder, in this order. The
     * toolkit's headers and our stand-ins are not looked for in `folders`. */
    const kl_source *in_memory;
    kl_source_callback callback;
    void *user;
    kli_strings folders;

    KLI_LIST(kli_source_file) files;
    size_t scanned;
    kli_strings macro_strings; /* what a computed #include might name */
    bool has_computed_include;
} kli_sources;

/* Adds the file `name`, read from disk if `text` is NULL. */
kl_status kli_sources_add(kli_sources *sources, const char *name, const char *text);

/* Adds files that already have their embedded names. */
kl_status kli_sources_adopt(kli_sources *sources, const kl_source *files);

/* Adds a header that is given as a.h, "a.h" or <a.h>, looking in `folder` (may be NULL) first.
 * `include` is how to name it now: the embedded name, or <a.h> for a file that was not found. */
kl_status kli_sources_add_header(kli_sources *sources, const char *folder, const char *header,
                                 const char **include);

/* Follows and rewrites the includes of all files so far. One that is not found stays, as <NAME>. */
kl_status kli_sources_close(kli_sources *sources);

/* NULL if out of memory. */
const kl_source *kli_sources_list(const kli_sources *sources);

/* The name without "embedded:". */
const char *kli_source_label(const char *name);

/* Of the tokens alone: comments, layout and file names do not change it. The stored "source_hash"
 * is not strict, and also misses the few places where space has a meaning. */
kli_hash kli_sources_code_hash(const kl_source *files, bool is_strict);

#endif
