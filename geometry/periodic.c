#include "geometry/periodic.h"

#define TOUCH 1e-3        /* in cells: a body that comes this near a face ends on it */
enum { MOST_COPIES = 4 }; /* along an axis; more of a long body would add nothing */

Vec periodic_lengths(const Case *c, const Units *units) {
  Vec periods = vec(0, 0, 0);
  for (int a = 0; a < c->dimensions; a++)
    if (c->domain.periodic >> a & 1)
      periods.at[a] = round(c->domain.size.at[a] / c->domain.spacing) * round(c->domain.spacing / units->spacing);
  return periods;
}

static bool covers(Bounds bounds, int axis, double period) {
  return bounds.low.at[axis] < -0.5 + TOUCH && bounds.high.at[axis] > period - 0.5 - TOUCH;
}

static bool reaches_in(Bounds bounds, int axis, double period) {
  return bounds.high.at[axis] > -0.5 + TOUCH && bounds.low.at[axis] < period - 0.5 - TOUCH;
}

/* A body that is longer than the period and wholly outside the domain is not repeated: its units are probably wrong. */
Vec periodic_wrapping(Bounds bounds, Vec periods) {
  for (int a = 0; a < 3; a++) {
    const bool is_long = bounds.high.at[a] - bounds.low.at[a] > periods.at[a] + TOUCH;
    if (covers(bounds, a, periods.at[a]) || (is_long && !reaches_in(bounds, a, periods.at[a]))) periods.at[a] = 0;
  }
  return periods;
}

Vec periodic_wrapping_of_shape(const Shape *shape, Vec periods) {
  const Body *body = shape->body;
  Vec wrapping = periodic_wrapping(shape->bounds, periods);
  for (int a = 0; a < 3; a++) {
    const bool is_round = body->shape == SHAPE_SPHERE || (body->shape == SHAPE_CYLINDER &&
                                                          fabs(vec_dot(vec_unit(shape->along[a]), body->axis)) < 1e-9);
    if (is_round && covers(shape->bounds, a, periods.at[a])) wrapping.at[a] = periods.at[a];
  }
  return wrapping;
}

GArray *periodic_shifts(Bounds bounds, Vec wrapping) {
  GArray *shifts = g_array_new(false, true, sizeof(Vec));
  g_array_set_size(shifts, 1);
  for (int a = 0; a < 3; a++) {
    const double period = wrapping.at[a];
    if (period == 0) continue;
    const double nearest = -round(((bounds.low.at[a] + bounds.high.at[a]) / 2 - (period - 1) / 2) / period);
    const guint before = shifts->len;
    for (int k = -MOST_COPIES / 2; k <= MOST_COPIES / 2; k++) {
      Vec shift = vec(0, 0, 0);
      shift.at[a] = (nearest + k) * period;
      if (shift.at[a] == 0 || !reaches_in(bounds_moved(bounds, shift), a, period)) continue;
      for (guint i = 0; i < before; i++) {
        const Vec sum = vec_add(g_array_index(shifts, Vec, i), shift);
        g_array_append_val(shifts, sum);
      }
    }
  }
  return shifts;
}

/* A mesh wraps as a whole. Where it covers the period, as a packed bed does, each closed shell wraps by itself. */
static GArray *shifts_of_shell(const Mesh *mesh, Bounds shell, bool is_closed, Vec periods) {
  Bounds bounds = mesh->tree[1];
  for (int a = 0; a < 3 && is_closed; a++) {
    if (!covers(bounds, a, periods.at[a]) || !reaches_in(shell, a, periods.at[a])) continue;
    bounds.low.at[a] = shell.low.at[a];
    bounds.high.at[a] = shell.high.at[a];
  }
  return periodic_shifts(bounds, periodic_wrapping(bounds, periods));
}

static int by_shell(const void *a, const void *b) {
  const Triangle *first = *(const Triangle *const *)a, *second = *(const Triangle *const *)b;
  if (first->shell != second->shell) return first->shell < second->shell ? -1 : 1;
  return (first->index > second->index) - (first->index < second->index);
}

static void copy_shell(GArray *copies, const Mesh *mesh, const Triangle *const *shell, size_t count, Vec periods) {
  Bounds bounds = bounds_empty();
  for (size_t i = 0; i < count; i++) bounds = bounds_around(bounds, triangle_bounds(shell[i]));
  g_autoptr(GArray) shifts = shifts_of_shell(mesh, bounds, shell[0]->kind == TRIANGLE_CLOSED, periods);
  for (guint k = 1; k < shifts->len; k++) {
    const uint32_t first = mesh->count + copies->len;
    for (size_t i = 0; i < count; i++) {
      Triangle copy = *shell[i];
      copy.shell = first;
      copy.index = first + (uint32_t)i;
      for (int c = 0; c < 3; c++) copy.corner[c] = vec_add(copy.corner[c], g_array_index(shifts, Vec, k));
      g_array_append_val(copies, copy);
    }
  }
}

void periodic_repeat_mesh(Mesh *mesh, Vec periods) {
  if (vec_length(periods) == 0) return;
  g_autofree const Triangle **sorted = g_new(const Triangle *, mesh->count);
  for (uint32_t i = 0; i < mesh->count; i++) sorted[i] = &mesh->triangles[i];
  qsort(sorted, mesh->count, sizeof(const Triangle *), by_shell);
  g_autoptr(GArray) copies = g_array_new(false, false, sizeof(Triangle));
  for (uint32_t first = 0, end; first < mesh->count; first = end) {
    for (end = first + 1; end < mesh->count && sorted[end]->shell == sorted[first]->shell;) end++;
    copy_shell(copies, mesh, sorted + first, end - first, periods);
  }
  if (copies->len) mesh_add(mesh, (const Triangle *)(void *)copies->data, copies->len);
}
