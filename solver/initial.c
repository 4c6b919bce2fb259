#include "solver/initial.h"

#include "base/text.h"
#include "lattice/bricks.h"

/* With bricks a batch is a cube, so that those without stored cells can be left out. */
enum { BATCH_POINTS = 1 << 19, BATCH_SIDE = 48 };

/* A box of cells that is initialised at once, and the points at which its formulas are evaluated. The points have a
 * margin of one cell. Along an axis that no formula uses, one point serves all cells. */
typedef struct {
  int cells[3], points[3];
  size_t stride[3], count;
} Batch;

static Batch plan_batch(const GridSetup *grid) {
  const Case *c = grid->c;
  const unsigned uses = c->initial.pressure.uses | c->initial.velocity[0].uses | c->initial.velocity[1].uses |
                        c->initial.velocity[2].uses;
  Batch batch = {.count = 1};
  for (int a = 0; a < 3; a++) {
    const bool varies = uses >> a & 1;
    const int size = grid->voxels.block.size[a];
    batch.cells[a] = varies ? CLAMP((int)(BATCH_POINTS / batch.count), MIN(4, size), size) : size;
    if (block_has_bricks(&grid->voxels.block)) batch.cells[a] = MIN(size, BATCH_SIDE);
    batch.points[a] = varies ? batch.cells[a] + 2 : 1;
    batch.stride[a] = varies ? batch.count : 0;
    batch.count *= (size_t)batch.points[a];
  }
  return batch;
}

size_t initial_scratch_bytes(const GridSetup *grid) { return plan_batch(grid).count * 4 * sizeof(double); }

/* Reports a value that is not finite, if its point is a fluid cell of this block. Elsewhere the formula need not
 * hold. */
static void check_point(const GridSetup *grid, const Batch *batch, const int start[3], size_t point, int component,
                        Error *error) {
  const Block *block = &grid->voxels.block;
  int at[3];
  for (int a = 0; a < 3; a++) {
    at[a] = batch->stride[a] ? start[a] + (int)(point / batch->stride[a] % (size_t)batch->points[a]) - 1
                             : block->size[a] / 2;
    if (at[a] < 0 || at[a] >= block->size[a]) return;
  }
  if (!mask_is_fluid(grid->voxels.mask[block_index(block, at[0], at[1], at[2])])) return;
  const Vec where = units_to_point(&grid->numerics.units, vec_add(vec_of_ints(block->first), vec_of_ints(at)));
  node_fail(grid->c->root, component ? "initial.velocity" : "initial.pressure", error,
            "this is not a number at %s; guard the formula with a ? b : c",
            point_text(where, grid->c->dimensions).text);
}

/* Writes the excess density and the velocity at each point of the batch to `flow`, in lattice units. */
static void evaluate(const GridSetup *grid, const Batch *batch, const int start[3], double *flow) {
  const Case *c = grid->c;
  const Units *units = &grid->numerics.units;
  const bool has_pressure = node_given(c->root, "initial.pressure");
#pragma omp parallel if (batch->count > 10000)
  {
    Formula *formulas[4];
    for (int k = 0; k < 4; k++) formulas[k] = formula_create(k ? &c->initial.velocity[k - 1] : &c->initial.pressure);
#pragma omp for
    for (size_t i = 0; i < batch->count; i++) {
      Vec at;
      size_t rest = i;
      for (int a = 0; a < 3; a++) {
        at.at[a] =
            batch->stride[a] ? grid->voxels.block.first[a] + start[a] + (int)(rest % (size_t)batch->points[a]) - 1 : 0;
        rest /= (size_t)batch->points[a];
      }
      const Vec point = units_to_point(units, at);
      const double head = vec_dot(grid->numerics.initial_gradient, vec_sub(point, units->datum));
      flow[4 * i] = has_pressure ? units_excess_density(units, formula_value(formulas[0], point, 0) - head) : 0;
      for (int k = 1; k < 4; k++)
        flow[4 * i + (size_t)k] = formula_value(formulas[k], point, 0) / units_velocity(units);
    }
    for (int k = 0; k < 4; k++) formula_free(formulas[k]);
  }
}

