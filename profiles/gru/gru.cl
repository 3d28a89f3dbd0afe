/* A gated recurrent unit, one thread for each unit of each sequence. The reset gate applies before
 * the candidate's matrix product, which needs every unit's gate: hence two launches a frame.
 *
 * The weights are three layers (update, reset, candidate), each of UNITS columns: a row for each
 * feature, a row for each unit, and a row of biases. */
#define LAYER ((FEATURES + UNITS + 1) * UNITS)

/* This thread's column of a layer, applied to its sequence's frame and memory. */
float project(__global const float *layer, __global const float *sequence, int frame,
              __global const float *memory)
{
    const size_t item = get_global_id(1);
    __global const float *column = layer + get_global_id(0);
    __global const float *x = sequence + (item * FRAMES + frame) * FEATURES;
    __global const float *h = memory + item * UNITS;

    float sum = column[(FEATURES + UNITS) * UNITS];
    for (int k = 0; k < FEATURES; k++)
        sum += x[k] * column[k * UNITS];
    for (int k = 0; k < UNITS; k++)
        sum += h[k] * column[(FEATURES + k) * UNITS];
    return sum;
}

float sigmoid(float x)
{
    return 1.0f / (1.0f + exp(-x));
}

__kernel void gates(__global const float *sequence, int frame, __global const float *weights,
                    __global const float *state, __global float *update, __global float *recalled)
{
    const size_t i = get_global_id(1) * UNITS + get_global_id(0);
    update[i] = sigmoid(project(weights, sequence, frame, state));
    recalled[i] = sigmoid(project(weights + LAYER, sequence, frame, state)) * state[i];
}

__kernel void advance(__global const float *sequence, int frame, __global const float *weights,
                      __global const float *update, __global const float *recalled,
                      __global float *state, __global float *states)
{
    const size_t unit = get_global_id(0);
    const size_t item = get_global_id(1);
    const size_t i = item * UNITS + unit;
    const float candidate = tanh(project(weights + 2 * LAYER, sequence, frame, recalled));
    state[i] = mix(candidate, state[i], update[i]);
    states[(item * FRAMES + frame) * UNITS + unit] = state[i];
}
