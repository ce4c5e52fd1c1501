#include "klgen/emit/trim.h"

#include <elf.h>

#include "addons/common/compilers.h"
#include "addons/common/temporary.h"
#include "addons/nvcc/nvcc.h"
#include "base/file.h"

enum {
    LEAST_UNUSED = 100,
    LARGEST_CUBIN = 256 << 20
};

/* The user's own variables stay, since libkl looks them up by name. */
static bool is_unused_constant(kli_arena *arena, const char *ptx, const char *line, size_t length) {
    char *name = must(kli_strndup(arena, line, length));
    if (!strstr(name, ".global .align") || !kli_ends_with(name, ";\n") ||
        !(name = strstr(name, " _ZN")))
        return false;
    name++;
    name[strcspn(name, " [;")] = '\0';
    const char *scope = kli_starts_with(name, "_ZN4cuda") ? name : strstr(name, "_INTERNAL_");
    bool is_librarys =
        scope && (strstr(scope, "4cuda3std") || strstr(scope, "18cooperative_groups"));
    return is_librarys && strstr(ptx, name) > line && !strstr(line + length, name);
}

/* NULL if there are too few to matter. */
static const char *without_unused(kli_arena *arena, const char *ptx) {
    kli_text kept = {.arena = arena};
    size_t unused = 0;
    for (const char *line = ptx; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        if (*line == '.' && is_unused_constant(arena, ptx, line, length))
            unused++;
        else
            kli_text_append(&kept, line, length);
        line += length;
    }
    return unused >= LEAST_UNUSED ? kli_text_string(&kept) : NULL;
}

static kli_hash hash_of_code(const char *cubin) {
    Elf64_Ehdr head;
    kli_hash hash = {0};
    memcpy(&head, cubin, sizeof head);
    for (size_t i = 0; i < head.e_shnum; i++) {
        Elf64_Shdr section;
        memcpy(&section, cubin + head.e_shoff + i * head.e_shentsize, sizeof section);
        if (section.sh_flags & SHF_EXECINSTR)
            kli_hash_add(&hash, cubin + section.sh_offset, section.sh_size);
    }
    return hash;
}

static kl_status assemble(kli_arena *arena, const compile_job *job, const char *folder,
                          const char *ptx, kli_image *image) {
    const char *nvcc;
    KLI_TRY(kli_nvcc_find(arena, &nvcc, &(kli_hash){0}));
    kli_strings command = {0};
    const char *const words[] = {
        kli_format(arena, "%.*sptxas", (int)(kli_path_name(nvcc) - nvcc), nvcc),
        kli_format(arena, "-arch=sm_%s", job->architecture), "kernel.ptx", "-o", "kernel.cubin"};
    for (size_t i = 0; i < KLI_COUNT(words); i++)
        KLI_NEED(words[i] && KLI_PUSH(arena, command, words[i]));
    EACH (option, job->program.options)
        if (strstr(*option, "-maxrregcount=") || strstr(*option, "-fmad="))
            KLI_NEED(KLI_PUSH(arena, command, *option));
    const char *output = must(kli_path_join(arena, folder, "kernel.cubin"));
    KLI_TRY(kli_write_in(arena, folder, "kernel.ptx", ptx));
    KLI_TRY(kli_run_compiler(arena, &command, folder, output, "", &(kli_text){.arena = arena}));
    return kli_read_file(arena, output, LARGEST_CUBIN, (char **)&image->bytes, &image->size);
}

void trim_image(compile_job *job, const char *ptx) {
    KLI_SCRATCH(arena);
    const char *trimmed = is_cubin(&job->image) ? without_unused(&arena, ptx) : NULL;
    kli_temporary folder;
    if (!trimmed || !kli_temporary_create(&folder, kli_temporary_parent(&arena), "kl-ptxas", 0700))
        return;
    kli_image made = {0};
    if (assemble(&arena, job, folder.path, ptx, &made) == KL_OK &&
        hash_of_code(made.bytes).low == hash_of_code(job->image.bytes).low &&
        assemble(&arena, job, folder.path, trimmed, &made) == KL_OK) {
        job->image.bytes = must(kli_strndup(&job->arena, made.bytes, made.size));
        job->image.size = made.size;
    }
    kli_temporary_remove(&folder);
}
