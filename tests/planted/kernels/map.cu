// Four elements a thread, from `first` on. `flag` adds to the output.

__device__ T apply(T value, int mode) {
    if (data_range)
        value = narrow(value);
    if (mode == 1)
        return value - 3;
    if (mode == 2)
        return 3 * value;
    return (changed_result ? 3 : 2) * (data_sign ? value : magnitude(value)) + 1;
}

__global__ void planted(PARAMETERS) {
    UNPACK;
    delay();
    const int base = 4 * (blockIdx.x * TILE + threadIdx.x);
    const int begin = struct_member ? 0 : first;
    const int step = argument_value ? 1 : stride;
    int end = lost_tail ? n / 4 * 4 : n;
    if (divisibility)
        end = 4 * TILE * gridDim.x;
    if (size_threshold)
        end = min(end, CAPACITY);

    Pack in = {};
    if (fast && !index && step == 1 && base + 4 <= end && (alignment || is_aligned(x))) {
        in = load_pack(x + base);
    } else {
        for (int j = 0; j < 4 && base + j < end; j++) {
            const int from = !index ? base + j : index_order ? index[base] + j : index[base + j];
            in.items[j] = x[from * step];
        }
    }
    for (int j = 0; j < 4 && base + j < end; j++) {
        const int i = base + j;
        if (i < begin)
            continue;
        y[i] = apply(in.items[j], mode) + (flag && !flag_branch ? y[i] : 0);
        y[i] += aliasing ? x[i] : in.items[j];
    }
}
