/* The kernels in profiles/, on the CPU device, against plain C that takes one item at a time. */
#include "suite.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/pcg32.h"
#include "tests/plain/opencl.h"

enum {
    BATCH = 3,
    MOST_ARRAYS = 8
};

typedef struct array {
    float *host;
    cl_mem device;
    size_t count;
} array;

typedef struct rig {
    plain_cl cl;
    cl_command_queue queue;
    gt_pcg32 random;
    array arrays[MOST_ARRAYS];
    size_t array_count;
} rig;

static rig rig_open(const char *path, const char *options)
{
    rig r = {.cl = plain_open(CL_DEVICE_TYPE_CPU, path, options), .random = gt_pcg32_seeded(1, 1)};
    r.queue = plain_queue(&r.cl);
    return r;
}

static void rig_close(const rig *r)
{
    for (size_t i = 0; i < r->array_count; i++)
        MUST(clReleaseMemObject(r->arrays[i].device));
    MUST(clReleaseCommandQueue(r->queue));
    plain_close(&r->cl);
}

/* The same random values on the host and on the device. */
static const array *array_new(rig *r, size_t count, double low, double high)
{
    ck_assert_uint_lt(r->array_count, MOST_ARRAYS);
    array *a = &r->arrays[r->array_count++];
    a->count = count;
    a->host = GT_NEW(test_arena(), float, count);
    for (size_t i = 0; i < count; i++)
        a->host[i] = (float)(low + (high - low) * gt_pcg32_unit(&r->random));
    a->device = plain_buffer(&r->cl, CL_MEM_COPY_HOST_PTR, count * sizeof(float), a->host);
    return a;
}

typedef struct launch {
    const char *kernel;
    const array *arguments[MOST_ARRAYS]; /* NULL stands for `number` */
    cl_int number;
    size_t global[2];
    size_t local[2];
} launch;

static void run(const rig *r, launch l)
{
    cl_kernel kernel = plain_kernel(&r->cl, l.kernel);
    cl_uint count = 0;
    MUST(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL));
    for (cl_uint i = 0; i < count; i++) {
        if (l.arguments[i] != NULL)
            MUST(clSetKernelArg(kernel, i, sizeof(cl_mem), &l.arguments[i]->device));
        else
            MUST(clSetKernelArg(kernel, i, sizeof l.number, &l.number));
    }
    MUST(clEnqueueNDRangeKernel(r->queue, kernel, 2, NULL, l.global, l.local, 0, NULL, NULL));
    MUST(clFinish(r->queue));
    MUST(clReleaseKernel(kernel));
}

/* The device's values are the host's within a tenth of gputune's default tolerance, and are not
 * saturated: most differ from one item to the next. */
static void assert_device_agrees(const rig *r, const array *a)
{
    const size_t bytes = a->count * sizeof(float);
    float *got = GT_NEW(test_arena(), float, a->count);
    MUST(clEnqueueReadBuffer(r->queue, a->device, CL_TRUE, 0, bytes, got, 0, NULL, NULL));
    double squares = 0;
    for (size_t i = 0; i < a->count; i++)
        squares += (double)a->host[i] * a->host[i];
    const double rms = sqrt(squares / (double)a->count);
    size_t varied = 0;
    for (size_t i = 0; i < a->count; i++) {
        if (!(fabsf(got[i] - a->host[i]) <= 1e-5 * (rms + fabsf(a->host[i]))))
            ck_abort_msg("element %zu is %.9g, not %.9g", i, got[i], a->host[i]);
        varied += fabsf(got[i] - got[(i + a->count / BATCH) % a->count]) > 1e-2 * rms;
    }
    ck_assert_uint_gt(varied, a->count / 2);
}

static const size_t side = 14, pixels = 196, channels = 128;

static float relu6(double x)
{
    return (float)fmin(fmax(x, 0), 6);
}

static void depthwise(const float *in, const float *window, const float *bias, float *out)
{
    for (size_t i = 0; i < pixels * channels; i++) {
        const size_t c = i % channels;
        double sum = bias[c];
        for (size_t tap = 0; tap < 9; tap++) {
            /* Before the first row or column, these wrap round to beyond the last. */
            const size_t x = i / channels % side + tap % 3 - 1;
            const size_t y = i / channels / side + tap / 3 - 1;
            if (x < side && y < side)
                sum += (double)in[(y * side + x) * channels + c] * window[tap * channels + c];
        }
        out[i] = relu6(sum);
    }
}

static void pointwise(const float *in, const float *matrix, const float *bias, float *out)
{
    for (size_t i = 0; i < pixels * channels; i++) {
        const size_t c = i % channels;
        double sum = bias[c];
        for (size_t k = 0; k < channels; k++)
            sum += (double)in[i - c + k] * matrix[k * channels + c];
        out[i] = relu6(sum);
    }
}

static const size_t swept_rows[] = {1, 2, 4, 7};

