/* Filters with their whole window unrolled, as generated code has it: quick to run, and slow to
 * compile. The image is WIDTH pixels square, and wraps round at its edges. */
#define ROW(y) TAP(-3, y) TAP(-2, y) TAP(-1, y) TAP(0, y) TAP(1, y) TAP(2, y) TAP(3, y)
#define WINDOW ROW(-3) ROW(-2) ROW(-1) ROW(0) ROW(1) ROW(2) ROW(3)

#define PIXEL(dx, dy) image[(y + (WIDTH + dy)) % WIDTH * WIDTH + (x + (WIDTH + dx)) % WIDTH]
#define TAP(dx, dy)                                                                                \
    {                                                                                              \
        const float value = PIXEL(dx, dy);                                                         \
        const float weight = WEIGHT(value - centre) / (1 + dx * dx + dy * dy);                     \
        sum += weight * value;                                                                     \
        weights += weight;                                                                         \
    }

/* A weighted mean of the window, where WEIGHT says how much a difference from the centre counts. */
#define FILTER(name)                                                                               \
    __kernel void name(__global const float *in, __global float *out)                              \
    {                                                                                              \
        const uint x = get_global_id(0);                                                           \
        const uint y = get_global_id(1);                                                           \
        const size_t first = get_global_id(2) * WIDTH * WIDTH;                                     \
        __global const float *image = in + first;                                                  \
        const float centre = PIXEL(0, 0);                                                          \
        float sum = 0.0f;                                                                          \
        float weights = 0.0f;                                                                      \
        WINDOW                                                                                     \
        out[first + y * WIDTH + x] = sum / weights;                                                \
    }

#define WEIGHT(difference) exp(-4.0f * (difference) * (difference))
FILTER(bilateral)
#undef WEIGHT

#define WEIGHT(difference) rsqrt(0.01f + (difference) * (difference))
FILTER(flatten)
#undef WEIGHT

#define WEIGHT(difference) (1.5f + cos(3.0f * (difference)))
FILTER(soften)
