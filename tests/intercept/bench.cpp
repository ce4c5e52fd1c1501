// The host's time for an intercepted launch, as a ratio to a plain <<<>>> in the same run.
#include <cuda_runtime.h>
#include <kl/kl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <vector>

void launch_plain(int count, cudaStream_t stream, float *const *buffers);
void launch_intercepted(int count, cudaStream_t stream, float *const *buffers);

enum {
    BATCH = 200,
    PAIRS = 301
};

static cudaStream_t stream;
static float *buffers[3];

static int variants;

static void count_variants(kl_log_level, const char *message, void *) {
    variants += strstr(message, "compiled {kl_") || strstr(message, "} is in the cache");
}

static double time_of(decltype(launch_plain) launch) {
    auto start = std::chrono::steady_clock::now();
    launch(BATCH, stream, buffers);
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    cudaStreamSynchronize(stream);
    return seconds.count();
}

static void measure(const char *label, const char *tunable) {
    if (tunable)
        std::ofstream("add.wisdom")
            << R"({"version": "1.0", "key": "add", "tunable_parameters": [")" << tunable << "\"]}\n"
            << R"({"config": [1], "problem_size": [32], "time": 1})" << "\n";
    kl_wisdom_reload();
    std::vector<double> ratios;
    for (int i = 0; i < PAIRS; i++) {
        double plain = time_of(launch_plain);
        ratios.push_back(time_of(launch_intercepted) / plain);
    }
    std::sort(ratios.begin(), ratios.end());
    printf("%-32s %.3f\n", label, ratios[PAIRS / 2]);
}

int main() {
    kl_configure_log(KL_LOG_DEBUG);
    kl_configure_log_callback(count_variants, nullptr);
    cudaStreamCreate(&stream);
    for (float *&buffer : buffers)
        cudaMalloc(&buffer, 32 * sizeof(float));
    measure("no record", nullptr);
    measure("a record", "kl_min_blocks");
    measure("kl_restrict, with three pointers", "kl_restrict");
    remove("add.wisdom");
    if (variants != 2)
        puts("the records were not used, so these figures are void");
    return variants != 2 || cudaGetLastError() != cudaSuccess;
}
