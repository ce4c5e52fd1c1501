#include "launch/addons.h"
#include "launch/create.h"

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
