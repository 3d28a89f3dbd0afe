#include "program/recording.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "program/ledger.h"
#include "program/obstacles.h"

/* A writer that has taken a slot and not filled it by then was killed or stopped. */
static const int64_t writer_patience_ns = 500 * GT_MS;

struct gt_recording {
    gt_arena arena;
    gt_recording_spec spec;
    int file;
    gt_segment *segment;
    const char **environment;
    gt_ledger *ledger;
    uint64_t tail;
    int64_t stuck_since_ns; /* or 0 */
};

/* It has no name, so nothing is left behind; and no program can shrink it under us. */
static bool make_segment(gt_recording *self, gt_error *error)
{
    self->file = memfd_create("gputune-watch", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    void *mapped = self->file >= 0 && ftruncate(self->file, sizeof(gt_segment)) == 0
                       ? mmap(NULL, sizeof(gt_segment), PROT_READ | PROT_WRITE,
                              MAP_SHARED | MAP_POPULATE, self->file, 0)
                       : MAP_FAILED;
    if (mapped == MAP_FAILED)
        return GT_FAIL(error, GT_ERROR_MISSING, "can't make memory to share with the program: %s",
                       strerror(errno));
    (void)fcntl(self->file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW);
    self->segment = mapped;
    self->segment->magic = GT_SEGMENT_MAGIC;
    self->segment->modes = self->spec.modes;
    return true;
}

void gt_recording_switch(gt_recording *recording, gt_fixes fixes)
{
    gt_preload preload = recording->spec.preload;
    preload.fixes = fixes;
    recording->segment->fixes = gt_preload_fixes(&preload);
}

static void arm(gt_recording *self)
{
    const gt_screen *screen = self->spec.screen;
    self->segment->armed = gt_preload_fixes(&self->spec.preload);
    for (size_t i = 0; screen != NULL && i < screen->set_count; i++)
        self->segment->armed |= screen->sets[i];
    gt_recording_switch(self, screen != NULL ? screen->sets[0] : self->spec.preload.fixes);
}

gt_recording *gt_recording_new(const gt_recording_spec *spec, gt_error *error)
{
    gt_recording *self = gt_object_new(sizeof *self);
    self->spec = *spec;
    if (make_segment(self, error))
        self->environment = gt_preload_environment(
            &self->arena, &spec->preload,
            gt_arena_format(&self->arena, "/proc/%d/fd/%d", getpid(), self->file), error);
    if (self->environment == NULL) {
        gt_recording_free(self);
        return NULL;
    }
    arm(self);
    self->ledger = gt_ledger_new(&self->arena, self->segment->functions, gt_clock_ns());
    return self;
}

void gt_recording_free(gt_recording *recording)
{
    if (recording == NULL)
        return;
    if (recording->segment != NULL)
        munmap(recording->segment, sizeof(gt_segment));
    if (recording->file >= 0)
        close(recording->file);
    gt_object_free(recording);
}

const char *const *gt_recording_environment(const gt_recording *recording)
{
    return recording->environment;
}

static const gt_ring_slot *slot_at(const gt_recording *self, uint64_t position)
{
    return &self->segment->slots[position % GT_RING_SLOTS];
}

/* Its text was written before it. Returns the slots that it takes. */
static uint64_t take_record(gt_recording *self)
{
    const gt_record record = slot_at(self, self->tail)->record;
    const size_t bytes = record.text_bytes <= GT_MOST_TEXT_BYTES ? record.text_bytes : 0;
    char text[GT_MOST_TEXT_BYTES + sizeof record];
    for (uint64_t i = 0; i < gt_text_slots(bytes); i++)
        memcpy(text + i * sizeof record, slot_at(self, self->tail + 1 + i)->text, sizeof record);
    text[bytes] = '\0';
    gt_ledger_add(self->ledger, &record, text);
    return 1 + gt_text_slots(bytes);
}

static bool has_waited_enough(gt_recording *self)
{
    const int64_t now_ns = gt_clock_ns();
    self->stuck_since_ns = self->stuck_since_ns != 0 ? self->stuck_since_ns : now_ns;
    return now_ns - self->stuck_since_ns > writer_patience_ns;
}

/* Room is given back only at the end. If calls are being dropped, they are then dropped in long
 * stretches, and those between are whole. */
static void read_ring(gt_recording *self, bool is_last)
{
    const uint64_t head = self->segment->head;
    const uint64_t end = head - self->tail <= GT_RING_SLOTS ? head : self->tail;
    while (self->tail < end) {
        const uint64_t stamp = slot_at(self, self->tail)->stamp;
        if (stamp == gt_slot_stamp(self->tail, false)) {
            self->tail += take_record(self);
            self->stuck_since_ns = 0;
        } else if (is_last || has_waited_enough(self)) {
            self->tail++;
        } else {
            break;
        }
    }
    self->segment->tail = self->tail;
}

void gt_recording_read(gt_recording *recording)
{
    read_ring(recording, false);
    gt_loop loop;
    if (recording->spec.screen != NULL && gt_ledger_loop(recording->ledger, &loop))
        gt_recording_switch(recording, gt_screen_step(recording->spec.screen, &loop));
}

int64_t gt_recording_period_ns(const gt_recording *recording)
{
    return recording->spec.screen != NULL ? GT_MS : GT_READ_EVERY_NS;
}

uint64_t gt_recording_applied(const gt_recording *recording, gt_fix fix)
{
    return recording->segment->applied[fix];
}

gt_facts gt_recording_finish(gt_recording *recording, gt_arena *arena, int64_t end_ns)
{
    const gt_segment *segment = recording->segment;
    read_ring(recording, true);
    if (segment->attached == 0) {
        const char *reason = gt_obstacle_of(recording->spec.program);
        gt_ledger_add_obstacle(recording->ledger, recording->spec.program,
                               reason != NULL
                                   ? reason
                                   : "the library wasn't loaded or couldn't reach gputune "
                                     "through /proc, as under another C library or in a sandbox");
    }
    gt_facts facts = gt_ledger_facts(recording->ledger, arena, end_ns);
    facts.digest = (gt_digest){segment->digest, segment->reads, segment->unseen_reads};
    return facts;
}
