// A CUDA program that knows nothing of klgen: it pools an image, and prints the time and a
// checksum.
#include <cstdio>
#include <vector>

__global__ void pool(const int *in, int *out, int width, int height, int window) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    int columns = width / window;
    if (index >= columns * (height / window))
        return;
    out[index] = 0;
    for (int y = 0; y < window; y++)
        for (int x = 0; x < window; x++)
            out[index] += in[(index / columns * window + y) * width + index % columns * window + x];
}

int main() {
    const int side = 6144, window = 3, count = side / window * (side / window), launches = 200;
    std::vector<int> image(side * side), pooled(count);
    for (size_t i = 0; i < image.size(); i++)
        image[i] = (int)(i % 251);
    int *in, *out;
    if (cudaMalloc(&in, image.size() * sizeof(int)) != cudaSuccess) {
        puts("there is no GPU");
        return 77;
    }
    cudaMalloc(&out, count * sizeof(int));
    cudaMemcpy(in, image.data(), image.size() * sizeof(int), cudaMemcpyHostToDevice);

    cudaEvent_t start, end;
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    for (int i = -1; i < launches; i++) {
        if (i == 0)
            cudaEventRecord(start);
        pool<<<(count + 255) / 256, 256>>>(in, out, side, side, window);
    }
    cudaEventRecord(end);
    cudaMemcpy(pooled.data(), out, count * sizeof(int), cudaMemcpyDeviceToHost);
    float milliseconds;
    cudaEventElapsedTime(&milliseconds, start, end);
    unsigned checksum = 0;
    for (int value : pooled)
        checksum = checksum * 31 + value;
    printf("%.1f us a launch, checksum %u\n", 1000 * milliseconds / launches, checksum);
    return cudaGetLastError() != cudaSuccess;
}
