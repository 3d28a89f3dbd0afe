/* A weighted mean of a window, in elements of type T that are summed as WIDE. Each row of 32 ends in
 * a border of zeros. */
__kernel void window_mean(__global const T *in, __global const T *weights, __global T *means)
{
    const size_t i = get_global_id(0);
    const size_t row = i / 32;
    const size_t column = i % 32;
    WIDE sum = 0;
    for (int k = 0; k < 4; k++) {
        if (column + k < 32) {
            WIDE term = LOAD(in, row * 32 + column + k);
            sum += term * LOAD(weights, k);
        }
    }
    if (column < 28)
        STORE(means, i, sum / 16);
    else
        STORE(means, i, 0);
}

__kernel void larger_of_pair(__global const T *means, __global T *out)
{
    const size_t i = get_global_id(0);
    WIDE left = LOAD(means, i);
    WIDE right = LOAD(means, i ^ 4);
    STORE(out, i, left >= right ? left : right);
}
