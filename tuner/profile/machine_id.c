/* Names a kind of machine by its hardware alone. Profiles are found by it, so it must not change.
 */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "profile/entry.h"

/* Words of a CPU's name that tell no two models apart. */
static bool is_cpu_filler(const char *word)
{
    static const char *const fillers[] = {"intel", "amd",    "cpu",    "processor", "gen",
                                          "gold",  "silver", "bronze", "platinum"};
    for (size_t i = 0; i < GT_COUNT(fillers); i++) {
        if (strcmp(word, fillers[i]) == 0)
            return true;
    }
    const char *after_number = word + strspn(word, "0123456789");
    return after_number != word &&
           (strcmp(after_number, "-core") == 0 || strcmp(after_number, "th") == 0);
}

/* Lower case, without what stands in brackets (trade marks; Mesa's versions) or follows the model
 * (a clock speed; ROCm's feature flags). */
static char *model_words(gt_arena *arena, const char *name)
{
    char *words = gt_arena_slice(arena, name, strcspn(name, "@:"));
    size_t depth = 0;
    for (char *at = words; *at != '\0'; at++) {
        const unsigned char letter = (unsigned char)*at;
        depth += letter == '(';
        *at = (char)(depth == 0 && (isalnum(letter) || letter == '-') ? tolower(letter) : ' ');
        depth -= letter == ')' && depth > 0;
    }
    return words;
}

static const char *slug(gt_arena *arena, const char *name, bool cpu)
{
    gt_text text = {.arena = arena};
    char *rest = NULL;
    for (const char *word = strtok_r(model_words(arena, name), " ", &rest);
         word != NULL && strcmp(word, "with") != 0; word = strtok_r(NULL, " ", &rest)) {
        if (strcmp(word, "-") != 0 && !(cpu && is_cpu_filler(word)))
            gt_text_format(&text, "%s%s", text.length > 0 ? "-" : "", word);
    }
    if (text.length == 0)
        return cpu ? "cpu" : "device";
    return gt_text_string(&text);
}

static int compare_slugs(const void *a, const void *b)
{
    return strcmp(((const gt_value *)a)->string, ((const gt_value *)b)->string);
}

const char *gt_machine_id(gt_arena *arena, const gt_machine *machine)
{
    gt_values models = {0};
    for (size_t i = 0; i < machine->device_count; i++) {
        if (machine->devices[i].type != GT_DEVICE_CPU)
            gt_values_add(arena, &models, gt_string(slug(arena, machine->devices[i].name, false)));
    }
    if (models.count > 1)
        qsort(models.items, models.count, sizeof(gt_value), compare_slugs);
    gt_text id = {.arena = arena};
    for (size_t i = 0; i < models.count; i++)
        gt_text_format(&id, "%s+", models.items[i].string);
    gt_text_add(&id, slug(arena, machine->cpu, true));
    return gt_text_string(&id);
}
