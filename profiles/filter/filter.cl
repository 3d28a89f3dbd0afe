/* A finite impulse response filter, one thread for each sample of each block. A block of input
 * starts with the TAPS - 1 samples that came before it, so that blocks don't depend on each other. */
__kernel void fir(__global const float *in, __constant float *response, __global float *out)
{
    const size_t samples = get_global_size(0);
    const size_t sample = get_global_id(0);
    const size_t block = get_global_id(1);
    __global const float *oldest = in + block * (samples + TAPS - 1) + sample;

    float sum = 0.0f;
    for (int age = 0; age < TAPS; age++)
        sum += response[age] * oldest[TAPS - 1 - age];
    out[block * samples + sample] = sum;
}
