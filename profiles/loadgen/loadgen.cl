/* Stands in for a model: each pass needs the one before, so an item takes a while on any device. */
__kernel void answer(__global const uint *queries, __global uint *answers, int passes)
{
    const size_t at = get_global_id(0);
    uint state = queries[at];
    while (passes-- > 0)
        state = (state ^ state >> 15) * 1664525u + 1013904223u;
    answers[at] = state;
}