START_TEST(mobilenet_block_is_right_for_every_swept_value)
{
    const size_t rows = swept_rows[_i], quads = channels / 4, size = pixels * channels;
    char options[80];
    snprintf(options, sizeof options, "-DSIDE=%zu -DQUADS=%zu -DROWS=%zu", side, quads, rows);
    rig r = rig_open("profiles/mobilenet/mobilenet.cl", options);
    const array *image = array_new(&r, BATCH * size, 0, 2);
    const array *window = array_new(&r, 9 * channels, -0.4, 0.5);
    const array *window_bias = array_new(&r, channels, -0.1, 0.1);
    const array *matrix = array_new(&r, channels * channels, -0.15, 0.16);
    const array *matrix_bias = array_new(&r, channels, -0.1, 0.1);
    const array *filtered = array_new(&r, BATCH * size, NAN, NAN);
    const array *features = array_new(&r, BATCH * size, NAN, NAN);

    run(&r, (launch){"depthwise", .arguments = {image, window, window_bias, filtered},
                     .global = {quads, BATCH * pixels}, .local = {quads, 7}});
    run(&r, (launch){"pointwise", .arguments = {filtered, matrix, matrix_bias, features},
                     .global = {quads, BATCH * pixels / rows}, .local = {quads, 7}});
    for (size_t at = 0; at < BATCH * size; at += size) {
        depthwise(image->host + at, window->host, window_bias->host, filtered->host + at);
        pointwise(filtered->host + at, matrix->host, matrix_bias->host, features->host + at);
    }
    assert_device_agrees(&r, filtered);
    assert_device_agrees(&r, features);
    rig_close(&r);
}
END_TEST

enum {
    FRAMES = 32,
    FEATURES = 32,
    UNITS = 64,
    LAYER_ROWS = FEATURES + UNITS + 1
};

static void dense(const float *weights, size_t layer, const double in[LAYER_ROWS], double *out)
{
    for (size_t unit = 0; unit < UNITS; unit++) {
        out[unit] = 0;
        for (size_t row = 0; row < LAYER_ROWS; row++)
            out[unit] += in[row] * weights[(layer * LAYER_ROWS + row) * UNITS + unit];
    }
}

static void gru(const float *sequence, const float *weights, float *states)
{
    double state[UNITS] = {0}, update[UNITS], reset[UNITS], candidate[UNITS];
    double in[LAYER_ROWS] = {[LAYER_ROWS - 1] = 1};
    for (size_t frame = 0; frame < FRAMES; frame++) {
        for (size_t k = 0; k < FEATURES; k++)
            in[k] = sequence[frame * FEATURES + k];
        memcpy(in + FEATURES, state, sizeof state);
        dense(weights, 0, in, update);
        dense(weights, 1, in, reset);
        for (size_t unit = 0; unit < UNITS; unit++)
            in[FEATURES + unit] /= 1 + exp(-reset[unit]);
        dense(weights, 2, in, candidate);
        for (size_t unit = 0; unit < UNITS; unit++) {
            const double kept = 1 / (1 + exp(-update[unit]));
            state[unit] = kept * state[unit] + (1 - kept) * tanh(candidate[unit]);
            states[frame * UNITS + unit] = (float)state[unit];
        }
    }
}

START_TEST(gru_is_right_at_every_frame)
{
    const size_t batch = BATCH;
    char options[80];
    snprintf(options, sizeof options, "-DFRAMES=%d -DFEATURES=%d -DUNITS=%d", FRAMES, FEATURES,
             UNITS);
    rig r = rig_open("profiles/gru/gru.cl", options);
    const array *sequence = array_new(&r, batch * FRAMES * FEATURES, -1, 1);
    const array *weights = array_new(&r, (size_t)3 * LAYER_ROWS * UNITS, -0.125, 0.125);
    const array *state = array_new(&r, batch * UNITS, 0, 0);
    const array *update = array_new(&r, batch * UNITS, NAN, NAN);
    const array *recalled = array_new(&r, batch * UNITS, NAN, NAN);
    const array *states = array_new(&r, batch * FRAMES * UNITS, NAN, NAN);

    for (cl_int frame = 0; frame < FRAMES; frame++) {
        run(&r, (launch){"gates", .arguments = {sequence, NULL, weights, state, update, recalled},
                         .number = frame, .global = {UNITS, batch}, .local = {UNITS, 1}});
        run(&r, (launch){"advance",
                         .arguments = {sequence, NULL, weights, update, recalled, state, states},
                         .number = frame, .global = {UNITS, batch}, .local = {UNITS, 1}});
    }
    for (size_t item = 0; item < batch; item++)
        gru(sequence->host + item * FRAMES * FEATURES, weights->host,
            states->host + item * FRAMES * UNITS);
    assert_device_agrees(&r, states);
    rig_close(&r);
}
END_TEST

START_TEST(filter_is_a_convolution_within_each_block)
{
    const size_t samples = 4096, taps = 9, block = samples + taps - 1;
    rig r = rig_open("profiles/filter/filter.cl", "-DTAPS=9");
    const array *signal = array_new(&r, BATCH * block, -1, 1);
    const array *response = array_new(&r, taps, 0, 0.2); /* lopsided, so that its order shows */
    const array *smooth = array_new(&r, BATCH * samples, NAN, NAN);

    run(&r, (launch){"fir", .arguments = {signal, response, smooth}, .global = {samples, BATCH},
                     .local = {256, 1}});
    for (size_t i = 0; i < smooth->count; i++) {
        const size_t newest = i / samples * block + taps - 1 + i % samples;
        double sum = 0;
        for (size_t age = 0; age < taps; age++)
            sum += (double)response->host[age] * signal->host[newest - age];
        smooth->host[i] = (float)sum;
    }
    assert_device_agrees(&r, smooth);
    rig_close(&r);
}
END_TEST

const char *add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, mobilenet_block_is_right_for_every_swept_value, 0,
                        GT_COUNT(swept_rows));
    tcase_add_test(tests, gru_is_right_at_every_frame);
    tcase_add_test(tests, filter_is_a_convolution_within_each_block);
    return "examples";
}
