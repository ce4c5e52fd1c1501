/* What libkl and kltune read. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "capture/capture.h"
#include "compile/image.h"
#include "fuzz.h"
#include "klgen/devices.h"
#include "report/tuning.h"
#include "spec/config.h"
#include "store/wisdom_file.h"
#include "wisdom/ranking.h"

static kl_status build(kli_arena *arena, const char *expression, kli_model *model) {
    static const kl_source sources[] = {{"k.cu", ""}, {0}};
    static const kl_parameter parameters[] = {{.name = "n", .type = KL_TYPE_INT32, .size = 4},
                                              {.name = "w", .type = KL_TYPE_FLOAT, .size = 8},
                                              {0}};
    static const kl_tunable tunables[] = {{.name = "threads", .values = "64, 256, -1"},
                                          {.name = "ITEMS", .values = "1, 4, 0.5, 'a', true"},
                                          {0}};
    static kl_definition defines[2];
    defines[0] = (kl_definition){"VALUE", expression};
    kl_spec spec = {.name = "axpy",
                    .sources = sources,
                    .parameters = parameters,
                    .tune = tunables,
                    .defines = defines,
                    .problem_size = {"n"},
                    .block_size = {"threads"},
                    .grid_divisor = {"threads * ITEMS"}};
    return kli_model_build(arena, &spec, &(kli_model_options){0}, model);
}

static void expressions(const char *bytes, size_t size) {
    (void)size;
    kli_arena arena = {0};
    kli_device device = typical_device("", 90);
    kli_value config[KLI_MAX_TUNABLES];
    kli_model model;
    kli_program program;
    kli_pins pins = {0};
    if (build(&arena, bytes, &model) == KL_OK) {
        kli_config_default(&model, config);
        kli_env env = {config, &device, (const void *[]){&(int){-7}, (float[]){0.5F, 2}},
                       (const int64_t[]){INT64_MAX, 2, 1}, NULL};
        kli_program_build(&arena, &model, &(kli_code){.sources = model.spec.sources}, &env,
                          &program);
    }
    kli_config_split_pins(&arena, bytes, &pins);
    if (build(&arena, "1", &model) == KL_OK)
        kli_config_parse(&model, pins.count ? pins.items[0].config : bytes, config,
                         &(kli_text){.arena = &arena});
    kli_arena_free(&arena);
}

static kl_status leave_as_it_is(wisdom_file *f, void *user) {
    (void)f;
    (void)user;
    return KL_OK;
}

static size_t count_records(void) {
    wisdom_file f;
    size_t count = 0;
    if (wisdom_open(&f, "input.wisdom") == KL_OK)
        EACH (line, f.lines)
            count += line->record != NULL;
    wisdom_close(&f);
    return count;
}

static void wisdom(const char *bytes, size_t size) {
    kli_arena arena = {0};
    kli_model model;
    kli_wisdom read = {.arena = &arena, .model = &model, .source_hash = "hash"};
    kli_device device = typical_device("card", 90);
    kli_ranking ranking;
    kli_rank rank = {0};
    if (build(&arena, "1", &model) == KL_OK &&
        kli_wisdom_parse(&read, "input", must(kli_strdup(&arena, bytes))) == KL_OK &&
        kli_ranking_build(&read, &device, &ranking) == KL_OK)
        while (kli_ranking_next(&ranking, (const int64_t[]){1000, 3, 1}, &rank))
            continue;
    kli_arena_free(&arena);
    /* Rewriting loses no record. */
    fuzz_write("input.wisdom", bytes, size);
    size_t before = count_records();
    if (wisdom_update("input.wisdom", leave_as_it_is, NULL) == KL_OK && count_records() < before)
        abort();
}

static void captures(const char *bytes, size_t size) {
    capture *c;
    fuzz_write("input.json", bytes, size);
    if (read_capture("input.json", NULL, &c) == KL_OK) {
        kli_device device = typical_device("", 90);
        kli_value config[KLI_MAX_TUNABLES];
        kli_program program;
        kli_config_default(c->model, config);
        kli_config_check(c->model, config, &device);
        capture_program(&heap, c, c->code, config, &device, &program);
        kl_kernel_destroy(c->kernel);
    }
    json_decref(c->json);
}

static void journals(const char *bytes, size_t size) {
    static void (*const writers[])(const tunings *, FILE *) = {write_csv, write_json, write_page};
    fuzz_write("input.journal", bytes, size);
    kli_strings paths = {0};
    PUSH(paths, "input.journal");
    tunings all = read_tunings(&paths);
    FILE *out = must(fopen("report.out", "we"));
    if (all.count)
        writers[size % KLI_COUNT(writers)](&all, out);
    fclose(out);
}

/* With the checksum mended, or nothing would get past it. */
static void cache_entries(const char *bytes, size_t size) {
    kli_arena arena = {0};
    kli_hash checksum = {0};
    kli_hash key = {0};
    kli_image image;
    if (size >= sizeof checksum) {
        kli_hash_add(&checksum, bytes + sizeof checksum, size - sizeof checksum);
        memcpy((char *)bytes, &checksum, sizeof checksum);
    }
    kli_text again = {.arena = &arena};
    if (kli_image_decode(&arena, bytes, size, key, &image) &&
        kli_image_encode(&image, key, &again) == KL_OK &&
        again.length != size + (bytes[size - 1] && image.lowered_names.count))
        abort();
    kli_arena_free(&arena);
}

const fuzz_target fuzz_targets[] = {{"expressions", expressions}, {"wisdom", wisdom},
                                    {"captures", captures},       {"journals", journals},
                                    {"cache", cache_entries},     {0}};
