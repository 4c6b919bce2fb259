#include "controls/wall_leak.h"

#include "solver/reductions.h"

#define GAIN 0.5

/* Whether the flux through an owner's links is made up for. */
static bool is_corrected(const Setup *setup, int surface) {
  const Surface *o = scene_surface(setup->scene, surface);
  if (o->boundary) return setup->c->container && !boundary_is_open(o->boundary) && !o->boundary->velocity[0].node;
  return o->body && (setup->c->container || o->body->spin.rate != 0);
}

void leak_mark_links(Setup *setup) {
  if (case_measures_permeability(setup->c) || setup->hierarchy.count > 1) return;
  for (uint32_t l = 0; l < setup->voxels.link_count; l++) {
    Link *link = &setup->voxels.links[l];
    const Body *body = scene_surface(setup->scene, setup->voxels.surfaces[l])->body;
    link->transpires = (body && body->spin.rate != 0) || (setup->c->container && link->distance != HALF_LINK);
  }
}

/* A link takes 6 w for each unit of speed, and every weight is a whole number of 216ths. */
void leak_create(Solver *s) {
  const Setup *setup = s->setup;
  uint64_t weights = 0;
  for (const Link *link = setup->voxels.links; link < setup->voxels.links + setup->voxels.link_count; link++)
    if (link->transpires)
      weights += (uint64_t)lround(216 * stencil_weight(setup->numerics.variant.directions, link->direction));
  world_sum(setup->world, &weights, 1);
  s->leak.area = (double)weights / 36;
}

void leak_mend(Solver *s) {
  if (s->leak.area == 0 || s->step == 0 || s->step % LEAK_STEPS) return;
  const Setup *setup = s->setup;
  LinkSumArguments a = {.view = solver_view(s), .totals = s->totals + TOTALS_FEEDBACK};
  for (int surface = 1; surface < (int)setup->scene->surfaces->len; surface++) {
    if (!is_corrected(setup, surface)) continue;
    a.links = s->links_by_surface + setup->surface_start[surface];
    s->kernels->sum_links(s->device->main, setup->surface_start[surface + 1] - setup->surface_start[surface], &a);
  }
  const Totals totals = sums_take_totals(s, TOTALS_FEEDBACK);
  s->leak.transpiration += GAIN * totals_value(&totals, WALL_INFLOW) / s->leak.area;
}

void leak_keep(Solver *s, Archive *archive) {
  if (s->leak.area > 0 && archive_has(archive, "seep"))
    archive_whole(archive, "seep", sizeof s->leak.transpiration, 1, &s->leak.transpiration);
}
