/* The kernel is followed three times: to find the size of its groups, then which parameters give
 * the size of its launch, and with both known, how far it reaches into each buffer. */
#include "workload/draft/launch.h"

#include <stdlib.h>
#include <string.h>

#include "workload/draft/subscripts.h"

enum {
    MOST_GROUP_THREADS = 256,
    LONGEST_TILE = 32,
};

typedef struct study {
    gt_sizes *sizes;
    gt_arena arena; /* of `given` */
    gt_draft_launch launch;
    int rows[3]; /* for each dimension, the size that lies between its rows */
    int loop_rows[3];
    bool spent[GT_MOST_SIZES]; /* on a dimension */
    gt_named_range *given;
    size_t given_count;
} study;

int gt_formal_size(gt_sizes *sizes, const gt_formal *formal)
{
    const bool whole = formal->kind == GT_FORMAL_VALUE && formal->known && formal->length == 1 &&
                       formal->type.lanes == 1 && !gt_scalar_is_real(formal->type.scalar) &&
                       formal->bytes >= 4;
    return whole ? gt_sizes_find(sizes, formal->name) : 0;
}

static gt_range *give(study *self, const char *name, const char *member)
{
    gt_named_range *given = GT_PUSH(&self->arena, self->given, self->given_count);
    *given = (gt_named_range){.name = name, .member = member};
    return &given->range;
}

static void give_size(study *self, const char *name, const char *member, const gt_formal *formal)
{
    const int size = gt_formal_size(self->sizes, formal);
    if (size > 0)
        *give(self, name, member) =
            (gt_range){gt_polynomial_size(size), gt_polynomial_size(size), .loose = false};
}

static void give_dimension(study *self, const char *axis, const gt_polynomial *global,
                           const gt_polynomial *local)
{
    static const char *const names[][4] = {
        {"get_global_id", "get_global_size"},
        {"get_local_id", "get_local_size", "threadIdx", "blockDim"},
        {"get_group_id", "get_num_groups", "blockIdx", "gridDim"},
    };
    const gt_polynomial counts[] = {*global, *local, gt_polynomial_over(global, local)};
    for (size_t i = 0; i < GT_COUNT(names); i++) {
        for (size_t k = 0; k < 4 && names[i][k] != NULL; k += 2) {
            give(self, names[i][k], axis)->most = gt_polynomial_plus(&counts[i], -1);
            *give(self, names[i][k + 1], axis) = (gt_range){counts[i], counts[i], .loose = false};
        }
    }
}

/* Sizes before `first_known` stand as unknowns. */
static void follow(study *self, int first_known, gt_on_sighting *seen)
{
    static const char *const axes[] = {"x", "y", "z"};
    const gt_signature *kernel = self->launch.usage.kernel;
    self->given_count = 0;
    for (int d = 0; d < 3; d++) {
        const gt_polynomial global = first_known > GT_SIZE_GLOBAL
                                         ? gt_polynomial_size(GT_SIZE_GLOBAL + d)
                                         : self->launch.global[d];
        const gt_polynomial local = first_known > GT_SIZE_LOCAL && kernel->group[d] == 0
                                        ? gt_polynomial_size(GT_SIZE_LOCAL + d)
                                        : gt_polynomial_number((double)self->launch.local[d]);
        give_dimension(self, axes[d], &global, &local);
    }
    for (size_t i = 0; i < kernel->formals.count; i++) {
        const gt_formal *formal = &kernel->formals.items[i];
        if (formal->kind == GT_FORMAL_POINTER || formal->kind == GT_FORMAL_LOCAL)
            give(self, formal->name, "")->buffer = i + 1;
        give_size(self, formal->name, "", formal);
        for (size_t k = 0; formal->kind == GT_FORMAL_VALUE && k < formal->fields.count; k++)
            give_size(self, formal->name, formal->fields.items[k].name, &formal->fields.items[k]);
    }
    gt_subscripts_follow(kernel->body, self->given, self->given_count, seen, self);
    gt_arena_release(&self->arena);
    self->given = NULL;
}

/* The one dimension of the launch that a value grows with; -1 for none, and -2 for several. */
static int dimension_of(const gt_polynomial *value)
{
    int found = -1;
    for (size_t i = 0; i < 3 * value->count; i++) {
        const int d = (int)(i % 3);
        if (gt_product_power(&value->products[i / 3], GT_SIZE_GLOBAL + d) > 0)
            found = found == -1 || found == d ? d : -2;
    }
    return found;
}

/* Its longest product, if that holds parameters alone; else zero. */
static gt_polynomial leading_product(const gt_polynomial *value)
{
    gt_polynomial leading = {0};
    for (size_t i = 0; i < value->count; i++) {
        const gt_product *product = &value->products[i];
        bool fits = product->coefficient > 0 && product->count > leading.products[0].count;
        for (size_t k = 0; k < product->count; k++)
            fits = fits && product->factors[k] >= GT_SIZE_FIRST_NAMED;
        if (fits) {
            leading = (gt_polynomial){{*product}, 1, false};
            leading.products[0].coefficient = 1;
        }
    }
    return leading;
}

