/* In open fluid a point is interpolated by cubics. Near a wall or another level, it takes the value of a quadratic
 * fitted by weighted least squares to the fluid cells that it can see. */
#include "analysis/interpolation.h"

enum { SIDE = 6, NEARBY = SIDE * SIDE * SIDE, TERMS = 10, POINTS_AT_ONCE = 4096 };
#define FIT_RADIUS 3.0

/* The cells around one point. */
typedef struct {
  Vec point;
  int corner[3];
  const uint8_t *mask; /* 0 where there is no fluid leaf */
} Nearby;

bool point_in_domain(const Numerics *n, Vec point) {
  const Vec lattice = units_to_lattice(&n->units, point);
  /* Rounding the cell counts may have moved an upper face in by half a cell. */
  for (int a = 0; a < n->units.dimensions; a++)
    if (lattice.at[a] < -0.5 - 1e-6 || lattice.at[a] > n->cells[a] + 1e-6) return false;
  return true;
}

static Nearby nearby_of(const Numerics *n, Vec point) {
  Nearby nearby = {units_to_lattice(&n->units, point)};
  for (int a = 0; a < 3; a++) {
    if (fabs(nearby.point.at[a] - round(nearby.point.at[a])) < 1e-9) nearby.point.at[a] = round(nearby.point.at[a]);
    nearby.corner[a] = (int)floor(nearby.point.at[a]) - (SIDE / 2 - 1);
  }
  return nearby;
}

/* Doubling is exact, so the levels agree on the side of an interface that a point is on. */
static bool is_in_leaf(const GridSetup *grid, Vec point) {
  const Numerics *n = &grid->numerics;
  int at[3] = {0, 0, 0};
  for (int a = 0; a < n->units.dimensions; a++)
    at[a] = (int)CLAMP(floor((point.at[a] - n->units.origin.at[a]) / n->units.spacing), 0, n->cells[a] - 1);
  return grid_has_leaf(grid->voxels.grid, at);
}

/* Returns the coordinate along an axis of one of the nearby cells, from 0 to SIDE - 1. */
static int along(int cell, int axis) {
  return (axis == 0 ? cell : axis == 1 ? cell / SIDE : cell / SIDE / SIDE) % SIDE;
}

static Vec offset_of(const Nearby *nearby, int cell) {
  return vec_sub(vec_add(vec_of_ints(nearby->corner), vec(along(cell, 0), along(cell, 1), along(cell, 2))),
                 nearby->point);
}

/* Sets `at` to a nearby cell's coordinates relative to this block, which need not contain it. Returns false if the cell
 * is outside the domain. */
static bool locate(const Block *block, const Nearby *nearby, int cell, int at[3]) {
  for (int a = 0; a < 3; a++) {
    const int count = block->domain[a], global = nearby->corner[a] + along(cell, a);
    if (!block->periodic[a] && (global < 0 || global >= count)) return false;
    at[a] = (global % count + count) % count - block->first[a];
  }
  return true;
}

static bool is_own(const Block *block, const int at[3]) {
  for (int a = 0; a < 3; a++)
    if (at[a] < 0 || at[a] >= block->size[a]) return false;
  return true;
}

static bool is_visible(const Scene *scene, const Nearby *nearby, int cell) {
  const Vec offset = offset_of(nearby, cell);
  Hits hits = no_hits();
  /* A point that is meant to be on a faceted wall may be a little behind it. */
  if (vec_length(offset) > 0.25) scene_trace(scene, nearby->point, offset, 0.25 / vec_length(offset), 1, &hits);
  return hits.first > hits.last;
}

/* Sets Lagrange's weights on the four cells around the point along each axis. Returns false if they cannot be used,
 * because a cell with a weight is solid or touches a wall. */
