/* Records and captures that were never probed, or are of other code. */
#include "fixture.h"

SUITE(renewing);

#define RUN "run -t 60 -- \"$TUNED_APP\" 256 2000"

Test(renewing, an_unverified_record_lets_the_capture_be_tuned_and_replaces_nothing) {
    capture_update();
    kltune(0, "update_1000.json -n 2 --no-verify");
    LACKS(kltune(0, "update_1000.json -n 2"), "skipped");
    const char *verified = read_file("update.wisdom");
    LACKS(verified, "verified");
    kltune(0, "update_1000.json -n 2 --no-verify --force");
    CONTAINS(read_file("update.wisdom"), verified);
}

Test(renewing, run_probes_records_without_a_fingerprint_and_writes_them_anew) {
    kltune(0, RUN);
    shell("sed -i 's/\"fingerprint\": \"[0-9a-f]*\", //; 2{p;s/\\[256, 1, 1\\]/[5000]/}' "
          "update.wisdom");
    LACKS(read_file("update.wisdom"), "fingerprint");
    CONTAINS(kltune(0, RUN), "probed 1 older record of other sizes");
    const char *wisdom = read_file("update.wisdom");
    CONTAINS(wisdom, "[5000]");
    SAME(occurrences(wisdom, "\"config\""), 2);
    SAME(occurrences(wisdom, "\"fingerprint\""), 2);
    shell("sed -i '/\\[5000\\]/s/\"fingerprint\"/\"other\"/' update.wisdom");
    CONTAINS(kltune(0, RUN), "probed 1 older record of other sizes");
}

Test(renewing, a_capture_of_other_code_is_set_aside_and_displaces_no_record) {
    shell("KERNEL_LAUNCHER_CAPTURE=update \"$TUNED_APP\" 1000 1");
    edit_file("update_1000.json", "\"fingerprint\": \"", "\"fingerprint\": \"0");
    shell("cp update_1000.json older.json");
    shell("KERNEL_LAUNCHER_CAPTURE=update \"$TUNED_APP\" 1000 1");
    SAME(count_files("update_1000.json.old-*"), 1);
    kltune(0, "update_1000.json -n 2");
    const char *current = read_file("update.wisdom");
    kltune(0, "older.json -n 2 --force");
    CONTAINS(read_file("update.wisdom"), current);
    SAME(occurrences(read_file("update.wisdom"), "\"config\""), 2);
}

Test(renewing, baked_values_are_captured_and_tuned_apart) {
    OK(kl_configure_capture("update"));
    OK(kl_set_update_factors(NULL, (const float[]){2, 30}, 2));
    for (int i = 0; i < 4; i++)
        OK(kl_launch_update(NULL, i % 2 ? 2 : 3, N, numbers(N, 1, true), numbers(N, 5, true)));
    SAME(count_files("update_1000*.json"), 2);
    LACKS(kltune(0, "update_1000*.json -n 2"), "skipped");
    kl_wisdom_reload();
    kl_selection chosen[2];
    for (int i = 0; i < 2; i++) {
        OK(kl_kernel_selection(kl_handle_update(), NULL, KL_ARGS((float)(2 + i), N, NULL, NULL),
                               &chosen[i]));
        SAME(chosen[i].match, KL_MATCH_EXACT);
    }
    cr_assert_neq(chosen[0].line, chosen[1].line);
}
