/* Each bad input gives status 1, and a message with the place and the cause. */
#include "../generator/fixture.h"

SUITE(errors);

static void refuses(const char *source, const char *spec, const char *place, const char *cause) {
    write_file("k.kl.h", "earlier output");
    outcome result = klgen(write_kernel(source, spec));
    cr_assert_eq(result.status, 1, "%s", result.output);
    CONTAINS(result.output, text_of("%s: error: ", place));
    CONTAINS(result.output, cause);
    cr_assert_str_eq(read_file("k.kl.h"), "earlier output");
}

#define CASE(name, source, spec, place, cause)                                                     \
    Test(errors, name) {                                                                           \
        refuses(source, spec, place, cause);                                                       \
    }

#define PLAIN "__global__ void k(int n, float *x) { x[0] = n; }\n"
#define TEMPLATE "template <class T, int N>\n__global__ void k(T *x) {}\n"
#define ENTRY "kernels:\n  k:\n    "
#define SPEC_CASE(name, lines, place, cause)                                                       \
    CASE(name, PLAIN, ENTRY lines "\n", "k.yaml:" place, cause)

SPEC_CASE(unknown_key, "blocksize: 1", "3:5",
          "did you mean 'block_size'?\n    3 |     blocksize: 1\n      |     ^\n")
SPEC_CASE(unknown_name, "tune: {threads: [1]}\n    block_size: 2 * thraeds", "4:21",
          "did you mean 'threads'?")
SPEC_CASE(unknown_name_in_quotes, "block_size: \"1 + device.warpsize\"", "3:22",
          "'device.warp_size'")
SPEC_CASE(unknown_attribute, "attributes: {cache_confg: 1}", "3:18", "'cache_config'")
SPEC_CASE(duplicate_key, "block_size: 1\n    block_size: 2", "4:5",
          "k.yaml:3:5: note: it was first given here")
SPEC_CASE(duplicate_value, "tune: {a: [1, 2, 1.0]}", "3:15", "values 1 and 3")
SPEC_CASE(default_not_a_value, "tune: {a: {values: [1, 2], default: 3}}", "3:41",
          "not among its values")
SPEC_CASE(default_restricted, "tune: {a: [1, 2]}\n    restrictions: [a > 1]", "4:20",
          "{a=1}, is invalid")
SPEC_CASE(default_too_large, "block_size: [64, 32]", "3:18", "max_threads_per_block")
SPEC_CASE(buffer_not_a_pointer, "buffers: {n: 1}", "3:15", "must be a pointer")
SPEC_CASE(buffer_unknown, "buffers: {y: 1}", "3:15", "no argument 'y'")
SPEC_CASE(buffer_length_unknown, "buffers: {x: 2 * nn}", "3:22", "did you mean 'n'?")
SPEC_CASE(priors_too_few, "tune: {a: {values: [1, 2], priors: [1]}}", "3:40",
          "2 values but 1 priors")
SPEC_CASE(tolerance_negative, "tolerance: {atol: -1}", "3:23", "0 or more")
SPEC_CASE(alignment_of_a_number, "problem_size: alignment(n)", "3:19", "'n' is no pointer")
SPEC_CASE(unknown_scratch, "scratch: [y]", "3:15", "'y', which is no buffer or variable")
SPEC_CASE(key_reads_a_tunable, "tune: {a: [1]}\n    tuning_key: {expression: a}", "4:30",
          "cannot depend on a tunable")
SPEC_CASE(pointer_in_expression, "problem_size: x", "3:19", "is a pointer")
SPEC_CASE(problem_size_tuned, "tune: {a: [1]}\n    problem_size: a", "4:19",
          "cannot depend on a tunable")