static bool cubic_weights(const Nearby *nearby, double weights[NEARBY]) {
  int counted = 0;
  bool near_wall = false;
  for (int cell = 0; cell < NEARBY; cell++) {
    weights[cell] = 1;
    for (int a = 0; a < 3; a++) {
      const int node = along(cell, a);
      if (node == 0 || node == SIDE - 1) weights[cell] = 0;
      for (int other = 1; other < SIDE - 1; other++)
        if (other != node) weights[cell] *= (nearby->point.at[a] - nearby->corner[a] - other) / (node - other);
    }
    if (weights[cell] == 0) continue;
    if (!mask_is_fluid(nearby->mask[cell])) return false;
    near_wall |= nearby->mask[cell] & MASK_LINKED;
    counted++;
  }
  return counted == 1 || !near_wall;
}

/* Gaussian elimination; the matrix is positive definite. */
static void solve(double matrix[TERMS][TERMS], double x[TERMS]) {
  for (int pivot = 0; pivot < TERMS; pivot++)
    for (int row = 0; row < TERMS; row++) {
      const double factor = matrix[row][pivot] / matrix[pivot][pivot];
      if (row == pivot) continue;
      for (int column = pivot; column < TERMS; column++) matrix[row][column] -= factor * matrix[pivot][column];
      x[row] -= factor * x[pivot];
    }
  for (int row = 0; row < TERMS; row++) x[row] /= matrix[row][row];
}

static void fitted_weights(const Scene *scene, const Nearby *nearby, double weights[NEARBY]) {
  double basis[NEARBY][TERMS], normal[TERMS][TERMS] = {{0}}, constant[TERMS] = {1}, nearest = INFINITY;
  for (int cell = 0; cell < NEARBY; cell++) {
    const Vec offset = offset_of(nearby, cell);
    const double x = offset.at[0], y = offset.at[1], z = offset.at[2], distance = vec_length(offset);
    const bool counts =
        mask_is_fluid(nearby->mask[cell]) && distance < FIT_RADIUS + 0.2 && is_visible(scene, nearby, cell);
    memcpy(basis[cell], (double[TERMS]){1, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z}, sizeof basis[cell]);
    weights[cell] = counts ? 1 / pow(0.1 + distance * distance, 2) : 0;
    if (counts) nearest = MIN(nearest, distance);
    for (int i = 0; i < TERMS * TERMS; i++)
      normal[i / TERMS][i % TERMS] += weights[cell] * basis[cell][i / TERMS] * basis[cell][i % TERMS];
  }
  if (nearest > 2) {
    memset(weights, 0, NEARBY * sizeof *weights);
    return;
  }
  /* Regularisation leaves a term at zero if the cells cannot determine it, as in a narrow gap. It penalises the
   * curvature more than the slope. */
  for (int term = 1; term < TERMS; term++) normal[term][term] += normal[0][0] * (term < 4 ? 1e-11 : 1e-8);
  solve(normal, constant);
  for (int cell = 0; cell < NEARBY; cell++) {
    double share = 0;
    for (int term = 0; term < TERMS; term++) share += constant[term] * basis[cell][term];
    weights[cell] *= share;
  }
}

typedef struct {
  Interpolation *plan;
  GHashTable *sample_of; /* maps a cell's global index to its sample's number plus one */
  GArray *places;
} Builder;

static void add_point(Builder *builder, const GridSetup *grid, const Nearby *nearby) {
  const Block *block = &grid->voxels.block;
  Interpolation *plan = builder->plan;
  double weights[NEARBY] = {0};
  if (plan->is_here[plan->points] && !cubic_weights(nearby, weights)) fitted_weights(grid->scene, nearby, weights);
  for (int cell = 0; cell < NEARBY; cell++) {
    int at[3];
    if (weights[cell] == 0 || !locate(block, nearby, cell, at)) continue;
    void *key = GSIZE_TO_POINTER(block_global_index(block, at[0], at[1], at[2]));
    InterpolationWeight term = {GPOINTER_TO_UINT(g_hash_table_lookup(builder->sample_of, key)) - 1, weights[cell]};
    if (term.sample == UINT32_MAX) {
      term.sample = (uint32_t)plan->samples++;
      g_hash_table_insert(builder->sample_of, key, GUINT_TO_POINTER(term.sample + 1));
      if (is_own(block, at)) {
        const uint32_t place =
            (uint32_t)at[0] + (uint32_t)block->size[0] * ((uint32_t)at[1] + (uint32_t)block->size[1] * (uint32_t)at[2]);
        g_array_append_val(plan->own, term.sample);
        g_array_append_val(builder->places, place);
      }
    }
    g_array_append_val(plan->weights, term);
  }
  plan->first[++plan->points] = plan->weights->len;
}

