#include "models/heat/solids/wetted.h"

static Condition *condition_of(const GridSetup *grid, guint side) {
  return &heat_plan_of(grid)->conditions[(size_t)side * (size_t)heat_plan_of(grid)->advected.count];
}

/* Returns the side's link, with the true distance to its surface. */
static Link link_of(const GridSetup *grid, guint side) {
  Link link = grid->voxels.links[sides_at(&grid->sides, side)->link];
  if (condition_of(grid, side)->distance) link.distance = condition_of(grid, side)->distance;
  return link;
}

/* In a gap of one cell the flow has its walls halfway, however narrow the gap is. Heat needs the true distance. */
static void measure_again(const GridSetup *grid, guint index) {
  const Side *side = sides_at(&grid->sides, index);
  const Obstacle *obstacle = scene_obstacle_of(grid->scene, side->surface);
  Link link = grid->voxels.links[side->link];
  if (!obstacle || link.distance != HALF_LINK) return;
  link.distance = 0;
  Ray ray = {voxels_link_point(&grid->voxels, grid->numerics.variant.directions, &link), vec(0, 0, 0), 0, 1};
  ray.step.at[side->face / 2] = side->face % 2 ? 1 : -1;
  Hits hits = no_hits();
  obstacle_trace(obstacle, &ray, &hits);
  if (isfinite(hits.first)) condition_of(grid, index)->distance = (uint16_t)MAX(1, lround(hits.first * WHOLE_LINK));
}

/* `gap` is the distance to the wall on the cell's other side, from this one. That wall holds the cell back, so the draw
 * answers with the conductance of the whole gap. Twice that damps two bodies that step at the same time. The side's
 * point is moved just into its body, since the element on the other side may have no part of that. */
static void add_side(GridSetup *grid, guint index, double gap) {
  AdvectionPlan *plan = heat_plan_of(grid);
  const Solids *solids = &heat_plan_of(grid->whole->grids)->solids;
  const Side *side = sides_at(&grid->sides, index);
  const SolidBody *body = solids_find(solids, scene_surface(grid->scene, side->surface)->body);
  if (!body) return;
  const Link link = link_of(grid, index);
  Vec point = voxels_link_point(&grid->voxels, grid->numerics.variant.directions, &link);
  point.at[side->face / 2] += side->face % 2 ? 2e-4 : -2e-4;
  const Units *own = &grid->numerics.units, *theirs = &solids->grid->numerics.units;
  const SurfacePoint middle = {units_to_lattice(theirs, units_to_point(own, point)),
                               vec(side->normal[0], side->normal[1], side->normal[2])};
  const SolidSide found = {
      index, (float)(2 * plan->advected.of[0].diffusivity / gap),
      solids_stencil_of_side(solids, body, middle, side->face / 2, own->spacing / theirs->spacing)};
  if (!found.stencil.count) return;
  *condition_of(grid, index) =
      (Condition){plan->solid_sides->len, CONDITION_SOLID, condition_of(grid, index)->distance};
  g_array_append_val(plan->solid_sides, found);
}

/* Returns the index of the side that faces this one across its cell, or `end` if none does. */
static guint facing_side(const GridSetup *grid, guint side, guint first, guint end) {
  while (first < end && sides_at(&grid->sides, first)->face != (sides_at(&grid->sides, side)->face ^ 1)) first++;
  return first;
}

void wetted_sides_find(GridSetup *grid) {
  if (!grid->c->needs.solids_conduct) return;
  for (uint32_t cell = 0; cell < grid->voxels.cell_count; cell++) {
    const guint first = grid->sides.first[cell], end = grid->sides.first[cell + 1];
    for (guint i = first; i < end; i++)
      if (facing_side(grid, i, first, end) < end) measure_again(grid, i);
    for (guint i = first; i < end; i++) {
      const guint facing = facing_side(grid, i, first, end);
      add_side(grid, i,
               facing < end ? (double)(link_of(grid, i).distance + link_of(grid, facing).distance) / WHOLE_LINK
                            : INFINITY);
    }
  }
}
