/* Each call of a kind fails in turn, in a process of its own. What fails must say why, and the same
 * work must then succeed. Under AddressSanitizer, nothing may leak. */
#include <dlfcn.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "capture/capture.h"
#include "fake_cuda.h"
#include "faulty.kl.h"
#include "inject.h"
#include "kl/parallel_for.h"
#include "support.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define LEAKS() __lsan_do_recoverable_leak_check()
#else
#define LEAKS() 0
#endif

const char program_name[] = "test";

TestSuite(failures, .init = enter_scratch, .fini = leave_scratch);

static int memory[64];

static kl_status launch_generated(void) {
    kl_selection chosen;
    KLI_TRY(kl_set_faulty_bias(NULL, &(int){7}, 1));
    KLI_TRY(kl_launch_faulty(NULL, 64, memory));
    KLI_TRY(kl_kernel_selection(kl_handle_faulty(), NULL, KL_ARGS(64, memory), &chosen));
    if (*(const int *)fake_symbol(fake_last_launch()->function, "bias") != 7 ||
        !kli_equal(chosen.config, "STEP=2"))
        abort();
    /* The second device has its cubin embedded. */
    KLI_TRY(kl_launch_faulty_with(POLICY(.device = 1), 64, memory));
    return kl_kernel_set_cache_config(kl_handle_faulty(), KL_CACHE_PREFER_L1);
}

static kl_status use_created(kl_kernel *kernel, void **buffer) {
    kl_shape shape;
    kl_attributes attributes;
    KLI_TRY(kl_malloc(buffer, sizeof memory));
    KLI_TRY(kl_memcpy(*buffer, memory, sizeof memory));
    KLI_TRY(kl_shape_for_items(kernel, NULL, KL_ARGS(1, *buffer), 100, &shape));
    KLI_TRY(
        kl_kernel_launch(kernel, POLICY(.shape = &shape, .max_binaries = 1), KL_ARGS(1, *buffer)));
    KLI_TRY(kl_kernel_launch(
        kernel, POLICY(.shape = &shape, .max_binaries = 1, .options = KL_STRINGS("-DX")),
        KL_ARGS(2, *buffer)));
    return kl_kernel_attributes(kernel, NULL, KL_ARGS(2, *buffer), &attributes);
}

static kl_status launch_created(void) {
    kl_spec spec = {
        .size = sizeof spec,
        .name = "k",
        .sources = KL_LIST(kl_source,
                           {"k.cu", "#include \"k.h\"\n__global__ void k(int n, T *x) { *x = N; }"},
                           {"k.h", "typedef int T;"}),
        .parameters = KL_LIST(kl_parameter, {.name = "n", .type = KL_TYPE_INT32},
                              {.name = "x", .type = KL_TYPE_POINTER}),
        .defines = KL_LIST(kl_definition, {"N", "n + 1"})};
    kl_kernel *kernel;
    void *buffer = NULL;
    KLI_TRY(kl_kernel_create(&spec, &kernel));
    kl_status status = use_created(kernel, &buffer);
    kl_kernel_destroy(kernel);
    kl_status freed = kl_free(buffer);
    return status != KL_OK ? status : freed;
}

static kl_status loop_and_prepare(void) {
    kl_status status;
    int *x = memory;
    KL_PARALLEL_FOR(status, NULL, i, 0, 64, (x), { x[i] = 1; });
    KLI_TRY(status);
    kl_kernel *kernel = kl_handle_faulty();
    return kernel ? kl_kernel_prepare_many(NULL, &(kl_preparation){kernel, NULL, 0}, 1)
                  : KL_ERROR_MEMORY;
}

static kl_status capture_and_profile(void) {
    kl_kernel *kernel = kl_handle_faulty();
    KLI_NEED(kernel);
    KLI_TRY(kl_configure_profile("1"));
    KLI_TRY(kl_kernel_capture_next(kernel));
    KLI_TRY(kl_launch_faulty(NULL, 64, memory));
    return kl_launch_faulty(NULL, 64, memory);
}

