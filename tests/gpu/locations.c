/* The host gives what the GPU gives: integers exactly, and floats within a tolerance. */
#include <stdlib.h>

#include "fixture.h"
#include "notes.h"

SUITE(locations);

static void compare(note_launcher launch) {
    Note *on_gpu = take_notes(launch, KL_LOCATION_DEVICE);
    Note *on_host = take_notes(launch, KL_LOCATION_HOST);
    const char *report =
        text_of("%s%s", unmet_expectations(on_gpu, "on the GPU"), disagreements(on_host, on_gpu));
    free(on_gpu);
    free(on_host);
    cr_assert(!*report, "\n%s", report);
}

#define AGREE(name)                                                                                \
    Test(locations, agree_on_##name) {                                                             \
        compare(kl_launch_##name##_with);                                                          \
    }
SEMANTICS(AGREE)
