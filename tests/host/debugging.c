/* gdb and AddressSanitizer, on the program in buggy.c. */
#include "fixture.h"

SUITE(debugging);

static outcome run_buggy(const char *build, const char *runner, int bug) {
    return shell(text_of("KERNEL_LAUNCHER_LOCATION=host KERNEL_LAUNCHER_CACHE=cache "
                         "KERNEL_LAUNCHER_HOST_BUILD=%s %s '" BUGGY "' %d",
                         build, runner, bug));
}

#define GDB "gdb -nx -batch -ex 'set breakpoint pending on' "

Test(debugging, a_breakpoint_stops_at_its_line_with_the_variables) {
    outcome result =
        run_buggy("debug",
                  GDB "-ex 'break buggy.cu:9 if threadIdx.x == 21' -ex run "
                      "-ex 'print doubled' -ex 'print before[63]' -ex 'print bug' --args",
                  7);
    CONTAINS(result.output, "buggy<64> (bug=7, ");
    CONTAINS(result.output, "buggy.cu:9\n");
    CONTAINS(result.output, "$1 = 42\n$2 = 126\n$3 = 7\n");
}

Test(debugging, a_breakpoint_stops_in_a_fast_build_too) {
    CONTAINS(run_buggy("fast", GDB "-ex 'break buggy.cu:11' -ex run --args", 0).output,
             "buggy.cu:11\n");
}

Test(debugging, a_misaligned_access_is_an_error_in_a_debug_build) {
    CONTAINS(run_buggy("debug", "", 6).output,
             "buggy.cu:15: block (0, 0, 0), thread (0, 0, 0): misaligned address");
}

#ifdef __SANITIZE_THREAD__
Test(debugging, two_sanitizers_cannot_share_a_process) {
    CONTAINS(run_buggy("address", "", 0).output, "cannot have AddressSanitizer too");
}
#else
Test(debugging, the_sanitizer_reports_a_write_out_of_bounds_at_its_line) {
    outcome result = run_buggy("address", "", 0);
    cr_assert_eq(result.status, 0, "%s", result.output);
    CONTAINS(result.output, "the first is 126");
    for (int bug = 1; bug <= 5; bug++) {
        result = run_buggy("address", "", bug);
        cr_assert_neq(result.status, 0);
        CONTAINS(result.output, "ERROR: AddressSanitizer");
        CONTAINS(result.output, text_of("buggy.cu:%d", 8 + bug));
    }
}
#endif
