#include "profile/emit.h"

#include <ctype.h>
#include <string.h>

#include "profile/fields.h"

enum {
    LONGEST_IMPLICIT_KEY = 1024
};

/* The length of the character at `at` if YAML needs it escaped, or 0: controls, what 1.1 takes for
 * a line break, the byte order mark and the non-characters; and a change of writing direction,
 * which would mislead a reviewer. The text is valid UTF-8. */
static size_t escaped_length(const uint8_t *at, uint32_t *code)
{
    *code = at[0];
    if (at[0] < ' ' || at[0] == 0x7f)
        return 1;
    if (at[0] == 0xc2 && at[1] < 0xa0) {
        *code = at[1];
        return 2;
    }
    if ((at[0] & 0xf0) != 0xe0)
        return 0;
    *code = (at[0] & 0x0fU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
    const bool breaks_or_reorders =
        (*code >= 0x2028 && *code <= 0x202e) || (*code >= 0x2066 && *code <= 0x2069);
    return breaks_or_reorders || *code == 0xfeff || *code >= 0xfffe ? 3 : 0;
}

static void emit_string(gt_text *text, const char *string)
{
    gt_text_add(text, "\"");
    for (const char *at = string; *at != '\0';) {
        uint32_t code = 0;
        const size_t escaped = escaped_length((const uint8_t *)at, &code);
        if (escaped > 0) {
            gt_text_format(text, "\\u%04x", (unsigned)code);
            at += escaped;
            continue;
        }
        if (*at == '"' || *at == '\\')
            gt_text_add(text, "\\");
        gt_text_add_bytes(text, at++, 1);
    }
    gt_text_add(text, "\"");
}

static bool is_plain_key(const char *key)
{
    static const char *const special[] = {"y",   "n",    "yes",   "no",  "on",
                                          "off", "true", "false", "null"};
    for (size_t i = 0; i < GT_COUNT(special); i++) {
        if (strcasecmp(key, special[i]) == 0)
            return false;
    }
    const char *at = key;
    while (isalnum((unsigned char)*at) || *at == '_')
        at++;
    return *at == '\0' && isalpha((unsigned char)key[0]);
}

static const char *key_text(gt_arena *arena, const char *key)
{
    if (is_plain_key(key))
        return key;
    gt_text text = {.arena = arena};
    emit_string(&text, key);
    return gt_text_string(&text);
}

/* YAML 1.1 takes "1e-05" for a string: a real needs its point. */
static void emit_number(gt_text *text, const json_t *number)
{
    const char *digits = gt_value_text(text->arena, gt_field_value(number));
    const size_t whole = strcspn(digits, ".e");
    gt_text_format(text, "%.*s%s%s", (int)whole, digits, digits[whole] == 'e' ? ".0" : "",
                   digits + whole);
}

static void emit_flow_map(gt_text *text, const json_t *map)
{
    const char *separator = "";
    const char *key = NULL;
    const json_t *value = NULL;
    gt_text_add(text, "{");
    json_object_foreach ((json_t *)map, key, value) {
        const char *shown = key_text(text->arena, key);
        gt_text_format(text, "%s%s%s: ", separator,
                       strlen(shown) >= LONGEST_IMPLICIT_KEY ? "? " : "", shown);
        gt_emit_flow(text, value);
        separator = ", ";
    }
    gt_text_add(text, "}");
}

void gt_emit_flow(gt_text *text, const json_t *value)
{
    if (json_is_object(value)) {
        emit_flow_map(text, value);
    } else if (json_is_array(value)) {
        gt_text_add(text, "[");
        for (size_t i = 0; i < json_array_size(value); i++) {
            gt_text_add(text, i > 0 ? ", " : "");
            gt_emit_flow(text, json_array_get(value, i));
        }
        gt_text_add(text, "]");
    } else if (json_is_string(value)) {
        emit_string(text, json_string_value(value));
    } else if (json_is_number(value)) {
        emit_number(text, value);
    } else if (json_is_boolean(value)) {
        gt_text_add(text, json_is_true(value) ? "true" : "false");
    } else {
        gt_text_add(text, "null");
    }
}

static bool is_list_of_maps(const json_t *value)
{
    return json_is_object(json_array_get(value, 0));
}

static bool holds_maps(const json_t *map)
{
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)map, key, value) {
        if (json_is_object(value) || is_list_of_maps(value))
            return true;
    }
    return false;
}

static void emit_member(gt_text *text, const char *key, const json_t *value, const char *margin)
{
    const char *inner = gt_arena_format(text->arena, "%s  ", margin);
    gt_text_format(text, "%s:", key_text(text->arena, key));
    if (is_list_of_maps(value)) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            gt_text_format(text, "%s- ", inner);
            gt_emit_flow(text, json_array_get(value, i));
        }
    } else if (holds_maps(value) && json_object_get(value, "limits") == NULL) {
        gt_text_add(text, inner);
        gt_emit_block(text, value, inner);
    } else { /* a goal too, which is short */
        gt_text_add(text, " ");
        gt_emit_flow(text, value);
    }
}

void gt_emit_block(gt_text *text, const json_t *map, const char *margin)
{
    const char *separator = "";
    const char *key = NULL;
    const json_t *value = NULL;
    json_object_foreach ((json_t *)map, key, value) {
        gt_text_add(text, separator);
        emit_member(text, key, value, margin);
        separator = margin;
    }
}
