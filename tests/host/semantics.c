#include <stdlib.h>

#include "fixture.h"
#include "notes.h"

SUITE(semantics);

static void check(note_launcher launch) {
    Note *notes = take_notes(launch, KL_LOCATION_HOST);
    const char *report = unmet_expectations(notes, "on the host");
    free(notes);
    cr_assert(!*report, "%s", report);
    LACKS(logged(), "may differ");
}

#define AS_EXPECTED(name)                                                                          \
    Test(semantics, name) {                                                                        \
        check(kl_launch_##name##_with);                                                            \
    }
SEMANTICS(AS_EXPECTED)

Test(semantics, hold_with_clang_and_in_a_debug_build) {
    const note_launcher launchers[] = {kl_launch_barriers_with, kl_launch_lockstep_with,
                                       kl_launch_groups_with, kl_launch_halves_with};
    for (size_t i = 0; i < 2 * sizeof launchers / sizeof *launchers; i++) {
        setenv("CXX", i % 2 ? "clang++" : "g++", 1);
        OK(kl_configure_host_build(i % 2 ? KL_HOST_BUILD_FAST : KL_HOST_BUILD_DEBUG));
        check(launchers[i / 2]);
    }
}

Test(semantics, a_mismatch_is_reported) {
    Note *notes = take_notes(kl_launch_indices_with, KL_LOCATION_HOST);
    Note *changed = take_notes(kl_launch_indices_with, KL_LOCATION_HOST);
    cr_assert_str_empty(disagreements(notes, changed));
    changed[NOTES_PER_THREAD + 1].value++;
    CONTAINS(disagreements(notes, changed), "thread 1 has 532 (0x214) on the host, but 533");
    CONTAINS(unmet_expectations(changed, "here"), "but 532 (0x214) is expected");
    free(notes);
    free(changed);
}
