/* From a program to a shared object, with the system's C++ compiler. */
#ifndef KLI_HOST_COMPILE_H
#define KLI_HOST_COMPILE_H

#include "cuda/backend.h"
#include "kl/settings.h"

enum {
    KLI_HOST_CAPABILITY = 80
};

kl_status kli_host_identify_compiler(const kli_device *device, kli_hash *identity);
kl_status kli_host_compile(kli_arena *arena, const kli_program *program, const kli_device *device,
                           kli_image *image, const char **log);

/* compiler.c */

/* The words of CXX, the first as a path. Adds the programs among them to `identity`. */
kl_status kli_cxx_find(kli_arena *arena, kli_strings *command, kli_hash *identity);

/* options.c */

typedef struct kli_host_options {
    kl_host_build build;
    int architecture; /* 80 for sm_80 */
    const char *standard;
    kli_strings undefined;
} kli_host_options;

kl_status kli_host_read_options(kli_arena *arena, const kli_strings *given,
                                kli_host_options *options);

/* headers.c */

void kli_host_hash_headers(kli_hash *hash);

/* Writes what stands in for the toolkit into `library`. */
kl_status kli_host_write_headers(kli_arena *arena, const kli_program *program, const char *library);

/* rewrite.c */

/* Turns what macros cannot into C++. `text` is preprocessed, and its lines keep their numbers. */
kl_status kli_host_rewrite(kli_arena *arena, const char *text, const char *library,
                           size_t shared_alignment, kli_text *rewritten);

/* elf.c */

typedef struct kli_elf_symbol {
    const char *name;
    size_t offset, size; /* the offset is that of a thread-local one within its block */
    bool is_thread_local;
    const char *bytes; /* NULL if the file does not hold them */
} kli_elf_symbol;

typedef KLI_LIST(kli_elf_symbol) kli_elf_symbols;

/* The variables that a shared object defines. They point into the image. */
kl_status kli_elf_read(kli_arena *arena, const kli_image *image, kli_elf_symbols *symbols);

/* The first whose name holds `part`, or NULL. */
const kli_elf_symbol *kli_elf_find(const kli_elf_symbols *symbols, const char *part);

size_t kli_elf_static_shared(const kli_elf_symbols *symbols);

#endif
