#include "engines/pipeline/idle_parameters.h"

#include "engines/pipeline/session.h"

/* Of a parameter with more values, so many are built, spread from its first to its last. */
enum {
    MOST_VALUES = 6
};

typedef struct inquiry {
    gt_pipeline *pipeline;
    gt_arena *arena;
    gt_scope scope;
} inquiry;

typedef enum reach {
    REACH_UNTRIED, /* no two values gave different defines */
    REACH_NONE,
    REACH_SOME, /* or it can't be told */
} reach;

static gt_values values_of(const gt_workload *workload, const gt_axis *parameter)
{
    const gt_axis *swept = gt_axis_find(workload->sweep, workload->sweep_count, parameter->name);
    return (swept != NULL ? swept : parameter)->values;
}

static size_t tried_count(gt_values values)
{
    return values.count < MOST_VALUES ? values.count : MOST_VALUES;
}

static gt_setting with_value(const gt_setting *setting, const char *name, gt_values values,
                             size_t turn)
{
    gt_setting changed = *setting;
    const size_t last_turn = tried_count(values) - 1;
    gt_setting_put(&changed, name,
                   values.items[last_turn > 0 ? turn * (values.count - 1) / last_turn : 0]);
    return changed;
}

static bool is_allowed(inquiry *self, const gt_setting *setting)
{
    const gt_expr *broken = NULL;
    gt_error ignored;
    return gt_scope_bind(&self->scope, self->pipeline->workload, setting, &broken, &ignored) &&
           broken == NULL;
}

static reach reach_at(inquiry *self, const gt_setting *setting, const gt_axis *parameter)
{
    const gt_values values = values_of(self->pipeline->workload, parameter);
    const char *first_defines = NULL;
    uint64_t first_code = 0;
    reach found = REACH_UNTRIED;
    for (size_t turn = 0; turn <= tried_count(values); turn++) {
        const gt_setting changed =
            turn == 0 ? *setting : with_value(setting, parameter->name, values, turn - 1);
        gt_error ignored;
        uint64_t code = 0;
        if (!is_allowed(self, &changed))
            continue;
        const gt_built *built = gt_program_get(self->pipeline, &self->scope, &ignored);
        if (built == NULL || !gt_built_hash_code(self->pipeline, built, &code, &ignored) ||
            (first_defines != NULL && code != first_code))
            return REACH_SOME;
        if (first_defines == NULL)
            first_defines = gt_arena_copy(self->arena, built->key);
        else if (!gt_text_equal(built->key, first_defines))
            found = REACH_NONE;
        first_code = code;
    }
    return found;
}

/* The names of the defines that depend on it, as a list; "" if none does. */
static const char *defines_of(const inquiry *self, const gt_axis *parameter)
{
    const gt_kernels *kernels = &self->pipeline->workload->kernels;
    gt_text names = {.arena = self->arena};
    for (size_t i = 0; i < kernels->define_count; i++) {
        if (gt_expr_uses(kernels->defines[i].value, parameter->name))
            gt_text_format(&names, "%s%s", names.length > 0 ? ", " : "", kernels->defines[i].name);
    }
    return gt_text_string(&names);
}

static bool never_reaches(inquiry *self, const gt_setting *setting, const gt_axis *parameter)
{
    const gt_workload *workload = self->pipeline->workload;
    if (reach_at(self, setting, parameter) != REACH_NONE)
        return false;
    for (const gt_axis *other = workload->parameters;
         other < workload->parameters + workload->parameter_count; other++) {
        const gt_values values = values_of(workload, other);
        if (other == parameter || defines_of(self, other)[0] == '\0')
            continue;
        for (size_t turn = 0; turn < tried_count(values); turn++) {
            const gt_setting changed = with_value(setting, other->name, values, turn);
            if (reach_at(self, &changed, parameter) == REACH_SOME)
                return false;
        }
    }
    return true;
}

const char *gt_find_idle_parameters(gt_pipeline *pipeline, const gt_setting *setting,
                                    gt_arena *arena)
{
    const gt_workload *workload = pipeline->workload;
    inquiry self = {pipeline, arena, gt_scope_new(arena, workload)};
    gt_text text = {.arena = arena};
    for (const gt_axis *parameter = workload->parameters;
         parameter < workload->parameters + workload->parameter_count; parameter++) {
        const char *defines = defines_of(&self, parameter);
        const char *gap = text.length > 0 ? " " : "";
        if (values_of(workload, parameter).count < 2)
            continue;
        if (!gt_workload_uses(workload, parameter->name))
            gt_text_format(&text, "%sNo define, argument or size uses the parameter %s.", gap,
                           parameter->name);
        else if (defines[0] != '\0' && never_reaches(&self, setting, parameter))
            gt_text_format(&text,
                           "%sThe values of %s all build the same code: the source overrides %s "
                           "with a #define of its own, or makes no use of it.",
                           gap, parameter->name, defines);
    }
    return text.bytes;
}
