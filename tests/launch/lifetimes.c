/* What a context leaves behind. AddressSanitizer sees whether what has left the lists is freed. */
#include "fixture.h"
#include "launch/state.h"

SUITE(lifetimes);

static size_t count_states(const kl_kernel *kernel) {
    size_t count = 0;
    for (const kli_state *state = kernel->states; state; state = state->next)
        count++;
    return count;
}

static void use_all(int value) {
    OK(kl_set_lookup_table(NULL, &value, 1));
    for (int i = 0; i < 3; i++) {
        OK(kl_launch_lookup(NULL, 0, NULL));
        SAME(*(const int *)fake_symbol(LAST.function, "table"), value);
        OK(kl_launch_fill(NULL, 100 + value, NULL));
    }
}

Test(lifetimes, the_state_of_a_context_that_was_reset_is_freed) {
    for (int i = 0; i < 200; i++) {
        use_all(i);
        fake_reset_device(0);
    }
    SAME(count_states(kl_handle_fill()), 1);
    SAME(count_states(kl_handle_lookup()), 1);
    SAME(fake.unloads, 0);
}

Test(lifetimes, a_destroyed_context_goes_and_a_living_one_stays) {
    CUcontext lasting = fake_new_context(0);
    for (int i = 0; i < 50; i++) {
        CUcontext brief = fake_new_context(0);
        fake_make_current(brief);
        use_all(i);
        fake_make_current(lasting);
        brief->id = 0;
        use_all(i + 1000);
    }
    SAME(count_states(kl_handle_fill()), 2);
    SAME(fake.loads, 2 * 51);
}

Test(lifetimes, a_green_context_takes_over_from_one_that_has_ended) {
    for (int i = 0; i < 50; i++) {
        CUcontext green = fake_new_green_context(4);
        fake_make_current(green);
        use_all(i);
        fake_make_current(NULL);
        green->id = 0;
    }
    SAME(count_states(kl_handle_fill()), 1);
    SAME(fake.loads, 2);
}