SPEC_CASE(both_grids, "grid_size: 1\n    grid_divisor: 1", "3:16", "not both")
SPEC_CASE(size_left_empty, "grid_divisor:", "3:5", "has no value")
SPEC_CASE(four_axes, "problem_size: [1, 2, 3, 4]", "3:29", "three axes")
SPEC_CASE(set_cycle, "set: {a: b, b: a + 1}", "3:20", "in terms of itself")
SPEC_CASE(name_taken, "set: {n: 1}", "3:11", "already the name of an argument")
SPEC_CASE(bare_type_as_macro, "defines: {REAL: float}", "3:21", "{text: ...}")
SPEC_CASE(chained_comparison, "restrictions: 1 < n < 9", "3:25", "a < b && b < c")
SPEC_CASE(huge_range, "tune: {a: {from: 0, to: 9000000000000}}", "3:15", "limit of 4096")
SPEC_CASE(decimal_comma, "tune:\n      a: 1,5", "4:10", "not one value")
SPEC_CASE(unknown_symbol, "symbols: [w]", "3:15", "no __constant__ or __device__ variable 'w'")
SPEC_CASE(unknown_example, "example: {m: 1}", "3:15", "no argument 'm'")
SPEC_CASE(unknown_input_type, "inputs: {w: Weights}", "3:17", "'Weights'")
SPEC_CASE(missing_header, "headers: [absent.h]", "3:15", "cannot find the header")
SPEC_CASE(yaml_conditional, "block_size: n > 1 ? 2 : 3", "3:27", "'? :' in quotes")
SPEC_CASE(yaml_conditional_item, "restrictions:\n      - n ? 1 : 0", "4:9",
          "put the expression in quotes")
