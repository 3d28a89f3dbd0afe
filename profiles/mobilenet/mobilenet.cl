/* Images are SIDE x SIDE pixels of QUADS x 4 channels, channels innermost. Batch normalization is
 * folded into the weights and biases, as it is for inference. */

float4 relu6(float4 x)
{
    return clamp(x, 0.0f, 6.0f);
}

/* Each channel through its own 3x3 window, with zeros beyond the edge. */
__kernel void depthwise(__global const float4 *in, __global const float4 *window,
                        __global const float4 *bias, __global float4 *out)
{
    const size_t quad = get_global_id(0);
    const size_t pixel = get_global_id(1);
    const int x = pixel % SIDE;
    const int y = pixel / SIDE % SIDE;
    __global const float4 *centre = in + pixel * QUADS + quad;

    float4 sum = bias[quad];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            if (x + dx >= 0 && x + dx < SIDE && y + dy >= 0 && y + dy < SIDE)
                sum += centre[(dy * SIDE + dx) * QUADS] * window[(dy * 3 + dx + 4) * QUADS + quad];
    out[pixel * QUADS + quad] = relu6(sum);
}

/* Pixels x channels times channels x channels. Each weight that is loaded serves ROWS pixels. */
__kernel void pointwise(__global const float4 *in, __global const float4 *matrix,
                        __global const float4 *bias, __global float4 *out)
{
    const size_t quad = get_global_id(0);
    const size_t first = get_global_id(1) * ROWS;

    float4 sums[ROWS];
    for (int row = 0; row < ROWS; row++)
        sums[row] = bias[quad];
    for (int k = 0; k < QUADS; k++) {
        __global const float4 *w = matrix + 4 * k * QUADS + quad;
        const float4 w0 = w[0], w1 = w[QUADS], w2 = w[2 * QUADS], w3 = w[3 * QUADS];
        for (int row = 0; row < ROWS; row++) {
            const float4 v = in[(first + row) * QUADS + k];
            sums[row] += v.x * w0 + v.y * w1 + v.z * w2 + v.w * w3;
        }
    }
    for (int row = 0; row < ROWS; row++)
        out[(first + row) * QUADS + quad] = relu6(sums[row]);
}
