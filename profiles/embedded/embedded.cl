/* Fades each sample towards 500. It does so little that feeding it is what takes the time. */
__kernel void fade(__global const float *samples, __global float *faded, int passes)
{
    const size_t at = get_global_id(0);
    float level = samples[at];
    while (passes-- > 0)
        level = 0.999f * level + 0.5f;
    faded[at] = level;
}