SPEC_CASE(yaml_negation, "restrictions:\n      - !n", "4:9", "as a tag")
SPEC_CASE(yaml_comma, "block_size: [min(n, 2), 1]", "3:18", "ends an item at each comma")
SPEC_CASE(yaml_nesting, "set: [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "3:39", "limit of 32")
CASE(member_without_its_struct, "struct P { int n; };\n__global__ void k(P p) {}\n",
     ENTRY "problem_size: n\n", "k.yaml:3:19", "did you mean 'p.n'?")
SPEC_CASE(constant_without_colons, "block_size: HALO", "3:17", "needs '::' before it")
SPEC_CASE(divisor_zero, "tune: {a: [4]}\n    grid_divisor: a / 64", "4:19",
          "is 0 for the default, {a=4}")
SPEC_CASE(key_cut_short, "grid_div: 1", "3:5", "did you mean 'grid_divisor'?")
SPEC_CASE(axes_in_parentheses, "block_size: (8, max(n, 4))", "3:17", "as a list: [x, y]")
SPEC_CASE(yaml_no_space, "block_size: 1\n    grid_size:[1]\n    auto: false", "4:5",
          "a space after the ':'")
SPEC_CASE(yaml_unclosed, "block_size: [1, 2\n    grid_size: [1]", "4:14",
          "bracket on line 3 closed")
SPEC_CASE(yaml_indented_less, "block_size: 1\n   grid_size: 1", "4:4", "indent this line")
SPEC_CASE(yaml_indented_more, "block_size: 1\n     grid_size: 1", "4:15", "indent this line")
CASE(yaml_tab, PLAIN, "kernels:\n\tk: {}\n", "k.yaml:2:1", "not tabs")
CASE(yaml_latin1, PLAIN, "# caf\xE9 \nkernels: {}\n", "k.yaml:1:7", "UTF-8")
CASE(yaml_alias_bomb, PLAIN,
     "a: &a [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]\nb: &b "
     "[*a,*a,*a,*a,*a,*a,*a,*a,*a,*a,*a,*a,*a,*a,*a,*a]\n"
     "c: &c [*b,*b,*b,*b,*b,*b,*b,*b,*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d "
     "[*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c,*c]\n"
     "e: [*d,*d,*d,*d,*d,*d,*d,*d,*d,*d,*d,*d,*d,*d,*d,*d]\n",
     "k.yaml:5:4", "limit of 500000")
CASE(missing_source, PLAIN, "source: absent.cu\n", "k.yaml:1:9", "cannot read absent.cu")
CASE(no_kernels, "int main() {}\n", NULL, "k.cu:1:1", "no __global__ function")
CASE(unknown_kernel, "namespace a { " PLAIN "}", "kernels: {k: }", "k.yaml:1:11",
     "did you mean 'a::k'?")
CASE(not_a_kernel, "__device__ void k() {}", "kernels: {k: }", "k.yaml:1:11", "not a __global__")
CASE(hidden_kernel, "#ifdef FAST\n" PLAIN "#endif\n", "kernels: {k: }", "k.yaml:1:11",
     "k.cu:1:1: note: this branch is not taken")
CASE(colliding_names, PLAIN, "defaults: {function: k}\nkernels:\n  a:\n  a_with:\n", "k.yaml:4:3",
     "'kl_launch_a_with' is taken")
CASE(overloaded, PLAIN "__global__ void k(int) {}", "kernels: {k: }", "k.yaml:1:11",
     "pick one with 'signature")
CASE(no_such_overload, PLAIN "__global__ void k(int) {}", ENTRY "signature: [char]", "k.yaml:3:16",
     "names no one kernel")
CASE(template_argument_missing, TEMPLATE, ENTRY "template: {T: int}", "k.yaml:2:3",
     "'N' has no argument")
CASE(template_argument_unknown, TEMPLATE, ENTRY "template: {t: int, N: 1}", "k.yaml:3:16",
     "did you mean 'T'?")
CASE(template_type_unknown, TEMPLATE, ENTRY "template: {T: flaot, N: 1}", "k.yaml:3:15", "'flaot'")
CASE(arg_names_count, "template <class... A> __global__ void k(A... a) {}",
     ENTRY "template: {A: [int]}\n    arg_names: [p, q]", "k.yaml:4:16", "pack has 1")
CASE(broken_body, "__global__ void k(int n) {\n    n = missing;\n}\n", NULL, "k.cu:2:9",
     "\"missing\" is undefined")
CASE(unresolved_typedef, "typedef Unknown real;\n__global__ void k(real x) {}", NULL, "k.cu:1:9",
     "the signature of 'k' depends")
CASE(unresolved_member, "struct P { Unknown u; };\n__global__ void k(P *p) {}", NULL, "k.cu:1:12",
     "'Unknown'")
CASE(type_from_missing_header,
     "#include <config_nowhere.h>\n#ifdef WIDE\ntypedef double real;\n#else\ntypedef float "
     "real;\n#endif\n__global__ void k(real x) {}\nint main() {}",
     NULL, "k.cu:2:8", "a missing header may define")
CASE(type_follows_template_tunable, TEMPLATE, ENTRY "tune: {T: [float, int], N: [1]}", "k.cu:2:22",
     "changes with the tunable T='int'")
CASE(type_follows_two_macros,
     "#if A && B\ntypedef int T;\n#else\ntypedef float T;\n#endif\n__global__ void k(T x) {}",
     ENTRY "tune: {A: [0, 1], B: [0, 1]}", "k.cu:6:21", "A=1, B=1")
CASE(type_follows_baked_value, "struct P { int a[N]; };\n__global__ void k(int n, P p) {}",
     ENTRY "defines: {N: n}", "k.cu:2:28", "baked in")
CASE(virtual_class, "struct V { __device__ virtual void f(); };\n__global__ void k(V v) {}", NULL,
     "k.cu:2:21", "virtual")
CASE(member_pointer, "struct S { int a; };\n__global__ void k(int S::*m) {}", NULL, "k.cu:2:27",
     "C has no such type")
CASE(reference_member, "struct S { int &a; };\n__global__ void k(S s) {}", NULL, "k.cu:2:21",
     "'a' is a reference")
CASE(const_symbol, "__constant__ const int w = 1;\n" PLAIN, ENTRY "symbols: [w]", "k.yaml:3:15",
     "is const")
CASE(macro_redefined, "#define TILE 8\n" PLAIN, ENTRY "tune: {TILE: [8, 16]}", "k.cu:1:9",
     "inside #ifndef TILE")
CASE(set_name_tested, "#if tile > 4\n#endif\n" PLAIN, ENTRY "set: {tile: 8}", "k.cu:1:5",
     "a 'set' name")
CASE(macro_clashes, "__global__ void k(int *x) {\n    int threads = blockDim.x;\n}",
     ENTRY "tune: {threads: [32]}", "k.cu:2:9", "'macro: false'")
CASE(macro_clashes_with_argument, PLAIN, ENTRY "defines: {n: n}", "k.cu:1:23", "rename the macro")
CASE(pragma_unknown, "#pragma kernel tnue(a = 1)\n" PLAIN, NULL, "k.cu:1:16",
     "did you mean 'tune'?")
CASE(pragma_expression, "#pragma kernel block_size(1 + m)\n" PLAIN, NULL, "k.cu:1:31",
     "unknown name 'm'")
CASE(pragma_astray, "#pragma kernel block_size(1)\nstruct S {};\n" PLAIN, NULL, "k.cu:1:1",
     "just before a __global__")
CASE(nested_launch, PLAIN "__global__ void outer() { k<<<1, 1>>>(1, 0); }", NULL, "k.cu:2:27",
     "dynamic parallelism is not supported")

Test(errors, a_spec_past_the_size_limit) {
    write_kernel(PLAIN, "");
    succeeds(shell("truncate -s 1G k.yaml"));
    CONTAINS(klgen("k.yaml").output, "limit of 4 MiB");
}

Test(errors, a_wrong_call_gives_status_2) {
    static const char *const calls[] = {"",
                                        "--nope k.cu",
                                        "-o",
                                        "list -o x k.cu",
                                        "--arch ninety k.cu",
                                        "init a.cu b.cu",
                                        "explain k.cu",
                                        "explain k.cu --cc 90 --size 1x"};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
        SAME(klgen(calls[i]).status, 2);
}

Test(errors, likely_slips_get_a_warning) {
    const char *source = "#ifndef PAD\n#define PAD 0\n#endif\n"
                         "__global__ void k(int n, float *x) { x[0] = PAD; }\n";
#define WARNINGS(lines) succeeds(klgen(write_kernel(source, ENTRY lines "\n")))
    CONTAINS(WARNINGS("tune: {PADD: [0, 1]}"), "k.yaml:3:12: warning: neither 'k' nor its launch "
                                               "uses the tunable 'PADD'; did you mean 'PAD'?");
    CONTAINS(WARNINGS("tune: {pad: [0, 1]}"), "did you mean 'PAD'?");
    CONTAINS(WARNINGS("tune: {PADS: [1, 2]}\n    block_size: PADS"),
             "but not its code; did you mean 'PAD'?");
    LACKS(WARNINGS("tune: {pad: {values: [1, 2], macro: false}}\n    block_size: pad"), "warning");
    LACKS(WARNINGS("tune: {PAX: [1, 2], other: [1]}\n    block_size: PAX"), "warning");
#define MODES "tune: {mode: [fast, fast2]}\n    restrictions: "
    CONTAINS(WARNINGS(MODES "mode != 'fats'"),
             "k.yaml:4:19: warning: this comparison never finds 'fats'; did you mean 'fast'?");
    LACKS(WARNINGS(MODES "mode != 'fast2'"), "warning");
    write_file("shared.yaml", "restrictions: mode != 'tile32'\n");
    LACKS(WARNINGS("include: shared.yaml\n    tune: {mode: [tile16]}"), "warning");
#define TYPES "for: {T: [float, double]}\n    shared_memory: "
    CONTAINS(WARNINGS(TYPES "8 * (T == 'Double')"), "did you mean 'double'?");
    LACKS(WARNINGS(TYPES "8 * (T == 'float2')"), "warning");
#define SQUARE "problem_size: [n, n]\n    block_size: [8, 4]\n    grid_divisor: "
    CONTAINS(WARNINGS(SQUARE "8"), "k.yaml:5:19: warning: grid_divisor has no y axis");
    LACKS(WARNINGS(SQUARE "[8, 1]"), "warning");
}