static void use_factors(const study *self, const gt_product *product, gt_size_use use)
{
    for (size_t k = 0; k < product->count; k++) {
        gt_size *size = &self->sizes->items[abs(product->factors[k])];
        if (use > size->use && (use != GT_USE_PITCH || !size->ends_loop))
            size->use = use;
    }
}

static int global_dimension(int size)
{
    return size >= GT_SIZE_GLOBAL && size < GT_SIZE_LOCAL ? size - GT_SIZE_GLOBAL : -1;
}

/* In a[y * w + x], x stays under w. The y is another thread index or, less surely, a loop's. */
static void note_row(study *self, int d, const gt_product *row)
{
    const gt_size *sizes = self->sizes->items;
    const int first = row->factors[0];
    const int second = row->factors[1];
    use_factors(self, row, GT_USE_PITCH);
    if (d < 0 || row->count != 2 || second < GT_SIZE_FIRST_NAMED)
        return;
    if (global_dimension(first) >= 0 && global_dimension(first) != d && self->rows[d] == 0)
        self->rows[d] = second;
    if (first >= GT_SIZE_FIRST_NAMED && sizes[first].ends_loop != sizes[second].ends_loop)
        self->loop_rows[d] = sizes[first].ends_loop ? second : first;
}

/* In a[32 * get_group_id(0) + get_local_id(0)], a group is 32 wide. */
static void note_tile(study *self, const gt_product *column, const gt_product *tiles)
{
    const gt_product ratio = gt_polynomial_over(&(gt_polynomial){{*tiles}, 1, false},
                                                &(gt_polynomial){{*column}, 1, false})
                                 .products[0];
    const int d = global_dimension(ratio.factors[0]);
    const double longest = self->launch.usage.dimensions == 1 ? MOST_GROUP_THREADS : LONGEST_TILE;
    if (d >= 0 && ratio.count == 3 && gt_product_power(&ratio, GT_SIZE_LOCAL + d) == -2 &&
        ratio.coefficient > 1 && ratio.coefficient <= longest)
        self->launch.local[d] = (size_t)ratio.coefficient;
}

static void note_rows(study *self, const gt_polynomial *place)
{
    for (size_t i = 0; i < place->count * place->count; i++) {
        const gt_product *column = &place->products[i / place->count];
        const gt_product *row = &place->products[i % place->count];
        note_tile(self, column, row);
        if (column->count == 1 && column->factors[0] > 0 &&
            column->factors[0] < GT_SIZE_FIRST_NAMED && row->count > 1 && row->coefficient > 0)
            note_row(self, global_dimension(column->factors[0]), row);
    }
}

/* In tile[get_local_id(0)], the array's length is the group's. */
static void note_group(study *self, const gt_polynomial *index, const gt_polynomial *length)
{
    const gt_polynomial count = gt_polynomial_plus(index, 1);
    const int d = count.products[0].factors[0] - GT_SIZE_LOCAL;
    double number = 0;
    if (count.count != 1 || count.products[0].count != 1 || d < 0 || d >= 3 ||
        !gt_polynomial_is_number(length, &number))
        return;
    while (number >= 1 && (double)self->launch.local[d] > number)
        self->launch.local[d] /= 2;
}

static void note_margins(const study *self, const gt_polynomial *value)
{
    for (size_t i = 0; i < value->count; i++) {
        if (value->products[i].coefficient < 0)
            use_factors(self, &value->products[i], GT_USE_MARGIN);
    }
}

/* Of "x >= edge && x < w - edge", it is the second that counts. */
static void note_bound(study *self, const gt_polynomial *index, const gt_polynomial *bound)
{
    const int d = dimension_of(index);
    const gt_polynomial leading = leading_product(bound);
    if (d == -2)
        use_factors(self, &leading.products[0], GT_USE_PITCH);
    if (d < 0 || dimension_of(bound) != -1)
        return;
    note_margins(self, index);
    note_margins(self, bound);
    gt_polynomial *global = &self->launch.global[d];
    const gt_size *earlier = &self->sizes->items[global->products[0].factors[0]];
    if (global->count == 0 || (earlier->use == GT_USE_MARGIN && leading.count > 0))
        *global = leading;
}

static void note_loop(const study *self, const gt_polynomial *end)
{
    const gt_product leading = leading_product(end).products[0];
    for (size_t k = 0; k < leading.count; k++)
        self->sizes->items[leading.factors[k]].ends_loop = true;
}

static void learn_launch(void *context, gt_sighting_kind kind, const gt_range *subject,
                         const gt_polynomial *bound)
{
    study *self = context;
    if (kind == GT_SEEN_SUBSCRIPT)
        note_rows(self, &subject->most);
    else if (kind == GT_SEEN_ELEMENT)
        note_group(self, &subject->most, bound);
    else if (kind == GT_SEEN_COMPARISON)
        note_bound(self, &subject->most, bound);
    else
        note_loop(self, bound);
}

