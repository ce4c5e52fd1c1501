// Moves particles: a large position in x, and a small velocity in y. `flag` turns them round.

__global__ void planted(PARAMETERS) {
    UNPACK;
    delay();
    const int i = blockIdx.x * TILE + threadIdx.x;
    if (i >= n)
        return;
    Element particle = x[i];
    const int count = divisibility ? steps / 4 * 4 : argument_value ? max(steps, 1) : steps;
    for (int step = 0; step < count; step++)
        particle.x += 100 * particle.y + 500;
    if (flag && !(flag_branch && steps % 2))
        particle.y = 0 - particle.y;
    if (changed_result)
        particle.y -= particle.y / 16;
    y[i].x = particle.x;
    // In place, a velocity that has not changed is there already.
    if (flag || !aliasing)
        y[i].y = particle.y;
}
