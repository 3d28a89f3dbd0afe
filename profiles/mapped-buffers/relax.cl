/* Smooths each value towards a fixed point. `rounds` sets the work for each byte moved. */
__kernel void relax(__global const float *before, __global float *after, int rounds)
{
    const size_t at = get_global_id(0);
    float value = before[at];
    while (rounds-- > 0)
        value = fma(value, 0.9995f, 0.0001f);
    after[at] = value;
}
