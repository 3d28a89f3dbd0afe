#include "model/knob.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"

/* From its second word on, this is in the order of gt_transfer. */
static const char *const transfers[] = {"same",   "pageable", "pinned",
                                        "mapped", "host_ptr", "zero_copy"};
static const char *const affinities[] = {
    "inherit", "one_core", "one_cache", "device_local", "performance_cores", "no_smt", "all"};
static const char *const waits[] = {"block", "poll", "sleep"};
static const char *const flushes[] = {"each", "late"};
static const char *const launches[] = {"direct", "graph"};

static bool spells(const char *text, const char *word)
{
    for (; *text != '\0' && *word != '\0'; text++, word++) {
        if ((*text == '-' ? '_' : tolower((unsigned char)*text)) != *word)
            return false;
    }
    return *text == *word;
}

static bool parse_word(const gt_knob *knob, gt_arena *arena, const char *text, gt_value *value,
                       gt_error *error)
{
    gt_text words = {.arena = arena};
    for (size_t i = 0; i < knob->word_count; i++) {
        if (spells(text, knob->words[i])) {
            *value = gt_string(knob->words[i]);
            return true;
        }
        gt_text_add_listed(&words, knob->words[i], i, knob->word_count, "or");
    }
    gt_error_set(error, GT_ERROR_INPUT, "'%s' is no value of %s.", text, knob->name);
    const char *nearest = gt_text_nearest(text, knob->words, knob->word_count);
    if (nearest != NULL)
        gt_error_append(error, " Did you mean '%s'?", nearest);
    gt_error_append(error, " It takes %s.", gt_text_string(&words));
    return false;
}

static bool parse_count(const gt_knob *knob, gt_arena *arena, const char *text, gt_value *value,
                        gt_error *error)
{
    (void)arena;
    int64_t count = 0;
    if (!gt_parse_integer(text, &count) || count < 1 || count > knob->most)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "%s takes a whole number from 1 to %" PRId64 ", not '%s'", knob->name,
                       knob->most, text);
    *value = gt_integer(count);
    return true;
}

/* Whole microseconds, so that a program reads it as an integer. */
static bool parse_wait(const gt_knob *knob, gt_arena *arena, const char *text, gt_value *value,
                       gt_error *error)
{
    (void)arena;
    static const double longest_us = 10e6;
    double time_us = 0;
    if (!gt_parse_real(text, &time_us))
        time_us = gt_parse_quantity(text, GT_UNIT_TIME, &time_us, error) ? time_us / 1000 : -1;
    if (!(time_us >= 0 && time_us <= longest_us) || fabs(time_us - round(time_us)) > 1e-6)
        return GT_FAIL(error, GT_ERROR_INPUT,
                       "%s takes whole microseconds up to 10s, like 250 or 2ms, not '%s'",
                       knob->name, text);
    *value = gt_integer(llround(time_us));
    return true;
}

static bool parse_device(const gt_knob *knob, gt_arena *arena, const char *text, gt_value *value,
                         gt_error *error)
{
    if (text[0] == '\0')
        return GT_FAIL(error, GT_ERROR_INPUT, "%s is empty. It takes %s.", knob->name, knob->help);
    *value = gt_string(gt_arena_copy(arena, text));
    return true;
}

/* Steps over a number of up to five digits; -1 if there is none. */
static int32_t take_number(const char **text)
{
    const size_t digits = strspn(*text, "0123456789");
    if (digits == 0 || digits > 5)
        return -1;
    int32_t number = 0;
    for (size_t i = 0; i < digits; i++)
        number = 10 * number + (*(*text)++ - '0');
    return number;
}

static bool is_cpu_list(const char *text)
{
    do {
        const int32_t first = take_number(&text);
        int32_t last = first;
        if (*text == '-') {
            text++;
            last = take_number(&text);
        }
        if (first < 0 || last < first)
            return false;
    } while (*text++ == ',');
    return text[-1] == '\0';
}

static bool parse_affinity(const gt_knob *knob, gt_arena *arena, const char *text, gt_value *value,
                           gt_error *error)
{
    const bool cpus = strncasecmp(text, "cpus:", 5) == 0;
    if (!cpus && strncasecmp(text, "numa:", 5) != 0) {
        if (parse_word(knob, arena, text, value, error))
            return true;
        gt_error_append(error, " It also takes numa:N and \"cpus:0,2-3\".");
        return false;
    }
    const char *list = text + 5;
    if (!is_cpu_list(list) || (!cpus && strpbrk(list, ",-") != NULL))
        return GT_FAIL(error, GT_ERROR_INPUT, "'%s' is no value of affinity. Write it like %s.",
                       text, cpus ? "\"cpus:0,2-3\"" : "numa:0");
    *value = gt_string(gt_arena_format(arena, "%s:%s", cpus ? "cpus" : "numa", list));
    return true;
}

#define WORDS(list) .words = (list), .word_count = GT_COUNT(list)

