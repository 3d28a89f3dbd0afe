/* Lets plain OpenCL C compile as CUDA. */
#define __kernel extern "C" __global__
#define __global
#define __constant const
#define ALONG(d, vector) ((size_t)((d) == 0 ? (vector).x : (d) == 1 ? (vector).y : (vector).z))
#define get_global_id(d) (ALONG(d, blockIdx) * ALONG(d, blockDim) + ALONG(d, threadIdx))
#define get_global_size(d) (ALONG(d, gridDim) * ALONG(d, blockDim))
#define mix(a, b, share) ((a) + ((b) - (a)) * (share))
#define atomic_inc(place) atomicAdd(place, 1U)
#define vload_half(at, from) __half2float((from)[at])
#define vstore_half(value, at, to) ((to)[at] = __float2half(value))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
