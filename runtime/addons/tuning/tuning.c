#include "launch/addons.h"
#include "launch/create.h"
#include "launch/query.h"
#include "launch/symbols.h"

/* After those, so that the compiler compares what it repeats of them. */
#include "addons/tuning/tuning.h"

const kli_model *kli_kernel_model(const kl_kernel *kernel) {
    return &kernel->model;
}

const kli_code *kli_kernel_code(const kl_kernel *kernel) {
    return &kernel->code;
}

void kli_kernel_give_image(kl_kernel *kernel, const kli_image *image) {
    kernel->given_image = image;
}

kl_status kli_kernel_locate(kl_kernel *kernel, const kl_policy *policy, const kl_arg *args,
                            size_t count, kli_variable_place *places) {
    KLI_QUERY(q);
    KLI_TRY(kli_query_select(&q, kernel, policy, (kli_typed_args){args, count}, true));
    const kli_binary *binary = q.call.binary;
    for (size_t i = 0; i < kernel->model.symbol_count; i++) {
        const kli_place *place = binary ? binary->symbols.items[i] : NULL;
        places[i] =
            place ? (kli_variable_place){place->address, place->size} : (kli_variable_place){0};
    }
    return KL_OK;
}
