/* Which records a launch may use: conditions, fingerprints and unverified ones. */
#include "fixture.h"

SUITE(trust);

#define WITH(more, config, time)                                                                   \
    "{" more ", \"config\": [" config "], \"problem_size\": [1024], \"time\": " #time              \
    ", \"environment\": {\"device_name\": \"Fake GPU\"}}\n"
#define REQUIRING(condition, config, time)                                                         \
    "#if " WITH("\"requires\": \"" condition "\"", config, time)

static const char *own_fingerprint(void) {
    const char *listed = shell("\"$KLGEN\" list --json \"$TESTS/kernels/basic.yaml\"").output;
    return text_of("%.32s", strstr(listed, "\"fingerprint\": \"") + strlen("\"fingerprint\": \""));
}

static unsigned block_for(int n, uintptr_t address) {
    OK(kl_launch_fill(NULL, n, (int *)address));
    return LAST.config.blockDimX;
}

Test(trust, a_condition_is_checked_at_each_launch) {
    write_file("fill.wisdom",
               FILL_HEADER REQUIRING("n % 512 == 0 && alignment(out) >= 16", "32, 1", 1)
                   REQUIRING("address(out) == 4096", "256, 1", 2) RECORD("64, 1", "1024", 3));
    for (int i = 0; i < 5000; i++) {
        int n = 1024 + 256 * (int)random_below(3);
        uintptr_t address = random_below(4) ? 4096 + 4 * random_below(9) : 0;
        unsigned expected = n % 512 == 0 && address && address % 16 == 0 ? 32
                            : address == 4096                            ? 256
                                                                         : 64;
        for (uint64_t repeats = 1 + random_below(4); repeats; repeats--)
            SAME(block_for(n, address), expected);
    }
}

Test(trust, a_condition_that_arrives_later_is_heeded) {
    for (int i = 0; i < 4; i++)
        SAME(block_for(1024, 256), 128);
    write_file("fill.wisdom", FILL_HEADER REQUIRING("alignment(out) >= 16", "32, 1", 1));
    kl_wisdom_reload();
    for (int i = 0; i < 8; i++)
        SAME(block_for(1024, i < 4 ? 256 : 260), i < 4 ? 32 : 128);
}

Test(trust, a_condition_without_meaning_never_holds) {
    write_file("fill.wisdom", FILL_HEADER REQUIRING("m > 0", "32, 1", 1)
                                  REQUIRING("1 / (n - 1024) == 0", "64, 1", 2)
                                      WITH("\"requires\": true", "256, 1", 3));
    SAME(block_for(1024, 256), 128);
    CONTAINS(logged(), "fill.wisdom:2: ");
    CONTAINS(logged(), "fill.wisdom:4: \"requires\" must be an expression");
}

Test(trust, a_record_of_other_code_is_never_used_and_is_told_once) {
    write_file("fill.wisdom", FILL_HEADER WITH("\"fingerprint\": \"abc\"", "32, 1", 1));
    for (int i = 0; i < 2; i++) {
        SAME(block_for(1024, 0), 128);
        kl_wisdom_reload();
    }
    SAME(occurrences(logged(), "stale wisdom is not used"), 1);
    kl_configure_strict(true);
    FAILS(kl_launch_fill(NULL, 1024, NULL), KL_ERROR_STRICT, "tune it again");
}

Test(trust, a_record_with_the_fingerprint_wins_a_tie_but_not_under_other_options) {
    write_file("fill.wisdom", text_of(FILL_HEADER RECORD("64, 1", "1024", 1)
                                          WITH("\"fingerprint\": \"%s\"", "32, 1", 2),
                                      own_fingerprint()));
    SAME(block_for(1024, 0), 32);
    OK(kl_launch_fill_with(POLICY(.options = (const char *[]){"-DEXTRA=1", NULL}), 1024, NULL));
    LAUNCHED(16, 64);
    kl_selection chosen;
    OK(kl_kernel_selection(kl_handle_fill(), POLICY(.block_size = {64, 1, 1}), KL_ARGS(1024, NULL),
                           &chosen));
    SAME(chosen.line, 2);
}

Test(trust, an_unverified_record_gives_way_and_is_refused_when_strict) {
    write_file("fill.wisdom", FILL_HEADER WITH("\"verified\": false", "32, 1", 1));
    SAME(block_for(1024, 0), 32);
    write_file("fill.wisdom", FILL_HEADER WITH("\"verified\": false", "32, 1", 1)
                                  RECORD_ON("Other GPU", 80, "64, 1", "7", 9));
    kl_wisdom_reload();
    SAME(block_for(1024, 0), 64);
    kl_configure_strict(true);
    FAILS(kl_launch_fill(NULL, 1024, NULL), KL_ERROR_STRICT,
          "fill.wisdom:2: this record was never");
}

Test(trust, a_computed_key_gives_each_launch_its_file) {
    for (int kind = 1; kind <= 2; kind++)
        write_file(text_of("keyed_%d.wisdom", kind),
                   text_of("{\"version\": \"1.0\", \"key\": \"keyed@%d\", \"tunable_parameters\": "
                           "[\"threads\"]}\n" RECORD("%d", "1024", 1),
                           kind, 64 * kind));
    for (int i = 0; i < 30; i++) {
        int kind = i / 3 % 3;
        OK(kl_launch_keyed(NULL, kind, 1024, NULL));
        SAME(LAST.config.blockDimX, kind ? 64 * kind : 32);
    }
}
