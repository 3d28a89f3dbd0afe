/* Draws a frame of interfering ripples. It reads nothing, and writes each pixel once. */
extern "C" __global__ void draw(float4 *frames, int width, int height)
{
    const int x = blockIdx.x * blockDim.x + threadIdx.x;
    const int y = blockIdx.y;
    const int frame = blockIdx.z;
    const float u = (x + 0.5f) / width;
    const float v = (y + 0.5f) / height;
    const float phase = 0.1f * frame;
    const float left = __sinf(40 * hypotf(u - 0.3f, v - 0.5f) - phase);
    const float right = __sinf(40 * hypotf(u - 0.7f, v - 0.5f) - phase);
    /* A warp writes 512 adjacent bytes, which cross the link in full packets. */
    frames[((size_t)frame * height + y) * width + x] =
        make_float4(left, right, 0.5f * (left + right), 1);
}