static void add_points(Builder *builder, const GridSetup *grid, const Vec *points, size_t count) {
  const Block *block = &grid->voxels.block;
  g_autofree uint8_t *masks = g_malloc0(count * NEARBY);
  g_autofree Nearby *nearby = g_new(Nearby, count);
  for (size_t p = 0; p < count; p++) {
    nearby[p] = nearby_of(&grid->numerics, points[p]);
    nearby[p].mask = masks + p * NEARBY;
    builder->plan->is_here[builder->plan->points + p] = is_in_leaf(grid, points[p]);
    for (int cell = 0, at[3]; cell < NEARBY; cell++) {
      if (!locate(block, &nearby[p], cell, at) || !is_own(block, at)) continue;
      const uint8_t mask = grid->voxels.mask[block_index(block, at[0], at[1], at[2])];
      if (mask_is_own_fluid(mask)) masks[p * NEARBY + (size_t)cell] = mask;
    }
  }
  world_merge(grid->world, masks, count * NEARBY);
  for (size_t p = 0; p < count; p++) add_point(builder, grid, &nearby[p]);
}

Interpolation interpolation_create(const Lattice *lattice, const Vec *points, size_t count) {
  Interpolation plan = {.weights = g_array_new(false, false, sizeof(InterpolationWeight)),
                        .first = g_new0(uint32_t, count + 1),
                        .is_here = g_new0(bool, count + 1),
                        .own = g_array_new(false, false, sizeof(uint32_t))};
  g_autoptr(GHashTable) sample_of = g_hash_table_new(NULL, NULL);
  g_autoptr(GArray) places = g_array_new(false, false, sizeof(uint32_t));
  Builder builder = {&plan, sample_of, places};
  for (size_t done = 0; done < count; done += POINTS_AT_ONCE)
    add_points(&builder, lattice->grid, points + done, MIN(POINTS_AT_ONCE, count - done));
  plan.cells = cell_set_of_block(&lattice->grid->voxels.block);
  plan.cells.list = device_upload(lattice->device, places->data, places->len * sizeof(uint32_t));
  plan.values = g_malloc0_n(plan.samples, MAX_CHANNELS * sizeof(double));
  return plan;
}

void interpolation_free(Interpolation *plan) {
  if (!plan->weights) return;
  g_array_unref(plan->weights);
  g_array_unref(plan->own);
  g_free(plan->first);
  g_free(plan->is_here);
  g_free(plan->values);
}

void interpolation_fill(Interpolation *plan, int channels, size_t first, size_t count, const void *scalars,
                        size_t scalar_bytes) {
  const size_t width = (size_t)channels;
  for (size_t i = 0; i < count * width; i++)
    plan->values[g_array_index(plan->own, uint32_t, first + i / width) * width + i % width] =
        scalar_at(scalars, scalar_bytes, i);
}

void interpolation_evaluate(Interpolation *plan, const World *world, int channels, double *out, size_t stride) {
  const size_t width = (size_t)channels, bytes = plan->samples * width * sizeof(double);
  world_merge(world, plan->values, bytes);
  for (size_t point = 0; point < plan->points; point++)
    for (size_t channel = 0; channel < width && plan->is_here[point]; channel++) {
      double sum = 0;
      for (uint32_t w = plan->first[point]; w < plan->first[point + 1]; w++) {
        const InterpolationWeight term = g_array_index(plan->weights, InterpolationWeight, w);
        sum += term.weight * plan->values[term.sample * width + channel];
      }
      out[point * stride + channel] = sum;
    }
  if (bytes) memset(plan->values, 0, bytes);
}