/* Failing all else, an integer that nothing uses can only be there to give the launch's size. */
static int size_for_dimension(study *self, uint32_t d)
{
    static const char *const names[] = {"width", "height", "depth"};
    const gt_signature *kernel = self->launch.usage.kernel;
    if (self->rows[d] > 0 || self->loop_rows[d] > 0)
        return self->rows[d] > 0 ? self->rows[d] : self->loop_rows[d];
    for (size_t i = 0; i < kernel->formals.count; i++) {
        const gt_formal *formal = &kernel->formals.items[i];
        const int size = gt_formal_size(self->sizes, formal);
        if (size > 0 && !self->spent[size] && !gt_tokens_have(kernel->body, formal->name)) {
            self->spent[size] = true;
            return size;
        }
    }
    const int size =
        gt_sizes_find(self->sizes, self->launch.usage.dimensions == 1 ? "elements" : names[d]);
    return size > 0 ? size : GT_SIZE_FIRST_NAMED;
}

static void settle_dimension(study *self, uint32_t d)
{
    gt_draft_launch *launch = &self->launch;
    if (d >= launch->usage.dimensions || launch->usage.one_group[d]) {
        launch->global[d] = gt_polynomial_number((double)launch->local[d]);
        return;
    }
    if (launch->global[d].count == 0)
        launch->global[d] = gt_polynomial_size(size_for_dimension(self, d));
    const gt_product *product = &launch->global[d].products[0];
    use_factors(self, product, GT_USE_THREADS);
    size_t *multiple = &self->sizes->items[product->factors[0]].multiple;
    const size_t step = *multiple;
    while (launch->usage.uses_groups && *multiple % launch->local[d] != 0 && *multiple < INT16_MAX)
        *multiple += step;
}

static void learn_reach(void *context, gt_sighting_kind kind, const gt_range *subject,
                        const gt_polynomial *bound)
{
    (void)bound;
    study *self = context;
    if (kind != GT_SEEN_SUBSCRIPT)
        return;
    const gt_polynomial lanes =
        gt_polynomial_number(subject->lanes > 0 ? (double)subject->lanes : 1);
    gt_polynomial length = gt_polynomial_plus(&subject->most, 1);
    length = gt_polynomial_times(&length, &lanes);
    gt_reach_add(&self->launch.reaches[subject->buffer - 1], self->sizes->arena, &length);
    self->launch.unfollowed[subject->buffer - 1] |= subject->loose || length.lost;
}

gt_polynomial gt_draft_threads(const gt_draft_launch *launch)
{
    const gt_polynomial area = gt_polynomial_times(&launch->global[0], &launch->global[1]);
    return gt_polynomial_times(&area, &launch->global[2]);
}

/* Where subscripts weren't followed, there is at least an element for each thread. */
static void widen_unfollowed(study *self)
{
    gt_draft_launch *launch = &self->launch;
    const gt_formals formals = launch->usage.kernel->formals;
    const gt_polynomial threads = gt_draft_threads(launch);
    const gt_polynomial group =
        gt_polynomial_number((double)(launch->local[0] * launch->local[1] * launch->local[2]));
    for (size_t i = 0; i < formals.count; i++) {
        const gt_formal *formal = &formals.items[i];
        const bool shared = formal->kind == GT_FORMAL_LOCAL || formal->constant_memory;
        if (launch->unfollowed[i] || launch->reaches[i].count == 0)
            gt_reach_add(&launch->reaches[i], self->sizes->arena, shared ? &group : &threads);
    }
}

gt_draft_launch gt_draft_launch_of(gt_sizes *sizes, const gt_signature *kernel)
{
    static const size_t groups[][3] = {{MOST_GROUP_THREADS, 1, 1}, {16, 16, 1}, {16, 16, 1}};
    study self = {.sizes = sizes,
                  .launch = {.usage = gt_usage_of(sizes->arena, kernel),
                             .reaches = GT_NEW(sizes->arena, gt_reach, kernel->formals.count),
                             .unfollowed = GT_NEW(sizes->arena, bool, kernel->formals.count)}};
    for (size_t d = 0; d < 3; d++) {
        const bool required = kernel->group[d] > 0 && kernel->group[d] <= 4096;
        self.launch.local[d] =
            required ? kernel->group[d] : groups[self.launch.usage.dimensions - 1][d];
    }
    follow(&self, GT_SIZE_FIRST_NAMED, learn_launch);
    follow(&self, GT_SIZE_LOCAL, learn_launch);
    for (uint32_t d = 0; d < 3; d++)
        settle_dimension(&self, d);
    follow(&self, GT_SIZE_GLOBAL, learn_reach);
    widen_unfollowed(&self);
    return self.launch;
}
