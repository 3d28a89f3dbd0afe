/* A profile: its entries' settings and reports, and an entry put back into it. */
#include "fuzz.h"
#include "profile/entry.h"
#include "profile/splice.h"
#include "report/text.h"

/* Whatever was read can be written, and then reads the same. */
static void write_anew(gt_arena *arena, const json_t *workload, const json_t *entry)
{
    gt_error error;
    gt_document again = {0};
    const gt_bytes text = gt_splice_first(arena, workload, entry);
    if (!gt_document_parse(arena, "again.yaml", text, &again, &error))
        require(false, "it reads back", error.message);
    require(json_equal(json_array_get(json_object_get(again.values, "machines"), 0), entry),
            "it reads back the same", text.data);
    json_decref(again.values);
}

void fuzz(gt_arena *arena, gt_bytes input)
{
    gt_error error;
    gt_document document = {0};
    if (!gt_document_parse(arena, "input.yaml", input, &document, &error)) {
        require_refusal(&error);
        return;
    }
    const json_t *entry = json_array_get(json_object_get(document.values, "machines"), 0);
    json_t *other = entry != NULL ? json_deep_copy(entry) : json_object();
    if (entry != NULL) {
        gt_setting setting;
        gt_entry_setting(arena, entry, &setting, &error);
        require_clean(arena, gt_report_text(arena, "name", entry));
        write_anew(arena, json_object_get(document.values, "workload"), entry);
    }
    if (entry == NULL || input.length % 2 == 0)
        json_object_set_new(other, "id", json_string("other"));
    gt_bytes spliced;
    if (!gt_splice_entry(arena, &document, other, &spliced, &error))
        require_refusal(&error);
    json_decref(other);
    json_decref(document.values);
}
