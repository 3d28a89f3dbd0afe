/* Smooths each value towards a fixed point. `rounds` sets the work for each byte moved. */
extern "C" __global__ void relax(const float *before, float *after, int rounds)
{
    const size_t at = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float value = before[at];
    while (rounds-- > 0)
        value = fmaf(value, 0.9995f, 0.0001f);
    after[at] = value;
}
