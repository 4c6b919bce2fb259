/* Cancels the leak of curved walls.
 *
 * Interpolated bounce-back does not quite conserve mass: a vessel's walls lose up to a percent of its flow, and the
 * density in a drum would drift without end. So the walls' net flux is measured, and all of them get an equal
 * transpiration velocity against it. Only spinning bodies and the walls of a body that holds the fluid are treated so,
 * since elsewhere sealed pockets would fill up. */
#include "solver/reductions.h"

#define GAIN 0.5
enum { PERIOD = 65 }; /* steps; odd, since the flux can alternate from one step to the next */

typedef struct {
  double area; /* the flow through all those walls at a transpiration velocity of 1 */
  double transpiration;
  Totals *totals; /* on the device */
} WallLeak;

/* A link of lattice weight w carries a flux of 6 w per unit of wall speed. Every w is a whole number of 216ths, so the
 * sum is exact. */
static void *create(Solver *solver) {
  double area = 0;
  FOR_EACH_GRID(grid, solver->setup) {
    const Voxels *voxels = &grid->voxels;
    uint64_t weights = 0;
    for (const Link *link = voxels->links; link < voxels->links + voxels->link_count; link++)
      if (link->transpires && !mask_is_copy(voxels->mask[link->cell]))
        weights += (uint64_t)lround(216 * stencil_weight(grid->numerics.variant.directions, link->direction));
    world_sum(solver->setup->world, &weights, 1);
    area += ldexp((double)weights / 36, (1 - grid->c->dimensions) * grid->numerics.level);
  }
  return area > 0 ? g_memdup2(&(WallLeak){area, 0, sums_allocate(solver, 1)}, sizeof(WallLeak)) : NULL;
}

static void reset(void *self, const Solver *solver G_GNUC_UNUSED) { ((WallLeak *)self)->transpiration = 0; }

static int64_t next_step(const void *self G_GNUC_UNUSED, int64_t step) { return next_multiple(step, PERIOD); }

/* Whether the leak through a surface's links is counted. */
static bool is_corrected(const Setup *setup, int id) {
  const Surface *surface = scene_surface(setup->scene, id);
  if (surface->boundary)
    return case_is_internal(setup->c) && !boundary_is_open(surface->boundary) && !surface->boundary->velocity[0].node;
  return surface->body && (case_is_internal(setup->c) || surface->body->spin.rate != 0);
}

static void update(void *self, Solver *solver) {
  WallLeak *leak = self;
  if (solver_step(solver) == 0) return;
  for (guint surface = 1; surface < solver->setup->scene->surfaces->len; surface++)
    if (is_corrected(solver->setup, (int)surface))
      sums_over_surface(solver, solver->kernels.sum_links, surface, leak->totals, 0);
  g_autofree Totals *totals = sums_take_all(solver, leak->totals, 1);
  leak->transpiration +=
      GAIN * sums_of_grids(solver, totals, 0, WALL_INFLOW, solver->setup->c->dimensions - 1) / leak->area;
}

static void serialise(void *self, Archive *archive) {
  if (archive_has(archive, "seep"))
    archive_replicated(archive, "seep", sizeof(double), 1, &((WallLeak *)self)->transpiration);
}

static void apply(const void *self, const Solver *solver G_GNUC_UNUSED, ControlValues *values) {
  values->transpiration = ((const WallLeak *)self)->transpiration;
}

const Controller wall_leak_controller = {
    create, reset, next_step, update, serialise, .apply = apply, .records_links = true};
