/* A GRU layer in which one work-item takes a whole sequence, as a loop ported from C would. */
#define ROWS (FEATURES + UNITS + 1)

/* A gate's weights are a row for each feature, a row for each unit, and the biases. */
static float weigh(__global const float *gate, int unit, __global const float *frame,
                   const float *state)
{
    float sum = gate[(ROWS - 1) * UNITS + unit];
    for (int i = 0; i < FEATURES; i++)
        sum += gate[i * UNITS + unit] * frame[i];
    for (int i = 0; i < UNITS; i++)
        sum += gate[(FEATURES + i) * UNITS + unit] * state[i];
    return sum;
}

static float logistic(float x)
{
    return 1 / (1 + exp(-x));
}

__kernel void gru(__global const float *sequences, __global const float *weights,
                  __global float *last_states)
{
    const size_t item = get_global_id(0);
    float state[UNITS] = {0};
    float update[UNITS];
    float recalled[UNITS];
    for (int step = 0; step < FRAMES; step++) {
        __global const float *frame = sequences + (item * FRAMES + step) * FEATURES;
        for (int unit = 0; unit < UNITS; unit++) {
            update[unit] = logistic(weigh(weights, unit, frame, state));
            recalled[unit] =
                state[unit] * logistic(weigh(weights + ROWS * UNITS, unit, frame, state));
        }
        for (int unit = 0; unit < UNITS; unit++) {
            const float proposed = tanh(weigh(weights + 2 * ROWS * UNITS, unit, frame, recalled));
            state[unit] = mix(proposed, state[unit], update[unit]);
        }
    }
    for (int unit = 0; unit < UNITS; unit++)
        last_states[item * UNITS + unit] = state[unit];
}
