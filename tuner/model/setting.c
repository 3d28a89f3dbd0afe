#include "model/setting.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

static size_t find_choice(const gt_setting *setting, const char *name)
{
    size_t index = 0;
    while (index < setting->count && strcmp(setting->choices[index].name, name) != 0)
        index++;
    return index;
}

const gt_value *gt_setting_get(const gt_setting *setting, const char *name)
{
    const size_t index = find_choice(setting, name);
    return index < setting->count ? &setting->choices[index].value : NULL;
}

void gt_setting_put(gt_setting *setting, const char *name, gt_value value)
{
    const size_t index = find_choice(setting, name);
    assert(index < GT_MAX_KNOBS);
    setting->choices[index] = (gt_choice){name, value};
    setting->count += index == setting->count;
}

void gt_setting_put_all(gt_setting *setting, const gt_setting *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        gt_setting_put(setting, changes->choices[i].name, changes->choices[i].value);
}

gt_setting gt_setting_parameters(const gt_setting *setting)
{
    gt_setting parameters = {0};
    for (size_t i = 0; i < setting->count; i++) {
        if (gt_knob_find(setting->choices[i].name) == NULL)
            parameters.choices[parameters.count++] = setting->choices[i];
    }
    return parameters;
}

int64_t gt_setting_count(const gt_setting *setting, gt_knob_id knob)
{
    const gt_value *value = gt_setting_get(setting, gt_knobs[knob].name);
    return value != NULL && value->kind == GT_VALUE_INTEGER ? value->integer : 1;
}

const char *gt_setting_word(const gt_setting *setting, gt_knob_id knob)
{
    const gt_value *value = gt_setting_get(setting, gt_knobs[knob].name);
    if (value != NULL && value->kind == GT_VALUE_STRING)
        return value->string;
    return gt_knobs[knob].word_count > 0 ? gt_knobs[knob].words[0] : "";
}

static size_t word_index(const gt_setting *setting, gt_knob_id knob)
{
    const char *word = gt_setting_word(setting, knob);
    for (size_t i = 0; i < gt_knobs[knob].word_count; i++) {
        if (strcmp(word, gt_knobs[knob].words[i]) == 0)
            return i;
    }
    return 0;
}

gt_transfer gt_setting_transfer(const gt_setting *setting)
{
    return (gt_transfer)word_index(setting, GT_KNOB_TRANSFER);
}

gt_transfer gt_setting_transfer_out(const gt_setting *setting)
{
    const size_t index = word_index(setting, GT_KNOB_TRANSFER_OUT);
    return index == 0 ? gt_setting_transfer(setting) : (gt_transfer)(index - 1);
}

gt_wait gt_setting_wait(const gt_setting *setting)
{
    return (gt_wait)word_index(setting, GT_KNOB_WAIT);
}

gt_flush gt_setting_flush(const gt_setting *setting)
{
    return (gt_flush)word_index(setting, GT_KNOB_FLUSH);
}

bool gt_setting_uses_graph(const gt_setting *setting)
{
    return word_index(setting, GT_KNOB_LAUNCH) != 0;
}

static bool has_choice(const gt_setting *setting, const gt_choice *choice)
{
    const gt_value *value = gt_setting_get(setting, choice->name);
    return value != NULL && gt_value_equal(*value, choice->value);
}

int64_t gt_setting_max_wait_ns(const gt_setting *setting)
{
    const gt_value *value = gt_setting_get(setting, gt_knobs[GT_KNOB_MAX_WAIT].name);
    return value != NULL && value->kind == GT_VALUE_INTEGER ? 1000 * value->integer : 0;
}

bool gt_setting_equal(const gt_setting *a, const gt_setting *b)
{
    for (size_t i = 0; i < a->count; i++) {
        if (!has_choice(b, &a->choices[i]))
            return false;
    }
    return a->count == b->count;
}

/* A sum, since the order of the choices doesn't count. */
uint64_t gt_setting_hash(const gt_setting *setting)
{
    uint64_t sum = 0;
    for (const gt_choice *one = setting->choices; one < setting->choices + setting->count; one++) {
        const bool text = one->value.kind == GT_VALUE_STRING;
        uint64_t hash = text ? 0 : (uint64_t)llround(fmod(gt_value_number(one->value), 0x1p31));
        for (const char *at = text ? one->value.string : ""; *at != '\0'; at++)
            hash = 131 * hash + (uint8_t)*at;
        for (const char *at = one->name; *at != '\0'; at++)
            hash = (hash ^ (uint8_t)*at) * UINT64_C(1099511628211);
        sum += hash;
    }
    return sum;
}

gt_setting gt_setting_changes(const gt_setting *setting, const gt_setting *other)
{
    gt_setting changes = {0};
    for (size_t i = 0; i < setting->count; i++) {
        if (!has_choice(other, &setting->choices[i]))
            changes.choices[changes.count++] = setting->choices[i];
    }
    return changes;
}

const char *gt_setting_text(gt_arena *arena, const gt_setting *setting)
{
    gt_text text = {.arena = arena};
    for (size_t i = 0; i < setting->count; i++) {
        const gt_choice *choice = &setting->choices[i];
        gt_text_format(&text, "%s%s=%s", i > 0 ? " " : "", choice->name,
                       gt_value_text(arena, choice->value));
    }
    return gt_text_string(&text);
}
