/* Reads what a compiled kernel says of itself, without loading it. */
#include <elf.h>

#include "addons/host/compile.h"

/* NULL unless the image holds all of that range. */
static const char *range(const kli_image *image, uint64_t offset, uint64_t size) {
    bool fits = offset <= image->size && size <= image->size - offset;
    return fits ? (const char *)image->bytes + offset : NULL;
}

static bool read_at(const kli_image *image, uint64_t offset, void *out, size_t size) {
    const char *bytes = range(image, offset, size);
    if (bytes)
        memcpy(out, bytes, size);
    return bytes != NULL;
}

static bool read_section(const kli_image *image, const Elf64_Ehdr *head, size_t index,
                         Elf64_Shdr *section) {
    return index < head->e_shnum &&
           read_at(image, head->e_shoff + index * sizeof *section, section, sizeof *section);
}

static kl_status unreadable(void) {
    return KLI_FAIL(KL_ERROR_NO_COMPILER,
                    "the C++ compiler's output is not a 64-bit ELF file with a symbol table");
}

static kl_status read_table(kli_arena *arena, const kli_image *image, const Elf64_Ehdr *head,
                            const Elf64_Shdr *table, kli_elf_symbols *symbols) {
    Elf64_Shdr strings;
    if (!read_section(image, head, table->sh_link, &strings))
        return unreadable();
    const char *names = range(image, strings.sh_offset, strings.sh_size);
    if (!names || !strings.sh_size || names[strings.sh_size - 1])
        return unreadable();
    Elf64_Sym entry;
    for (size_t at = 0; at < table->sh_size; at += sizeof entry) {
        if (!read_at(image, table->sh_offset + at, &entry, sizeof entry) ||
            entry.st_name >= strings.sh_size)
            return unreadable();
        int type = ELF64_ST_TYPE(entry.st_info);
        Elf64_Shdr home;
        if ((type != STT_OBJECT && type != STT_TLS) || entry.st_shndx == SHN_UNDEF ||
            !read_section(image, head, entry.st_shndx, &home))
            continue;
        kli_elf_symbol symbol = {names + entry.st_name, entry.st_value, entry.st_size,
                                 type == STT_TLS, NULL};
        if (type == STT_OBJECT && home.sh_type == SHT_PROGBITS)
            symbol.bytes =
                range(image, home.sh_offset + entry.st_value - home.sh_addr, symbol.size);
        KLI_NEED(KLI_PUSH(arena, *symbols, symbol));
    }
    return KL_OK;
}

kl_status kli_elf_read(kli_arena *arena, const kli_image *image, kli_elf_symbols *symbols) {
    Elf64_Ehdr head;
    if (!read_at(image, 0, &head, sizeof head) || memcmp(head.e_ident, ELFMAG, SELFMAG) != 0 ||
        head.e_ident[EI_CLASS] != ELFCLASS64)
        return unreadable();
    Elf64_Shdr section;
    for (size_t i = 0; read_section(image, &head, i, &section); i++)
        if (section.sh_type == SHT_SYMTAB)
            return read_table(arena, image, &head, &section, symbols);
    return unreadable();
}

const kli_elf_symbol *kli_elf_find(const kli_elf_symbols *symbols, const char *part) {
    KLI_EACH (symbol, *symbols)
        if (symbol->bytes && strstr(symbol->name, part) &&
            !kli_starts_with(symbol->name, "__odr_asan"))
            return symbol;
    return NULL;
}

/* Every thread-local variable is a __shared__ one, but for the prelude's, and for the reference
 * that each extern __shared__ array becomes, which is known by its guard. */
size_t kli_elf_static_shared(const kli_elf_symbols *symbols) {
    size_t total = 0;
    size_t references = 0;
    KLI_EACH (symbol, *symbols) {
        if (!symbol->is_thread_local || strstr(symbol->name, "__kl"))
            continue;
        if (kli_starts_with(symbol->name, "_ZGV") || kli_equal(symbol->name, "__tls_guard"))
            references += sizeof(void *);
        else
            total += symbol->size;
    }
    return total > references ? total - references : 0;
}
