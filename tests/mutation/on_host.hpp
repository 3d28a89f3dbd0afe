/* Lets plain OpenCL C and CUDA compile as C++, to be run one thread after another. */
#include <math.h>
#include <stddef.h>
#include <sys/types.h>

#define __kernel
#define __global__
#define __global
#define __constant const
#define __sinf sinf

typedef unsigned char uchar;

struct sides {
    size_t x, y, z;
};
static sides gridDim, blockDim, blockIdx, threadIdx;
static size_t global_id[3], global_size[3];

#define get_global_id(d) global_id[d]
#define get_global_size(d) global_size[d]
#define mix(a, b, share) ((a) + ((b) - (a)) * (share))
#define atomic_inc(place) (++*(place))

template <typename Kernel> static void launch(sides global, sides local, Kernel kernel)
{
    size_t *const at = global_id;
    global_size[0] = global.x, global_size[1] = global.y, global_size[2] = global.z;
    blockDim = local;
    gridDim = {global.x / local.x, global.y / local.y, global.z / local.z};
    for (at[2] = 0; at[2] < global.z; at[2]++)
        for (at[1] = 0; at[1] < global.y; at[1]++)
            for (at[0] = 0; at[0] < global.x; at[0]++) {
                blockIdx = {at[0] / local.x, at[1] / local.y, at[2] / local.z};
                threadIdx = {at[0] % local.x, at[1] % local.y, at[2] % local.z};
                kernel();
            }
}

/* Converts to whatever pointer a kernel takes. */
struct any_pointer {
    void *bytes;
    template <typename T> operator T *() const
    {
        return static_cast<T *>(bytes);
    }
};

struct float4 {
    float x, y, z, w;
    float4() = default;
    float4(float all) : x(all), y(all), z(all), w(all) {}
    float4(float a, float b, float c, float d) : x(a), y(b), z(c), w(d) {}
};
#define make_float4 float4
#define LANEWISE(op)                                                                               \
    inline float4 operator op(float4 a, float4 b)                                                  \
    {                                                                                              \
        return {a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w};                                   \
    }                                                                                              \
    inline void operator op##=(float4 &a, float4 b)                                                \
    {                                                                                              \
        a = a op b;                                                                                \
    }
LANEWISE(+)
LANEWISE(-)
LANEWISE(*)

inline float4 clamp(float4 v, float low, float high)
{
    const auto one = [=](float x) { return fminf(fmaxf(x, low), high); };
    return {one(v.x), one(v.y), one(v.z), one(v.w)};
}

struct half {
    unsigned short bits;
};

inline float vload_half(size_t at, const half *from)
{
    const int exponent = from[at].bits >> 10 & 31, fraction = from[at].bits & 1023;
    const float size = exponent == 0 ? ldexpf(fraction, -24) : ldexpf(fraction + 1024, exponent - 25);
    return from[at].bits >> 15 ? -size : size;
}

inline void vstore_half(float value, size_t at, half *to)
{
    const float size = fabsf(value);
    const int exponent = size < ldexpf(1, -14) ? -14 : ilogbf(size);
    const float steps = (exponent + 14) * 1024 + rintf(ldexpf(size, 10 - exponent));
    to[at].bits = (value < 0) << 15 | static_cast<int>(fminf(steps, 31 * 1024));
}
