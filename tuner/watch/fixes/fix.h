/* What a fix is. It keeps the API's meaning by construction: it never pins or protects the
 * program's pages, drops a wait, or trusts a sample or a hash in place of the bytes.
 *
 * An armed fix sees every call. It may be switched on or off between any two, so it keeps its
 * books throughout, and acts only where the call's `fixes` say so. */
#ifndef GT_WATCH_FIXES_FIX_H
#define GT_WATCH_FIXES_FIX_H

#include "watch/driver.h"

/* Whose holdings are to go. A NULL member stands for any. */
typedef struct gt_owner {
    const gt_driver *driver;
    const void *context;
} gt_owner;

static inline bool gt_owner_has(gt_owner owner, const gt_driver *driver, const void *context)
{
    return (owner.driver == NULL || owner.driver == driver) &&
           (owner.context == NULL || owner.context == context);
}

/* Any may be NULL. */
typedef struct gt_fix_hooks {
    void (*before)(gt_api_call *call); /* may answer it, and then no later fix is asked */
    void (*after)(gt_api_call *call);
    bool (*give_up)(gt_owner owner);        /* whether it held anything */
    size_t (*device_bytes)(gt_owner owner); /* that it holds. Needs GT_LOCK_OBJECTS */
} gt_fix_hooks;

#define FIX(fix, name) extern const gt_fix_hooks gt_fix_##name;
#include "watch/fixes/fixes.def"
#undef FIX

#endif