static kl_status launch_on_host(void) {
    int *data;
    kl_configure_location(KL_LOCATION_HOST);
    KLI_TRY(kl_malloc((void **)&data, sizeof *data));
    *data = 0;
    kl_status status = kl_launch_faulty(NULL, 1, data);
    if (status == KL_OK && *data != 1)
        abort();
    kl_free(data);
    return status;
}

/* Returns how many there were. */
static size_t remove_files(const char *pattern) {
    glob_t found;
    size_t count = glob(pattern, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++)
        unlink(found.gl_pathv[i]);
    globfree(&found);
    return count;
}

/* NULL if all is well. A capture is there whole, with its two files, or not at all. */
static const char *judge(kl_status (*work)(void), fault kind, long call, bool *is_past_the_end) {
    inject(kind, call);
    kl_status status = work();
    *is_past_the_end = !was_injected();
    if (status != KL_OK && (*is_past_the_end || kind == FULL_DISK || !*kl_last_error()))
        return "it fails without cause or message";
    capture *c;
    bool is_captured = access("faulty_64.json", F_OK) == 0;
    if (is_captured && read_capture("faulty_64.json", NULL, &c) != KL_OK)
        return "the capture is damaged";
    if (remove_files("faulty_*") != (is_captured ? 3 : 0) || remove_files("klgen/*.tmp-*"))
        return "files are left";
    if (work() != KL_OK)
        return "the next call fails";
    if (work == capture_and_profile && remove_files("faulty_*") != 3)
        return "the next capture fails";
    return !is_captured && LEAKS() ? "it leaks" : NULL;
}

static void fail_in_turn(kl_status (*work)(void), fault kind, bool is_cold) {
    enum {
        PAST_THE_END = 77
    };
    kl_configure_log(KL_LOG_OFF);
    /* Once, and not in each process. */
    dlopen(text_of("%s/lib64/libnvrtc.so.%d", getenv("TOOLKIT"), CUDA_VERSION / 1000), RTLD_LAZY);
    write_file("faulty.wisdom", read_file(text_of("%s/faults/faulty.wisdom", getenv("TESTS"))));
    long call = 0;
    for (int status = 0; call < 2 || status != PAST_THE_END << 8; call++) {
        if (is_cold)
            remove_files("klgen/*");
        pid_t child = fork();
        if (child == 0) {
            bool is_past_the_end;
            const char *flaw =
                judge(work, call ? kind : NO_FAULT, call ? call : 1, &is_past_the_end);
            if (flaw)
                fprintf(stderr, "%s: %s\n", flaw, kl_last_error());
            _exit(flaw ? 1 : is_past_the_end ? PAST_THE_END : 0);
        }
        SAME(waitpid(child, &status, 0), child);
        cr_assert(status == 0 || status == PAST_THE_END << 8,
                  "with call %ld failing, the wait status is %#x", call, status);
    }
    cr_assert_gt(call, 2, "nothing was made to fail");
}

#define FAIL_IN_TURN(work, kind, is_cold)                                                          \
    Test(failures, work##_##kind) {                                                                \
        fail_in_turn(work, kind, is_cold);                                                         \
    }

FAIL_IN_TURN(launch_generated, ALLOCATION, true)
FAIL_IN_TURN(launch_generated, DRIVER_CALL, false)
FAIL_IN_TURN(launch_generated, NVRTC_CALL, true)
FAIL_IN_TURN(launch_generated, FULL_DISK, true)
FAIL_IN_TURN(launch_created, ALLOCATION, false)
FAIL_IN_TURN(launch_created, DRIVER_CALL, false)
FAIL_IN_TURN(loop_and_prepare, ALLOCATION, false)
FAIL_IN_TURN(capture_and_profile, ALLOCATION, false)
FAIL_IN_TURN(capture_and_profile, DRIVER_CALL, false)
FAIL_IN_TURN(capture_and_profile, FULL_DISK, false)
FAIL_IN_TURN(launch_on_host, ALLOCATION, false)