bool initial_set(Lattice *lattice, Error *error) {
  const Batch batch = plan_batch(lattice->grid);
  const Block *block = &lattice->grid->voxels.block;
  const int *size = block->size;
  g_autofree double *flow = g_new(double, 4 * batch.count);
  InitialArguments a = {lattice_view(lattice),
                        cell_set_of_block(&lattice->grid->voxels.block),
                        (const double *)(void *)lattice->device->scratch,
                        {batch.stride[0], batch.stride[1], batch.stride[2]}};
  int *start = a.cells.start;
  for (start[2] = 0; start[2] < size[2]; start[2] += batch.cells[2])
    for (start[1] = 0; start[1] < size[1]; start[1] += batch.cells[1])
      for (start[0] = 0; start[0] < size[0] && error_ok(error); start[0] += batch.cells[0]) {
        Box box;
        for (int axis = 0; axis < 3; axis++) {
          a.cells.count[axis] = MIN(batch.cells[axis], size[axis] - start[axis]);
          box.low[axis] = block->first[axis] + start[axis];
          box.high[axis] = box.low[axis] + a.cells.count[axis];
        }
        if (box_cells(block_narrow_box(block, box)) == 0) continue;
        evaluate(lattice->grid, &batch, start, flow);
        for (size_t i = 0; i < 4 * batch.count && error_ok(error); i++)
          if (!isfinite(flow[i])) check_point(lattice->grid, &batch, start, i / 4, (int)(i % 4), error);
        lattice->device->backend->copy(lattice->device->main, lattice->device->scratch, flow,
                                       4 * batch.count * sizeof *flow);
        lattice->kernels->initialise(lattice->device->main, cell_set_size(&a.cells), &a);
      }
  return error_ok(error);
}

/* Evaluates a formula less `level` on `count` cells. Returns the first cell whose value is NaN or huge, or SIZE_MAX. */
static size_t evaluate_column(const GridSetup *grid, const Expression *expression, double level, size_t first,
                              size_t count, void *out) {
  const Block *block = &grid->voxels.block;
  const bool wide = numerics_scalar_bytes(&grid->numerics) == sizeof(double);
  size_t bad = SIZE_MAX;
#pragma omp parallel if (count > 10000) reduction(min : bad)
  {
    g_autoptr(Formula) formula = formula_create(expression);
#pragma omp for
    for (size_t i = 0; i < count; i++) {
      const uint32_t cell = (uint32_t)(first + i);
      double value = 0;
      if (mask_is_fluid(grid->voxels.mask[cell]) && block_holds(block, cell))
        value = formula_value(formula, grid_cell_centre(grid, cell), 0) - level;
      if (!(fabs(value) < 1e30)) bad = MIN(bad, cell);
      if (wide)
        ((double *)out)[i] = value;
      else
        ((float *)out)[i] = (float)value;
    }
  }
  return bad;
}

void initial_set_column(Lattice *lattice, const Expression *expression, double level, char *column, Error *error) {
  const size_t length = lattice->grid->voxels.block.length, width = numerics_scalar_bytes(&lattice->grid->numerics);
  g_autofree void *values = g_malloc(MIN(BATCH_POINTS, length) * width);
  for (size_t first = 0; first < length && error_ok(error) && (expression->text || expression->value != level);
       first += BATCH_POINTS) {
    const size_t count = MIN(BATCH_POINTS, length - first),
                 bad = evaluate_column(lattice->grid, expression, level, first, count, values);
    if (bad != SIZE_MAX) {
      const Vec where = grid_cell_centre(lattice->grid, (uint32_t)bad);
      node_fail(expression->node, NULL, error,
                "this is not a number below 1e30 at %s; guard the formula with a ? b : c",
                point_text(where, lattice->grid->c->dimensions).text);
    }
    lattice->device->backend->copy(lattice->device->main, column + first * width, values, count * width);
    lattice->device->backend->stream_wait(lattice->device->main);
  }
}
