#include <inttypes.h>
#include <stdlib.h>

#include "base/file.h"
#include "klgen/emit/embed.h"
#include "klgen/emit/emit_embedded.h"
#include "klgen/emit/emit_tables.h"
#include "template.h"

enum {
    BYTES_PER_LINE = 64
};

/* A compiler reads a string many times faster than a list of numbers. Most of a cubin is zeros and
 * small numbers, hence the short escapes. */
static void add_line(kli_text *text, const unsigned char *bytes, size_t count) {
    char line[4 * BYTES_PER_LINE];
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        unsigned c = bytes[i];
        if (c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?') {
            line[length++] = (char)c;
            continue;
        }
        bool is_full = i + 1 < count && kli_is_digit((char)bytes[i + 1]);
        line[length++] = '\\';
        for (int shift = 6; shift >= 0; shift -= 3)
            if (is_full || c >> shift || !shift)
                line[length++] = (char)('0' + (c >> shift & 7));
    }
    kli_text_add(text, "\n    \"");
    kli_text_append(text, line, length);
    kli_text_add(text, "\"");
}

static const char *shared_image(const kli_image *image, table *images, kli_text *tables) {
    const char **name = (const char **)table_at(images, image->bytes, image->size);
    if (*name)
        return *name;
    *name = FORMAT("kl_image_%zu", images->count - 1);
    kli_text_format(tables, "\n__attribute__((aligned(16))) static const char %s[] =", *name);
    for (size_t at = 0; at < image->size; at += BYTES_PER_LINE)
        add_line(tables, (const unsigned char *)image->bytes + at,
                 image->size - at < BYTES_PER_LINE ? image->size - at : BYTES_PER_LINE);
    kli_text_add(tables, ";\n");
    return *name;
}

static const char *binary_row(const planned_binary *binary, const char *image) {
    int capability = (int)strtol(binary->architecture, NULL, 10);
    int major = capability / 10;
    unsigned minors = 0;
    for (int minor = 0; minor < 10; minor++)
        minors |= architecture_fit(binary->architecture, 10 * major + minor) ? 1U << minor : 0;
    return FORMAT("/* sm_%s */ {%d, 0x%x, %s, %d, %d, 0x%" PRIx64 "U, 0x%" PRIx64 "U, %s, %s, %zu}",
                  binary->architecture, major, minors,
                  binary->is_ptx &&
                          kli_is_digit(binary->architecture[strlen(binary->architecture) - 1])
                      ? "true"
                      : "false",
                  binary->is_unasked ? capability : 0, binary->job->cuda_major, binary->code.low,
                  binary->baked.low, c_literal(joined(&binary->image->lowered_names, " ")), image,
                  binary->image->size);
}

static int fit_on_its_own(const char *architecture) {
    return architecture_fit(architecture, (int)strtol(architecture, NULL, 10));
}

/* libkl takes the first that runs, so the newest and most specific go first. */
static int compare_binaries(const void *first, const void *second) {
    const planned_binary *a = first;
    const planned_binary *b = second;
    int order = fit_on_its_own(b->architecture) - fit_on_its_own(a->architecture);
    order = order ? order : a->is_ptx - b->is_ptx;
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static kli_strings binary_rows(const kernel *k, table *images, kli_text *tables) {
    kli_strings rows = {0};
    if (k->embedding->binaries.count)
        qsort(k->embedding->binaries.items, k->embedding->binaries.count, sizeof(planned_binary),
              compare_binaries);
    EACH (binary, k->embedding->binaries)
        if (binary->image)
            PUSH(rows, binary_row(binary, shared_image(binary->image, images, tables)));
    return rows;
}

static const char *config_row(const kli_model *model, const kli_value *config) {
    kli_strings indexes = {0};
    EACH (tunable, model->tunables) {
        size_t index = 0;
        while (index + 1 < tunable->values.count &&
               !kli_value_equal(tunable->values.items[index], *config))
            index++;
        PUSH(indexes, FORMAT("%zu", index));
        config++;
    }
    return indexes.count ? joined(&indexes, ", ") : "0";
}

static kli_strings record_rows(const kernel *k, kli_strings *configs) {
    kli_strings rows = {0};
    table numbers = {0};
    EACH (record, k->embedding->wisdom.records) {
        const char *config = config_row(&k->model, record->config);
        const char **number = (const char **)table_at(&numbers, config, strlen(config));
        if (!*number) {
            *number = FORMAT("%zu", configs->count);
            PUSH(*configs, config);
        }
        char time[KLI_NUMBER_SIZE];
        kli_print_real(time, record->time, false);
        PUSH(rows, FORMAT("{%s, {%" PRId64 ", %" PRId64 ", %" PRId64
                          "}, %s, %s, %d, %d, %s, %s, %s, %s, %s, 0x%" PRIx64 "U, 0x%" PRIx64
                          "U, %s, %s, %d, true, NULL, NULL}",
                          *number, record->problem[0], record->problem[1], record->problem[2], time,
                          c_literal(record->device_name), record->capability, record->nvrtc_version,
                          c_literal(record->location), c_literal(record->source_hash),
                          c_literal(record->fingerprint), c_literal(record->condition),
                          c_literal(record->automatic), record->baked, record->policy,
                          record->is_unverified ? "true" : "false",
                          c_literal(FORMAT(KLI_EMBEDDED "%s", kli_path_name(record->file))),
                          record->line));
    }
    return rows;
}

/* Returns the array and its number of rows, as two initialisers. */
static const char *add_array(const kernel *k, const char *type, const char *key,
                             const kli_strings *rows, kli_text *tables) {
    if (!rows->count)
        return "NULL, 0";
    const char *name = FORMAT("kl_%s_of_%s", key, k->name);
    kli_text_format(tables, "\nstatic const %s %s[] = {\n    %s,\n};\n", type, name,
                    joined(rows, ",\n    "));
    return FORMAT("%s, %zu", name, rows->count);
}

const char *emit_embedded(const kernel *k, table *images, kli_text *tables) {
    kli_strings config_rows = {0};
    kli_strings record_list = record_rows(k, &config_rows);
    kli_strings binary_list = binary_rows(k, images, tables);
    if (!record_list.count && !binary_list.count)
        return "NULL";
    const char *configs = add_array(k, "uint16_t", "configs", &config_rows, tables);
    const char *records = add_array(k, "kl_stub_record", "records", &record_list, tables);
    const char *binaries = add_array(k, "kl_stub_binary", "binaries", &binary_list, tables);
    kli_text_add(tables, FILL("embedded.c", {"name", k->name}, {"configs", configs},
                              {"records", records}, {"binaries", binaries}));
    return FORMAT("&kl_embedded_of_%s", k->name);
}
