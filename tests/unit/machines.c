/* What libkl believes of variables and of GPUs. */
#include <cuda_occupancy.h>
#include <stdlib.h>
#include <unistd.h>

#include "addons/common/compilers.h"
#include "base/environment.h"
#include "compile/nvrtc.h"
#include "klgen/devices.h"
#include "support.h"

TestSuite(machines, .init = enter_scratch, .fini = leave_scratch);

static kli_arena arena;

/* In a random letter case, with random space around it. */
static const char *as_typed(const char *word) {
    static const char *const spaces[] = {"", " ", "\r", "\t", "  \r\n"};
    char *text = (char *)text_of("%s%s%s", spaces[random_below(5)], word, spaces[random_below(5)]);
    for (char *c = text; *c; c++)
        if (*c >= 'a' && *c <= 'z' && random_below(2))
            *c = (char)(*c - 'a' + 'A');
    return text;
}

static kli_reading read_as(kli_variable variable, const char *value) {
    setenv(kli_variable_names(variable)[0], value, 1);
    return kli_variable_read(&arena, variable);
}

Test(machines, switches_in_any_spelling) {
    static const char *const words[] = {"0", "1", "false", "true", "no", "yes", "off", "on"};
    static const kli_variable switches[] = {KLI_CACHE, KLI_STRICT, KLI_PROFILE, KLI_CAPTURE,
                                            KLI_CAPTURE_FORCE};
    for (int round = 0; round < 500; round++) {
        size_t word = random_below(8);
        kli_variable variable = switches[random_below(5)];
        kli_reading reading = read_as(variable, as_typed(words[word]));
        bool has_patterns = reading.is_on && variable >= KLI_CAPTURE && variable != KLI_PROFILE;
        SAME(reading.is_on, word % 2);
        cr_assert_str_eq(reading.text ? reading.text : "", has_patterns ? "*" : "");
        cr_assert_null(reading.warning);
        SAME(read_as(KLI_LOG, as_typed(words[word])).number, word % 2 ? KL_LOG_INFO : KL_LOG_OFF);
    }
}

Test(machines, other_types_in_any_spelling) {
    for (int round = 0; round < 50; round++) {
        SAME(read_as(KLI_LOCATION, as_typed("auto")).number, KL_LOCATION_AUTO);
        SAME(read_as(KLI_HOST_BUILD, as_typed("address")).number, KL_HOST_BUILD_ADDRESS);
        SAME(read_as(KLI_LOG, as_typed("warning")).number, KL_LOG_WARNING);
        SAME(read_as(KLI_CACHE_LIMIT, as_typed("1.5 mib")).number, 3 << 19);
        SAME(read_as(KLI_CAPTURE_SKIP, as_typed("12")).number, 12);
        cr_assert_str_eq(read_as(KLI_CACHE, as_typed("1 0")).text, "1 0");
        cr_assert_null(read_as(KLI_GPU_NAME, as_typed("")).text);
    }
}

Test(machines, a_value_of_another_type_is_named) {
    CONTAINS(read_as(KLI_STRICT, "maybe\r").warning,
             "KERNEL_LAUNCHER_STRICT=maybe is not on or off");
    CONTAINS(read_as(KLI_LOCATION, "cpu").warning, "=cpu is not device, host or auto");
    SAME(read_as(KLI_LOCATION, "cpu").number, KL_LOCATION_DEVICE);
    SAME(read_as(KLI_CACHE_LIMIT, "lots").number, 1 << 30);
}

Test(machines, typical_devices_agree_with_the_occupancy_calculator) {
    static const int capabilities[] = {70, 72,  75,  80,  86,  87,  88, 89,
                                       90, 100, 101, 103, 110, 120, 121};
    size_t compared = 0;
    for (size_t i = 0; i < KLI_COUNT(capabilities); i++) {
        kli_device device = typical_device("", capabilities[i]);
        cudaOccDeviceProp card = {.computeMajor = capabilities[i] / 10,
                                  .computeMinor = capabilities[i] % 10};
        int blocks;
        if (cudaOccMaxBlocksPerMultiprocessor(&blocks, &card) != CUDA_OCC_SUCCESS)
            continue;
        SAME(device.attributes[KLI_MAX_BLOCKS_PER_MULTIPROCESSOR], blocks);
        size_t most = (size_t)device.attributes[KLI_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR];
        SAME(cudaOccAlignUpShmemSizeVoltaPlus(&(size_t){most}, &card), CUDA_OCC_SUCCESS);
        SAME(cudaOccAlignUpShmemSizeVoltaPlus(&(size_t){most + 1}, &card),
             CUDA_OCC_ERROR_INVALID_INPUT);
        compared++;
    }
    cr_assert_geq(compared, 9);
}

Test(machines, the_versions_of_architectures_agree_with_nvrtc) {
    static const char *const architectures[] = {"50",  "70",  "72",  "75", "80",  "86",
                                                "87",  "88",  "89",  "90", "100", "101",
                                                "103", "110", "120", "121"};
    const kli_toolkit *toolkit;
    OK(kli_toolkit_find(KLI_FOR_HEADERS, "", KLI_ANY_CUDA, &toolkit));
    FAILS(kli_nvrtc_check(toolkit, "99"), KL_ERROR_NO_COMPILER, "does not know sm_99");
    char *dot;
    long version =
        100 * strtol(strstr(kl_last_error(), "is NVRTC ") + strlen("is NVRTC "), &dot, 10);
    version += strtol(dot + 1, NULL, 10);
    for (size_t i = 0; i < KLI_COUNT(architectures); i++) {
        kli_cuda_versions versions = kli_cuda_versions_for(architectures[i]);
        cr_assert_eq(kli_nvrtc_check(toolkit, architectures[i]) == KL_OK,
                     version >= versions.first && version <= versions.last, "%s", architectures[i]);
    }
}

Test(machines, a_compiler_gets_none_of_the_programs_files) {
    cr_assert(dup2(STDERR_FILENO, 77) == 77);
    const char *words[] = {"/bin/sh", "-c", "ls -l /proc/self/fd/ >out", NULL};
    OK(kli_run_compiler(&arena, &(kli_strings){words, 3, 0}, NULL, "./out", "",
                        &(kli_text){.arena = &arena}));
    CONTAINS(read_file("out"), " 0 -> /dev/null");
    LACKS(read_file("out"), " 77 -> ");
}

Test(machines, an_abandoned_compiler_is_killed) {
    static const atomic_bool yes = true;
    kli_is_abandoned = &yes;
    const char *words[] = {"/bin/sleep", "1000", NULL};
    FAILS(kli_run_compiler(&arena, &(kli_strings){words, 2, 0}, NULL, "./out", "",
                           &(kli_text){.arena = &arena}),
          KL_ERROR_NO_COMPILER, "ended by signal 9");
}
