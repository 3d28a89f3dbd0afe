/* Filters with their whole window unrolled, as generated code has it: quick to run, and slow to
 * compile. The image is WIDTH pixels square, and wraps round at its edges. */
#define SIDE(apply, y)                                                                             \
    apply(-4, y) apply(-3, y) apply(-2, y) apply(-1, y) apply(0, y) apply(1, y) apply(2, y)        \
        apply(3, y) apply(4, y)
#define WINDOW(apply)                                                                              \
    SIDE(apply, -4) SIDE(apply, -3) SIDE(apply, -2) SIDE(apply, -1) SIDE(apply, 0)                 \
        SIDE(apply, 1) SIDE(apply, 2) SIDE(apply, 3) SIDE(apply, 4)

#define PIXEL(dx, dy) image[(y + WIDTH + dy) % WIDTH * WIDTH + (x + WIDTH + dx) % WIDTH]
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
        WINDOW(TAP)                                                                                \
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
