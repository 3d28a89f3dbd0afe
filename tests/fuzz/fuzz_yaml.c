/* The YAML tree, and the readers of single words: numbers, units and knobs' values. */
#include <math.h>
#include <string.h>

#include "base/text.h"
#include "base/units.h"
#include "base/yaml.h"
#include "fuzz.h"
#include "model/knob.h"

/* A plain spelling must read as itself. */
static void read_as_knob(gt_arena *arena, const gt_knob *knob, gt_engine engine, const char *word)
{
    gt_error error;
    gt_value value;
    gt_value again;
    if (!gt_knob_parse(knob, engine, arena, word, &value, &error)) {
        require_refusal(&error);
        return;
    }
    require(gt_knob_parse(knob, engine, arena, gt_value_text(arena, value), &again, &error) &&
                gt_value_equal(value, again),
            "a value reads back", word);
}

static void read_word(gt_arena *arena, const char *word)
{
    for (gt_unit unit = GT_UNIT_NONE; unit <= GT_UNIT_BYTES; unit++) {
        gt_error error;
        double value = 0;
        if (gt_parse_quantity(word, unit, &value, &error))
            require(isfinite(value), "it is finite", gt_format_quantity(arena, value, unit));
        else
            require_refusal(&error);
    }
    for (const gt_knob *knob = gt_knobs; knob < gt_knobs + GT_KNOB_COUNT; knob++)
        read_as_knob(arena, knob, GT_ENGINE_OPENCL, word);
    read_as_knob(arena, &gt_knobs[GT_KNOB_BATCH], GT_ENGINE_COMMAND, word);
    read_as_knob(arena, &gt_knobs[GT_KNOB_COPIES], GT_ENGINE_COMMAND, word);
}

/* Returns the last scalar. */
static const gt_node *walk(const gt_node *node, const gt_node *last)
{
    require(node->start.offset <= node->end_offset &&
                node->end_offset <= node->start.source->text.length,
            "a node lies within the text", "");
    for (size_t i = 0; i < node->count; i++) {
        if (node->kind == GT_NODE_MAP)
            require(gt_node_get(node, node->keys[i]->text) == node->items[i], "a key is unique",
                    node->keys[i]->text);
        last = walk(node->items[i], last);
    }
    return node->kind == GT_NODE_SCALAR ? node : last;
}

void fuzz(gt_arena *arena, gt_bytes input)
{
    gt_error error;
    const gt_node *root = gt_yaml_parse(arena, "input.yaml", input, &error);
    if (root == NULL) {
        require_refusal(&error);
        return;
    }
    const gt_node *last = walk(root, NULL);
    if (last == NULL)
        return;
    read_word(arena, last->text);
    gt_error_at(&error, gt_node_locate(last, last->text, strlen(last->text) / 2), "here");
    gt_error_suggest_quotes(&error, last->start);
}
