#include "run/pilot.h"

#include "analysis/field_reader.h"
#include "base/lines.h"
#include "case/read.h"
#include "geometry/domain_box.h"
#include "setup/build.h"
#include "solver/create.h"
#include "solver/step.h"

#define BUDGET_SHARE 0.1
#define LEAST_CELLS 4e3
#define MOST_CELLS 4e4
#define UPDATES_PER_CELL 2500 /* at the most, so a run takes seconds */
#define LEAST_SHEAR 0.2       /* the vorticity, in reference velocities per reference length */

static Case *coarse_case(const Case *c, double cells, Error *error) {
  g_autofree char *budget = g_strdup_printf("domain.cells=%.0f", cells);
  char *const settings[] = {budget,     "numerics=", "refine=",    "probes=",           "sections=",
                            "outputs=", "tracers=",  "particles=", "time={steps=1e6;}", NULL};
  g_autoptr(Case) coarse = case_from_tree(node_copy_given(c->root), settings, error);
  g_autoptr(GPtrArray) laid = lines_create();
  return coarse && budget_lay_grid(coarse, NULL, laid, error) && domain_fit(coarse, error) ? g_steal_pointer(&coarse)
                                                                                           : NULL;
}

/* The vorticity at a wall belongs to its boundary layer, which the shells cover. */
static void note_cell(const Lattice *lattice, const int at[3], const double *vorticity, void *shear) {
  const GridSetup *grid = lattice->grid;
  const Case *c = grid->c;
  const uint32_t cell = block_index(&grid->voxels.block, at[0], at[1], at[2]);
  const double size =
      c->dimensions == 3 ? vec_length(vec(vorticity[0], vorticity[1], vorticity[2])) : fabs(vorticity[2]);
  if (grid->voxels.mask[cell] & MASK_LINKED || !(size > LEAST_SHEAR * c->reference.velocity / c->reference.length))
    return;
  const Vec centre = grid_cell_centre(grid, cell);
  const Shear found = {bounds_grown((Bounds){centre, centre}, grid->numerics.units.spacing / 2), size};
  g_array_append_val((GArray *)shear, found);
}

/* The stream passes through the domain once, if the time allows. */
static void run(const Setup *setup, const Hardware *hardware, double updates, GArray *shear, Error *error) {
  const Numerics *n = &setup->numerics;
  const double passage = vec_length(vec_of_ints(n->cells)) / n->lattice_velocity + n->ramp_steps;
  const int64_t steps = (int64_t)MIN(passage, updates / setup_cell_counts(setup).updates);
  Device *device = device_create(hardware->backend, hardware->device, false);
  Solver *solver = solver_create(setup, device, 0, NULL);
  FieldReader reader = field_reader_create(solver);
  device_allocate_scratch(device);
  if (device_finish(device, error) && solver_start(solver, NULL, error)) {
    solver_advance(solver, steps, steps, false);
    field_reader_visit(&reader, "vorticity", note_cell, shear, error);
  }
  field_reader_free(&reader);
  solver_free(solver);
  device_free(device);
}

static void find_shear(const Case *c, const World *alone, double cells, GArray *shear) {
  Error error = {0};
  Hardware hardware = hardware_host(alone);
  g_autoptr(Case) coarse = coarse_case(c, cells, &error);
  Setup *setup = coarse ? setup_create(coarse, alone, &hardware, &error) : NULL;
  if (setup) run(setup, &hardware, UPDATES_PER_CELL * cells, shear, &error);
  setup_free(setup);
}

GArray *pilot_find_shear(const Case *c, const World *world) {
  GArray *shear = g_array_new(false, false, sizeof(Shear));
  const double cells = MIN(BUDGET_SHARE * c->domain.cells, MOST_CELLS);
  /* A gusty wind shears everywhere, and at each instant elsewhere. */
  if (!case_first_inlet(c) || case_is_internal(c) || c->atmosphere || cells < LEAST_CELLS) return shear;
  World *alone = world_of_first(world, 1);
  if (alone) {
    find_shear(c, alone, cells, shear);
    world_free(alone);
  }
  size_t bytes;
  g_autofree void *shared = world_all_gather(world, shear->data, shear->len * sizeof(Shear), &bytes);
  return g_array_append_vals(g_array_set_size(shear, 0), shared, (guint)(bytes / sizeof(Shear)));
}
