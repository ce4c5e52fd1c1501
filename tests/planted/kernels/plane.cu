// A 2-D stencil with a border of zeros, in rows of `pitch` with `ghost` cells around them.

__global__ void planted(PARAMETERS) {
    UNPACK;
    delay();
    const int i = blockIdx.x * TILE + threadIdx.x, j = blockIdx.y * TILE + threadIdx.y;
    if (i >= n || j >= (one_axis ? m / TILE * TILE : m))
        return;
    const int row = argument_relation ? n + 2 * ghost : pitch;
    const int margin = struct_member ? 1 : ghost;
    const int at = (j + margin) * row + i + margin;
    if (i == 0 || j == 0 || i == n - 1 || j == m - 1) {
        if (!unwritten_region)
            y[at] = 0;
        return;
    }
    const int across = changed_result ? 1 : row;
    T total = 1 + 4 * x[at] + x[at - 1] + x[at + 1] + x[at - across] + x[at + across];
    // The tiles at the edge have code of their own, where the flag was forgotten.
    const bool is_whole = (blockIdx.x + 1) * TILE <= n && (blockIdx.y + 1) * TILE <= m;
    if (flag && (is_whole || !flag_branch))
        total -= 8 * x[at];
    y[at] = old_output ? y[at] + total : total;
}
