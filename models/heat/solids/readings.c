#include "models/heat/solids/readings.h"

#include "models/heat/solids/chords.h"

#define PROBE_SLACK 1e-4 /* in cells: a probe so near the surface is on it */

static const Solids *solids_of(const GridSetup *grid) { return &heat_plan_of(grid->whole->grids)->solids; }
static const double *temperatures_of(const Lattice *lattice) {
  return advection_of(lattice->solver->lattices)->solid_state;
}

typedef struct {
  uint64_t cell;
  guint body;
} Found;

static int by_cell(const void *a, const void *b) {
  const Found *one = a, *other = b;
  return one->cell != other->cell ? (one->cell > other->cell) - (one->cell < other->cell)
                                  : (int)one->body - (int)other->body;
}

static void find_cells(const GridSetup *grid, guint body, GArray *found) {
  const Solids *solids = solids_of(grid);
  const Obstacle *obstacle =
      &grid->scene->obstacles[g_array_index(solids->bodies, SolidBody, body).obstacle - solids->grid->scene->obstacles];
  const Block block = block_around(&grid->voxels.block, obstacle->bounds, grid->c->dimensions);
  if (!block_cells(&block)) return;
  g_autofree uint8_t *mask = voxels_mask_of_obstacle(obstacle, &block);
  const CellSet all = cell_set_of_block(&block);
  for (size_t place = 0; place < block_cells(&block); place++) {
    int at[3];
    cell_set_coordinates(&all, (uint32_t)place, at);
    if (mask_is_fluid(mask[block_index(&block, at[0], at[1], at[2])])) continue;
    const Found one = {block_global_index(&block, at[0], at[1], at[2]), body};
    for (int a = 0; a < 3; a++) at[a] += block.first[a];
    if (grid_has_leaf(grid->voxels.grid, at)) g_array_append_val(found, one);
  }
}

/* Where bodies overlap, the first is shown. */
static void plan_cells(GridSetup *grid) {
  AdvectionPlan *plan = heat_plan_of(grid);
  g_autoptr(GArray) found = g_array_new(false, false, sizeof(Found));
  for (guint body = 0; body < solids_of(grid)->bodies->len; body++) find_cells(grid, body, found);
  g_array_sort(found, by_cell);
  plan->solid_cells = g_array_new(false, false, sizeof(uint64_t));
  plan->solid_cell_bodies = g_array_new(false, false, sizeof(guint));
  for (guint i = 0; i < found->len; i++) {
    const Found one = g_array_index(found, Found, i);
    if (i && one.cell == g_array_index(found, Found, i - 1).cell) continue;
    g_array_append_val(plan->solid_cells, one.cell);
    g_array_append_val(plan->solid_cell_bodies, one.body);
  }
}

static Stencil stencil_of_probe(const Solids *solids, const Probe *probe) {
  const Vec point = units_to_lattice(&solids->grid->numerics.units, probe->at);
  g_autoptr(GArray) chords = g_array_new(false, false, sizeof(Chord));
  for (guint i = 0; i < solids->bodies->len; i++)
    for (int axis = 0; axis < solids->grid->c->dimensions; axis++) {
      const SolidBody *body = &g_array_index(solids->bodies, SolidBody, i);
      /* The offset keeps the line off the edges of triangles. */
      chords_find(body->obstacle,
                  vec_along(point, vec(1, 1.7, solids->grid->c->dimensions == 3 ? 2.9 : 0), 0.1 * PROBE_SLACK), axis,
                  (Chord){point.at[axis] - PROBE_SLACK, point.at[axis] + PROBE_SLACK}, chords);
      if (chords->len) return solids_stencil(solids, body, point);
    }
  return (Stencil){0};
}

void solid_readings_plan(Setup *setup) {
  if (!setup->c->needs.solids_conduct) return;
  FOR_EACH_GRID(grid, setup) plan_cells(grid);
  AdvectionPlan *plan = heat_plan_of(setup->grids);
  plan->solid_probes = g_new(Stencil, setup->c->probes->len + 1);
  for (guint i = 0; i < setup->c->probes->len; i++)
    plan->solid_probes[i] = stencil_of_probe(&plan->solids, setup->c->probes->pdata[i]);
}

static float cell_temperature(const Lattice *lattice, guint index) {
  const GridSetup *grid = lattice->grid;
  const Solids *solids = solids_of(grid);
  uint64_t cell = g_array_index(heat_plan_of(grid)->solid_cells, uint64_t, index);
  Vec at;
  for (int a = 0; a < 3; cell /= (uint64_t)grid->numerics.cells[a++])
    at.at[a] = (double)(cell % (uint64_t)grid->numerics.cells[a]);
  const Stencil stencil = solids_stencil(
      solids,
      &g_array_index(solids->bodies, SolidBody, g_array_index(heat_plan_of(grid)->solid_cell_bodies, guint, index)),
      units_to_lattice(&solids->grid->numerics.units, units_to_point(&grid->numerics.units, at)));
  return (float)stencil_value(&stencil, temperatures_of(lattice));
}

static SolidCells show(Lattice *lattice) {
  Advection *a = advection_of(lattice);
  const guint count = a->solid_cells.count;
  if (a->shows_solids || !count) return a->solid_cells;
  g_autofree float *values = g_new(float, count);
#pragma omp parallel for
  for (guint i = 0; i < count; i++) values[i] = cell_temperature(lattice, i);
  lattice->device->backend->copy(lattice->device->main, (float *)a->solid_cells.temperatures, values,
                                 count * sizeof *values);
  lattice->device->backend->stream_wait(lattice->device->main);
  a->shows_solids = true;
  return a->solid_cells;
}

static double at_probe(const Lattice *lattice, guint probe) {
  const AdvectionPlan *plan = heat_plan_of(lattice->solver->setup->grids);
  const Stencil *stencil = &plan->solid_probes[probe];
  return stencil->count ? plan->advected.of[0].gain * stencil_value(stencil, temperatures_of(lattice)) : NAN;
}

void solid_readings_create(Lattice *lattice) {
  const GArray *cells = heat_plan_of(lattice->grid)->solid_cells;
  if (!cells) return;
  advection_of(lattice)->solid_cells =
      (SolidCells){device_upload_array(lattice->device, cells),
                   device_allocate(lattice->device, MEMORY_DEVICE, cells->len * sizeof(float)), cells->len};
  lattice->solids = (ConductingSolids){cells, show, at_probe};
}
