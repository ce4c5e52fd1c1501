/* Usage: convolution [WIDTH HEIGHT] */
#include "../example.h"
#include "convolution.kl.h"

enum {
    FILTER = 15,
    CHECKED_PIXEL_STEP = 61
};

static int width, height;
static float *device_output, *device_input;

static kl_status launch(const kl_policy *policy) {
    return kl_launch_convolution_with(policy, width, height, device_output, device_input);
}

int main(int argc, char **argv) {
    width = size_argument(argc, argv, 1, 4096, 200);
    height = size_argument(argc, argv, 2, 4096, 150);
    const size_t pitch = (size_t)width + FILTER - 1;
    const size_t input_count = pitch * ((size_t)height + FILTER - 1),
                 output_count = (size_t)width * (size_t)height;
    float *weights = random_floats((size_t)FILTER * FILTER);
    float *input = random_floats(input_count);
    float *output = host_array(output_count, sizeof *output);
    device_input = device_copy(input, input_count * sizeof *input);
    device_output = device_copy(output, output_count * sizeof *output);

    check(kl_set_convolution_weights(NULL, weights, (size_t)FILTER * FILTER));
    check(launch(NULL));

    check(kl_memcpy(output, device_output, output_count * sizeof *output));
    size_t wrong = 0;
    size_t checked = 0;
    for (size_t i = 0; i < output_count; i += CHECKED_PIXEL_STEP, checked++) {
        const float *corner = input + i / (size_t)width * pitch + i % (size_t)width;
        double sum = 0;
        for (size_t j = 0; j < (size_t)FILTER * FILTER; j++)
            sum += (double)weights[j] * corner[j / FILTER * pitch + j % FILTER];
        wrong += differs(output[i], sum, 1e-4);
    }
    report_gain("convolution", launch, kl_handle_convolution(),
                KL_ARGS(width, height, device_output, device_input));
    check(kl_free(device_input));
    check(kl_free(device_output));
    free(weights);
    free(input);
    free(output);
    return verdict("convolution", wrong, checked);
}
