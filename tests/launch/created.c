#include <kl/parallel_for.h>
#include <stdlib.h>

#include "fixture.h"

SUITE(created);

static const char source[] =
    "#include \"step.h\"\n"
    "template <class T> __global__ void scale(int n, T a, T *x) { x[0] = a * STEP * UNROLL; }";

static kl_kernel *create_scale(void) {
    char name[] = "scale";
    kl_spec spec = {
        .size = sizeof spec,
        .name = name,
        .sources = KL_LIST(kl_source, {"scale.cu", source}, {"step.h", "#define STEP 2"}),
        .parameters =
            KL_LIST(kl_parameter, {.name = "n", .type = KL_TYPE_INT32},
                    {.name = "a", .type = KL_TYPE_FLOAT}, {.name = "x", .type = KL_TYPE_POINTER}),
        .tune = KL_LIST(kl_tunable, {.name = "threads", .values = "32, 64"},
                        {.name = "UNROLL", .values = "1, 2"}),
        .template_args = KL_STRINGS("'float'"),
        .problem_size = {"n"},
        .block_size = {"threads"},
    };
    kl_kernel *kernel;
    OK(kl_kernel_create(&spec, &kernel));
    name[0] = '!';
    return kernel;
}

Test(created, has_wisdom_and_the_cache) {
    write_file("scale.wisdom", "{\"version\": \"1.0\", \"key\": \"scale\", \"tunable_parameters\": "
                               "[\"threads\"]}\n" RECORD("64", "100", 1));
    for (int round = 1; round <= 2; round++) {
        kl_kernel *kernel = create_scale();
        cr_assert_eq(kl_kernel_find("scale"), kernel);
        OK(kl_kernel_launch(kernel, NULL, KL_ARGS(100, 2.0F, NULL)));
        LAUNCHED(2, 64);
        kl_kernel_destroy(kernel);
        SAME(fake.unloads, round);
    }
    SAME(compiles(), 1);
    cr_assert_null(kl_kernel_find("scale"));
}

Test(created, keys_for_tuning_are_checked) {
    kl_kernel *kernel;
    kl_spec spec = {.name = "k", .sources = KL_LIST(kl_source, {"k.cu", ""}), .rtol = "-1"};
    FAILS(kl_kernel_create(&spec, &kernel), KL_ERROR_SPEC, "k: in '-1': a tolerance must be");
    spec.rtol = NULL;
    spec.parameters = KL_LIST(kl_parameter, {.name = "x", .type = KL_TYPE_POINTER, .length = "n"});
    FAILS(kl_kernel_create(&spec, &kernel), KL_ERROR_SPEC, "unknown name 'n'");
    spec.tune = KL_LIST(kl_tunable, {.name = "n", .values = "1, 2", .priors = "1"});
    FAILS(kl_kernel_create(&spec, &kernel), KL_ERROR_SPEC, "2 values but 1 priors");
}

Test(created, arguments_are_checked_against_the_table) {
    kl_kernel *kernel = create_scale();
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(1, 2.0F)), KL_ERROR_ARGUMENT,
          "takes 3 arguments, not 2");
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(1, 2.0, NULL)), KL_ERROR_ARGUMENT,
          "'a', is float of 4 bytes, not double");
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(1, 2, NULL)), KL_ERROR_ARGUMENT, "not int32_t");
    kl_kernel_destroy(kernel);
}

