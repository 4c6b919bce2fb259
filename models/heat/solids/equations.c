#include "models/heat/solids/equations.h"

#include <string.h>

enum { MOST_ITERATIONS = 2000 };

uint32_t equations_add_unknown(Equations *e) {
  if (!e->rows) e->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  g_ptr_array_add(e->rows, g_array_new(false, false, sizeof(Entry)));
  return e->count++;
}

void equations_append(Equations *e, uint32_t row, uint32_t column, double value) {
  g_array_append_vals(e->rows->pdata[row], &(Entry){column, value}, 1);
}

void equations_add(Equations *e, uint32_t row, uint32_t column, double value) {
  GArray *entries = e->rows->pdata[row];
  guint k = 0;
  while (k < entries->len && g_array_index(entries, Entry, k).column != column) k++;
  if (k == entries->len) equations_append(e, row, column, 0);
  g_array_index(entries, Entry, k).value += value;
}

void equations_finish(Equations *e) {
  size_t total = 0, next = 0;
  for (uint32_t i = 0; i < e->count; i++) total += ((GArray *)e->rows->pdata[i])->len;
  e->starts = g_new(size_t, 2 * (size_t)e->count + 1);
  e->columns = g_new(uint32_t, total + 1);
  e->values = g_new(double, total + 1);
  e->diagonal = g_new0(double, e->count + 1);
  for (size_t half = 0; half < 2 * (size_t)e->count; half++) {
    const size_t i = half / 2;
    const GArray *entries = e->rows->pdata[i];
    e->starts[half] = next;
    for (guint k = 0; k < entries->len; k++) {
      const Entry entry = g_array_index(entries, Entry, k);
      if (entry.column == i) e->diagonal[i] = entry.value;
      if (entry.column == i || (entry.column > i) != half % 2) continue;
      e->columns[next] = entry.column;
      e->values[next++] = entry.value;
    }
  }
  e->starts[2 * (size_t)e->count] = next;
  g_clear_pointer(&e->rows, g_ptr_array_unref);
}

void equations_free(Equations *e) {
  g_clear_pointer(&e->rows, g_ptr_array_unref);
  void *arrays[] = {e->starts, e->columns, e->values, e->diagonal};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
}

static double half_row_times(const Equations *e, size_t half, const double *x) {
  double sum = 0;
  for (size_t k = e->starts[half]; k < e->starts[half + 1]; k++) sum += e->values[k] * x[e->columns[k]];
  return sum;
}

void equations_subtract(const Equations *e, const double *x, double *b) {
  for (size_t i = 0; i < e->count; i++)
    b[i] -= half_row_times(e, 2 * i, x) + e->diagonal[i] * x[i] + half_row_times(e, 2 * i + 1, x);
}

/* Conjugate gradients, preconditioned by symmetric Gauss-Seidel. With the matrix L + D + U, Eisenstat's (1981) form
 * solves for (D + U) x, and needs no product besides the two sweeps. */
void equations_solve(const Equations *e, const double *more, const double *b, double tolerance, double *x) {
  const size_t n = e->count;
  g_autofree double *work = g_new0(double, 5 * n + 1);
  double *d = work, *r = d + n, *p = r + n, *up = p + n, *down = up + n, size = 0;
  for (size_t i = 0; i < n; i++) {
    d[i] = e->diagonal[i] + more[i];
    r[i] = (b[i] - half_row_times(e, 2 * i, r)) / d[i];
    p[i] = d[i] * r[i];
    size += p[i] * r[i];
    x[i] = 0;
  }
  const double enough = size * tolerance * tolerance;
  for (int iteration = 0; iteration < MOST_ITERATIONS && size > enough; iteration++) {
    double curvature = 0, next_size = 0;
    for (size_t i = n; i-- > 0;) up[i] = (p[i] - half_row_times(e, 2 * i + 1, up)) / d[i];
    for (size_t i = 0; i < n; i++) {
      down[i] = (p[i] - d[i] * up[i] - half_row_times(e, 2 * i, down)) / d[i];
      curvature += p[i] * (up[i] + down[i]);
    }
    if (!(curvature > 0)) return;
    const double step = size / curvature;
    for (size_t i = 0; i < n; i++) {
      x[i] += step * up[i];
      r[i] -= step * (up[i] + down[i]);
      next_size += d[i] * r[i] * r[i];
    }
    for (size_t i = 0; i < n; i++) p[i] = d[i] * r[i] + next_size / size * p[i];
    size = next_size;
  }
}
