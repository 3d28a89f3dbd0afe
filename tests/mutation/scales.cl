/* Sums that cancel, in outputs whose values are of very different sizes. */
float dot16(__global const float *terms, __global const float *weights)
{
    float sum = 0.0f;
    for (int k = 0; k < 16; k++)
        sum += terms[k] * weights[k];
    return sum;
}

/* Most scores are masked. */
__kernel void masked(__global const float *in, __global const float *weights, __global float *out)
{
    const size_t i = get_global_id(0);
    if (i % 8 < 2)
        out[i] = 0.25f * dot16(in + i * 16, weights);
    else
        out[i] = -1e9f;
}

/* A row of small values for each row of large ones, over 24 decades. */
__kernel void decades(__global const float *in, __global const float *weights, __global float *out)
{
    const size_t i = get_global_id(0);
    const int row = i / 16 % 16;
    float scale = 1.0f;
    for (int k = 0; k < row; k++)
        scale = scale * 0.025f;
    if (row < 8)
        out[i] = scale * dot16(in + i * 16, weights);
    else
        out[i] = scale * dot16(in + i * 16, weights) + scale * 0.5f;
}

__kernel void tiny(__global const float *in, __global const float *weights, __global float *out)
{
    const size_t i = get_global_id(0);
    out[i] = 1e-25f * dot16(in + i * 16, weights);
}
