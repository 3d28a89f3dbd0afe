/* libgputune: reads the profile that `gputune run` wrote, so that a program can set itself up.
 *
 * It prints nothing, never ends the process and loads no GPU driver. A loaded profile never
 * changes, so threads may share it. Link with `pkg-config --cflags --libs gputune`. */
#ifndef GPUTUNE_H
#define GPUTUNE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Goes up when something is added. Nothing is ever changed or removed. */
#define GPUTUNE_API_VERSION 1

typedef struct gputune_profile gputune_profile;

/* One kind of machine in a profile. It lasts as long as its profile, and so do its strings. */
typedef struct gputune_entry gputune_entry;

/* Later versions may add failures, so test for GPUTUNE_OK. */
typedef enum gputune_status {
    GPUTUNE_OK = 0,
    GPUTUNE_ERROR_ARGUMENT = 1, /* a pointer that is needed is NULL */
    GPUTUNE_ERROR_FILE = 2,     /* the file can't be read */
    GPUTUNE_ERROR_INVALID = 3,  /* it is no profile, or has a mistake */
    GPUTUNE_ERROR_NEWER = 4,    /* its format needs a newer library */
    GPUTUNE_ERROR_MEMORY = 5,
    GPUTUNE_ERROR_SYSTEM = 6 /* the topology can't be read, or the cores can't be had */
} gputune_status;

/* What went wrong, in words; "" after a success. Every call accepts NULL in its place. */
typedef struct gputune_error {
    char message[1024];
} gputune_error;

/* How well an entry fits. A greater value is a better fit, also among any that are added. */
typedef enum gputune_match {
    GPUTUNE_MATCH_NONE = 0,
    GPUTUNE_MATCH_CPU_ONLY = 10,     /* no device was named, and it alone has this CPU */
    GPUTUNE_MATCH_OTHER_CPU = 20,    /* this device, tuned beside another model of CPU */
    GPUTUNE_MATCH_OTHER_DRIVER = 30, /* this device and CPU, tuned on another driver */
    GPUTUNE_MATCH_EXACT = 40
} gputune_match;

/* These read a profile from a file or from memory, and note this machine's CPU and the cores that
 * the calling thread may use. On failure `*profile` is NULL. */
gputune_status gputune_load(const char *path, gputune_profile **profile, gputune_error *error);
gputune_status gputune_parse(const char *text, size_t length, gputune_profile **profile,
                             gputune_error *error);

/* Accepts NULL. */
void gputune_free(gputune_profile *profile);

/* The entry that best fits a device on this machine, or NULL. `device` and `driver` are
 * CL_DEVICE_NAME and CL_DRIVER_VERSION, or as `gputune devices` shows them. Before the driver has
 * started, pass NULL for both. `match` may be NULL. */
const gputune_entry *gputune_find(const gputune_profile *profile, const char *device,
                                  const char *driver, gputune_match *match);

/* The entries in the file's order; NULL past the last. */
const gputune_entry *gputune_entry_at(const gputune_profile *profile, size_t index);

/* The names of an entry's knobs and parameters; NULL past the last. */
const char *gputune_knob_at(const gputune_entry *entry, size_t index);

/* A knob's or parameter's value. Each gives `fallback` if `entry` is NULL, if it has no such knob,
 * or if the value is not of that type. Every value is a string too, every integer a real, and
 * `true` and `false` are the integers 1 and 0. */
const char *gputune_string(const gputune_entry *entry, const char *knob, const char *fallback);
int64_t gputune_integer(const gputune_entry *entry, const char *knob, int64_t fallback);
double gputune_real(const gputune_entry *entry, const char *knob, double fallback);

/* Any single value of an entry as text, by its path: "id", "match.driver", "result.throughput",
 * "result.throughput_ci.0". NULL if there is none. */
const char *gputune_field(const gputune_entry *entry, const char *path);

/* Applies the entry's `affinity`, within the cores noted at loading: to every thread of the
 * process, and to the memory of the calling thread and of those that it starts. Call it before the
 * driver starts, with `pci` NULL unless you know the card's address ("0000:01:00.0"); it may be
 * called again once you do. A NULL entry, like `inherit`, changes nothing. */
gputune_status gputune_bind(const gputune_entry *entry, const char *pci, gputune_error *error);

#ifdef __cplusplus
}
#endif

#endif
