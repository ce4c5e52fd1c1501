#include "statistics.h"

#include "support.h"

Test(statistics, one_disturbed_sample_moves_neither_the_median_nor_the_noise) {
    summary found = summarise((double[]){5, 900, 4, 3, 2}, 5);
    cr_assert(found.median == 4 && found.noise == 0.5);
}

Test(statistics, a_gain_must_exceed_the_noise_of_both_times) {
    cr_assert(is_chance_gain((summary){6, 0.3}, (summary){10, 0.4}));
    cr_assert(!is_chance_gain((summary){4, 0.3}, (summary){10, 0.4}));
    cr_assert(!is_chance_gain((summary){6, 0.3}, (summary){10, 0}));
    cr_assert(is_chance_gain((summary){10, 0}, (summary){10, 0}));
}
