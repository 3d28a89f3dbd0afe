/* One value for every knob, by name: what a trial runs and what files store. */
#ifndef GT_MODEL_SETTING_H
#define GT_MODEL_SETTING_H

#include "model/knob.h"

/* Built-in knobs and parameters together. */
enum {
    GT_MAX_KNOBS = 52
};

typedef struct gt_choice {
    const char *name;
    gt_value value;
} gt_choice;

/* Copied freely; it borrows its strings. Start with {0}. */
typedef struct gt_setting {
    size_t count;
    gt_choice choices[GT_MAX_KNOBS];
} gt_setting;

/* NULL if the setting has no such knob. */
const gt_value *gt_setting_get(const gt_setting *setting, const char *name);

/* Replaces or appends. Callers keep within GT_MAX_KNOBS. */
void gt_setting_put(gt_setting *setting, const char *name, gt_value value);
void gt_setting_put_all(gt_setting *setting, const gt_setting *changes);

/* The choices that are no built-in knobs. */
gt_setting gt_setting_parameters(const gt_setting *setting);

/* A built-in knob's value; where it is absent or of another type, 1 or the knob's first word. */
int64_t gt_setting_count(const gt_setting *setting, gt_knob_id knob);
const char *gt_setting_word(const gt_setting *setting, gt_knob_id knob);

gt_transfer gt_setting_transfer(const gt_setting *setting);
gt_transfer gt_setting_transfer_out(const gt_setting *setting); /* with `same` resolved */
gt_wait gt_setting_wait(const gt_setting *setting);
gt_flush gt_setting_flush(const gt_setting *setting);
bool gt_setting_uses_graph(const gt_setting *setting);
int64_t gt_setting_max_wait_ns(const gt_setting *setting); /* 0 where it is absent */

bool gt_setting_equal(const gt_setting *a, const gt_setting *b);

/* Equal settings have equal hashes. */
uint64_t gt_setting_hash(const gt_setting *setting);

/* The choices of `setting` that `other` doesn't share. */
gt_setting gt_setting_changes(const gt_setting *setting, const gt_setting *other);

/* "batch=8 transfer=pinned" */
const char *gt_setting_text(gt_arena *arena, const gt_setting *setting);

#endif
