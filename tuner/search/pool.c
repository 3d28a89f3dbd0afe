#include "search/pool.h"

#include <float.h>
#include <math.h>

#include "search/point_set.h"

enum {
    WAYS = 8 /* the places that one point may take */
};

static double score(gt_pool *pool, const gt_gp *gp, size_t place)
{
    pool->gains[place] = fmax(gt_gp_expected_gain(gp, &pool->probes[place]), DBL_MIN);
    return pool->gains[place];
}

void gt_pool_rescore(gt_pool *pool, const gt_gp *gp)
{
    for (size_t place = 0; place < GT_POOL_PLACES; place++) {
        if (pool->gains[place] > 0)
            score(pool, gp, place);
    }
}

/* Whether the point is at `*place`. If not, that is the place that it would take. */
static bool find_place(const gt_pool *pool, const gt_point *point, size_t *place)
{
    const size_t first = gt_point_hash(point) % (GT_POOL_PLACES / WAYS) * WAYS;
    *place = first;
    for (size_t at = first; at < first + WAYS; at++) {
        if (pool->gains[at] > 0 && gt_point_equal(&pool->probes[at].point, point)) {
            *place = at;
            return true;
        }
        if (pool->gains[at] < pool->gains[*place])
            *place = at;
    }
    return false;
}

double gt_pool_add(gt_pool *pool, const gt_gp *gp, const gt_point *point)
{
    size_t place = 0;
    if (find_place(pool, point, &place))
        return pool->gains[place];
    pool->probes[place] = (gt_probe){.point = *point};
    return score(pool, gp, place);
}

void gt_pool_remove(gt_pool *pool, const gt_point *point)
{
    size_t place = 0;
    if (find_place(pool, point, &place))
        pool->gains[place] = 0;
}

static size_t count_changes(const gt_point *a, const gt_point *b)
{
    size_t changes = 0;
    for (size_t axis = 0; axis < GT_MAX_KNOBS; axis++)
        changes += a->at[axis] != b->at[axis];
    return changes;
}

bool gt_pool_best(const gt_pool *pool, const gt_point *from, size_t changes, gt_point *point)
{
    double best_gain = 0;
    for (size_t place = 0; place < GT_POOL_PLACES; place++) {
        const gt_point *candidate = &pool->probes[place].point;
        if (pool->gains[place] > best_gain && count_changes(from, candidate) >= changes) {
            best_gain = pool->gains[place];
            *point = *candidate;
        }
    }
    return best_gain > 0;
}
