/* Which NVRTC and headers libkl takes. Layouts are made of links into the build's own TOOLKIT, and
 * no toolkit outside the scratch folder is seen. OLD_NVRTC names the folder of an NVRTC 12.6. */
#include <stdlib.h>

#include "ahead.kl.h"
#include "fixture.h"
#include "hide_nvrtc.h"

static void enter_bare_machine(void) {
    enter_scratch();
    hide_nvrtc_outside("./");
    unsetenv("CUDA_HOME");
    unsetenv("CUDA_PATH");
}

TestSuite(toolkits, .init = enter_bare_machine, .fini = leave_scratch);

static void add_nvrtc(const char *folder, const char *copy) {
    SAME(
        shell(text_of("mkdir -p '%s' && find \"$TOOLKIT\"/lib*/ -maxdepth 2 -name 'libnvrtc*.so.*' "
                      "! -name '*.alt.*' -exec %s {} '%s' \\;",
                      folder, copy, folder))
            .status,
        0);
}

/* A library that links would lead back to the whole toolkit. */
#define COPY "cp -fL --reflink=auto"
#define LINK "ln -sf"

static void add_headers(const char *folder) {
    SAME(
        shell(text_of("mkdir -p '%s' && ln -s \"$TOOLKIT\"/include/* '%s'", folder, folder)).status,
        0);
    write_file(text_of("%s/only_here.h", folder), "#define EXTRA 1\n");
}

static void add_old_nvrtc(const char *folder) {
    const char *old = getenv("OLD_NVRTC");
    if (!old || !*old)
        cr_skip_test("KLGEN_TEST_OLD_NVRTC is not set");
    SAME(shell(text_of("mkdir -p %s && ln -s \"$OLD_NVRTC\"/libnvrtc* %s", folder, folder)).status,
         0);
}

static kl_status launch_with_headers(void) {
    return kl_launch_extensible_with(
        POLICY(.headers = KL_STRINGS("<cuda_fp16.h>", "<only_here.h>")), 1, NULL);
}

Test(toolkits, in_a_conda_prefix) {
    add_nvrtc("conda, 1/targets/any-linux/lib", COPY);
    add_headers("conda, 1/targets/any-linux/include");
    SAME(shell("cd conda* && mkdir lib include && cd lib && ln -s ../targets/*/lib/* .").status, 0);
    setenv("CUDA_HOME", " ./conda, 1\r", 1);
    OK(launch_with_headers());
}

Test(toolkits, in_debians_folders) {
    add_nvrtc("usr/lib/any-linux-gnu", LINK);
    add_headers("usr/include");
    setenv("LD_LIBRARY_PATH", "./usr/lib/any-linux-gnu", 1);
    OK(launch_with_headers());
}

Test(toolkits, in_a_wheel_for_each_part) {
    add_nvrtc("nvidia/cuda_nvrtc/lib", LINK);
    add_headers("nvidia/cuda_cccl/include");
    SAME(shell("cd nvidia && mkdir -p cuda_runtime/include && mv cuda_cccl/include/cuda_fp16* "
               "cuda_runtime/include")
             .status,
         0);
    setenv("LD_LIBRARY_PATH", "./nvidia/cuda_nvrtc/lib", 1);
    OK(launch_with_headers());
}

Test(toolkits, beside_a_program_on_the_path) {
    add_nvrtc("module/lib64", LINK);
    add_headers("module/include");
    write_file("module/bin/nvcc", "");
    setenv("PATH", text_of("%s:./module/bin", getenv("PATH")), 1);
    OK(launch_with_headers());
}

Test(toolkits, a_whole_one_beats_earlier_ones_that_lack_headers) {
    add_nvrtc("bare/lib", COPY);
    add_nvrtc("partial/lib", LINK);
    write_file("partial/include/cuda_fp16.h", "#error this is the partial one\n");
    add_nvrtc("whole/lib", LINK);
    add_headers("whole/include");
    setenv("LD_LIBRARY_PATH", "./bare/lib:./partial/lib:./whole/lib", 1);
    OK(launch_with_headers());
}

Test(toolkits, absent_headers_are_named) {
    add_nvrtc("bare/lib", COPY);
    setenv("CUDA_HOME", "./bare", 1);
    FAILS(kl_launch_neighbours(NULL, 4, NULL), KL_ERROR_NO_COMPILER,
          "includes <cooperative_groups.h>, which is not among the headers beside ./bare/lib/");
    OK(kl_launch_fill(NULL, 4, NULL));
}

Test(toolkits, each_gpu_gets_one_that_supports_it) {
    add_old_nvrtc("old");
    add_nvrtc("new/lib", LINK);
    setenv("LD_LIBRARY_PATH", "./new/lib:./old", 1);
    fake.major_version = 7;
    OK(kl_launch_fill(NULL, 4, NULL));
    SAME(LAST.function->architecture, 70);
    OK(kl_launch_fill_with(POLICY(.device = 1), 4, NULL));
    SAME(LAST.function->architecture, 80);
}

Test(toolkits, one_that_knows_a_new_gpu_beats_an_earlier_one) {
    add_old_nvrtc("old");
    add_nvrtc("new/lib", LINK);
    setenv("LD_LIBRARY_PATH", "./old:./new/lib", 1);
    fake.major_version = 10;
    OK(kl_launch_fill(NULL, 4, NULL));
    SAME(LAST.function->architecture, 100);
}

Test(toolkits, says_which_version_an_old_gpu_needs) {
    write_file("cuda/lib/libnvrtc.so.13", "");
    setenv("CUDA_HOME", "./cuda", 1);
    fake.major_version = 7;
    FAILS(kl_launch_ahead_fill(NULL, 1024, NULL), KL_ERROR_NO_COMPILER,
          "NVRTC of CUDA 12 is needed, and was not found: ./cuda/lib/libnvrtc.so.13 is too new "
          "for sm_70");
}

Test(toolkits, says_which_version_an_old_driver_needs) {
    write_file("cuda/lib/libnvrtc.so.13", "");
    setenv("CUDA_HOME", "./cuda", 1);
    fake.version = 12080;
    FAILS(kl_launch_fill(NULL, 4, NULL), KL_ERROR_NO_COMPILER, "too new for the driver");
}

Test(toolkits, a_driver_of_cuda_12_launches_on_a_green_contexts_stream) {
    add_old_nvrtc("old");
    setenv("LD_LIBRARY_PATH", "./old", 1);
    fake.version = 12080;
    CUcontext green = fake_new_green_context(4);
    OK(kl_launch_saturating(fake_new_stream(green), 0, NULL));
    LAUNCHED(8, 1024);
    cr_assert(LAST.context == green);
}