const gt_knob gt_knobs[GT_KNOB_COUNT] = {
    [GT_KNOB_DEVICE] = {"device", "gpu, cpu, accelerator, part of a name, a PCI address or a UUID",
                        .own_worker = true, .parse = parse_device},
    [GT_KNOB_BATCH] = {"batch", "items a request", .most = INT32_MAX, .most_swept = 1 << 20,
                       .parse = parse_count},
    [GT_KNOB_IN_FLIGHT] = {"in_flight", "requests submitted and not yet read", .most = 1024,
                           .most_swept = 8, .parse = parse_count},
    [GT_KNOB_QUEUES] = {"queues", "command queues or streams, at most in_flight", .most = 1024,
                        .most_swept = 8, .parse = parse_count},
    [GT_KNOB_AFFINITY] = {"affinity", "the cores and memory that the host uses", WORDS(affinities),
                          .own_worker = true, .parse = parse_affinity},
    [GT_KNOB_TRANSFER] = {"transfer", "how data reaches the device and comes back",
                          .words = transfers + 1, .word_count = GT_TRANSFER_COUNT,
                          .parse = parse_word},
    [GT_KNOB_TRANSFER_OUT] = {"transfer_out", "another transfer mode for outputs alone",
                              WORDS(transfers), .parse = parse_word},
    [GT_KNOB_WAIT] = {"wait", "how the host waits for a result", WORDS(waits), .parse = parse_word},
    [GT_KNOB_FLUSH] = {"flush", "after each request, or not until the host waits", WORDS(flushes),
                       .parse = parse_word},
    [GT_KNOB_HOST_THREADS] = {"host_threads",
                              "threads that fill, submit and read, at most in_flight", .most = 1024,
                              .most_swept = 8, .parse = parse_count},
    [GT_KNOB_LAUNCH] = {"launch", "a call for each step, or one for a recorded request",
                        WORDS(launches), .optional = true, .parse = parse_word},
    [GT_KNOB_COPIES] = {"copies", "processes of a command side by side", .most = 1024,
                        .most_swept = 1, .commands_only = true, .parse = parse_count},
    [GT_KNOB_MAX_WAIT] = {"max_wait", "microseconds that an item may wait for its batch to fill",
                          .needs_load = true, .parse = parse_wait},
};

static bool parse_fix(const gt_knob *knob, gt_arena *arena, const char *text, gt_value *value,
                      gt_error *error)
{
    if (!parse_word(knob, arena, text, value, error))
        return false;
    *value = gt_value_guess(arena, value->string);
    return true;
}

static const char *const switches[] = {"false", "true"};
static const char *const copy_threads[] = {"0", "1", "2", "4", "8"};
static const char *const fixed_waits[] = {"program", "block", "poll", "sleep"};
static const char *const fixed_flushes[] = {"program", "each", "late"};

const gt_knob gt_fix_knobs[GT_FIX_KNOB_COUNT] = {
    {"reuse_programs", WORDS(switches), .parse = parse_fix},
    {"reuse_buffers", WORDS(switches), .parse = parse_fix},
    {"skip_repeats", WORDS(switches), .parse = parse_fix},
    {"copy_threads", WORDS(copy_threads), .parse = parse_fix},
    {"wait", WORDS(fixed_waits), .parse = parse_fix},
    {"flush", WORDS(fixed_flushes), .parse = parse_fix},
};

gt_values gt_fix_knob_values(gt_arena *arena, const gt_knob *fix)
{
    gt_values values = {0};
    for (size_t i = 0; i < fix->word_count; i++)
        gt_values_add(arena, &values, gt_value_guess(arena, fix->words[i]));
    return values;
}

const gt_knob *gt_knob_find(const char *name)
{
    for (size_t i = 0; i < GT_KNOB_COUNT; i++) {
        if (spells(name, gt_knobs[i].name))
            return &gt_knobs[i];
    }
    return NULL;
}

gt_value gt_knob_usual(const gt_knob *knob)
{
    return knob->word_count > 0 ? gt_string(knob->words[0]) : gt_integer(knob->most > 0);
}

gt_value gt_value_guess(gt_arena *arena, const char *text)
{
    int64_t integer = 0;
    double real = 0;
    if (gt_parse_integer(text, &integer))
        return gt_integer(integer);
    return gt_parse_real(text, &real) ? gt_real(real) : gt_string(gt_arena_copy(arena, text));
}

bool gt_knob_parse(const gt_knob *knob, gt_engine engine, gt_arena *arena, const char *text,
                   gt_value *value, gt_error *error)
{
    if (knob->commands_only && engine != GT_ENGINE_COMMAND)
        return GT_FAIL(error, GT_ERROR_INPUT, "%s applies only to a command workload", knob->name);
    const bool we_apply_it = knob->commands_only || knob == &gt_knobs[GT_KNOB_AFFINITY];
    if (engine != GT_ENGINE_COMMAND || we_apply_it)
        return knob->parse(knob, arena, text, value, error);
    *value = gt_value_guess(arena, text);
    return true;
}

const char *gt_transfer_name(gt_transfer transfer)
{
    return gt_knobs[GT_KNOB_TRANSFER].words[transfer];
}

const char *gt_engine_name(gt_engine engine)
{
    static const char *const names[] = {"opencl", "cuda", "command"};
    return names[engine];
}