Test(created, arguments_are_checked_against_the_compiled_function) {
    write_file("src/k.cu", "struct P { int a[3]; }; __global__ void k(int n, P p) {}");
    kl_spec spec = {.name = "k",
                    .sources = KL_LIST(kl_source, {"src/k.cu", NULL}),
                    .grid_size = {"1"},
                    .block_size = {"1"}};
    kl_kernel *kernel;
    int three[3] = {0};
    OK(kl_kernel_create(&spec, &kernel));
    OK(kl_kernel_launch(kernel, NULL, KL_ARGS(1, KL_BYTES(three))));
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(1)), KL_ERROR_ARGUMENT,
          "takes 2 arguments, not 1");
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(1, 2)), KL_ERROR_ARGUMENT,
          "argument 2 has 12 bytes");
    kl_kernel_destroy(kernel);
    spec.parameters =
        KL_LIST(kl_parameter, {.name = "n", .type = KL_TYPE_INT64}, {.name = "p", .size = 12});
    OK(kl_kernel_create(&spec, &kernel));
    FAILS(kl_kernel_launch(kernel, NULL, KL_ARGS(1LL, KL_BYTES(three))), KL_ERROR_COMPILE,
          "'n' has 4 bytes");
    kl_kernel_destroy(kernel);
}

Test(created, a_bad_spec_is_refused) {
    kl_kernel *kernel;
    kl_spec spec = {.name = "k", .sources = KL_LIST(kl_source, {"absent.cu", NULL})};
    FAILS(kl_kernel_create(&spec, &kernel), KL_ERROR_FILE, "absent.cu");
    spec.sources = KL_LIST(kl_source, {"k.cu", "#define N 1\n__global__ void k(int) {}"});
    spec.block_size[0] = "2 * nope";
    FAILS(kl_kernel_create(&spec, &kernel), KL_ERROR_SPEC, "k: in '2 * nope': unknown name 'nope'");
    cr_assert_null(kernel);
    spec.block_size[0] = "N";
    FAILS(kl_kernel_create(&spec, &kernel), KL_ERROR_SPEC, "unknown name 'N'");
    cr_assert_null(strstr(kl_last_error(), "::"), "only klgen reads the source's constants");
    spec.block_size[0] = NULL;
    spec.defines = KL_LIST(kl_definition, {"N", "2"});
    OK(kl_kernel_create(&spec, &kernel));
    FAILS(kl_kernel_prepare(kernel, NULL, KL_NO_ARGS), KL_ERROR_COMPILE,
          "redefines the spec's macro 'N'");
    kl_kernel_destroy(kernel);
}

Test(created, kernels_can_be_listed_and_read) {
    kl_kernel *kernels[32];
    SAME(kl_kernel_list(NULL, 0), 12);
    SAME(kl_kernel_list(kernels, 32), 12);
    cr_assert(kernels[0] == kl_handle_fill() && kl_kernel_find("lookup") == kl_handle_lookup());
    size_t count;
    const kl_parameter *parameters = kl_kernel_parameters(kl_handle_fill(), &count);
    cr_assert(count == 2 && parameters[1].element_type == KL_TYPE_INT32);
    cr_assert_str_eq(parameters[1].type_name, "int *");
    cr_assert_str_eq(kl_kernel_spec(kl_handle_fill())->tune[1].name, "ITEMS");
}

Test(created, a_loop_compiles_once_for_the_device) {
    float *x = NULL;
    for (int64_t end = 0; end < 3; end++) {
        kl_status status;
        KL_PARALLEL_FOR(status, NULL, i, 1LL << 40, (1LL << 40) + 256 * end, (x), { x[i] = 1; });
        OK(status);
    }
    LAUNCHED(2, 256);
    SAME(fake.launches, 2);
    SAME(compiles(), 1);
}

Test(created, a_loop_runs_on_the_host_without_a_gpu) {
    fake.has_no_device = true;
    long squares[6] = {0};
    const int skipped = 3;
    kl_status status;
    KL_PARALLEL_FOR(status, POLICY(.location = KL_LOCATION_AUTO), i, 1, 5, (squares, skipped), {
        if (i == skipped)
            continue;
        squares[i] = i * i;
    });
    OK(status);
    static const long expected[6] = {0, 1, 4, 0, 16, 0};
    cr_assert_arr_eq(squares, expected, sizeof expected);
    CONTAINS(logged(), "running on the host");
}
