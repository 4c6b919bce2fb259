#include "models/sections/plan.h"

#define ROUNDING 1e-6 /* of a cell */

static void add_cell(GArray *cells, uint32_t cell, Vec area) {
  const SectionCell part = {cell, {(float)area.at[0], (float)area.at[1], (float)area.at[2]}};
  g_array_append_val(cells, part);
}

/* Returns a cell's share of its column's area, if the plane lies `offset` cells further along `axis`. The two cells on
 * either side share it linearly. Beside a wall or another level, the cell that holds the plane has it all. */
static double share_of(const GridSetup *grid, const int at[3], int axis, double offset) {
  const Block *block = &grid->voxels.block;
  int next[3] = {at[0], at[1], at[2]}, global[3];
  next[axis] += offset > 0 ? 1 : -1;
  for (int a = 0; a < 3; a++) global[a] = block->first[a] + next[a];
  const bool is_fluid = global[axis] >= 0 && global[axis] < block->domain[axis] &&
                        mask_is_fluid(grid->voxels.mask[block_index(block, next[0], next[1], next[2])]);
  if (is_fluid && grid_has_leaf(grid->voxels.grid, global)) return 1 - fabs(offset);
  return offset >= -0.5 - ROUNDING && offset < 0.5 + (is_fluid ? -ROUNDING : ROUNDING);
}

/* The share of a column that lies within the section's box. */
static double share_in_box(Vec point, int axis, Bounds box) {
  double share = point.at[axis] >= box.low.at[axis] - ROUNDING && point.at[axis] <= box.high.at[axis] + ROUNDING;
  for (int a = 0; a < 3; a++)
    if (a != axis) share *= fmax(0, fmin(point.at[a] + 0.5, box.high.at[a]) - fmax(point.at[a] - 0.5, box.low.at[a]));
  return share;
}

/* The plane crosses each column along the axis that is nearest to its normal once. */
static void find_section(const GridSetup *grid, const SectionSpec *section, GArray *cells) {
  const Block *block = &grid->voxels.block;
  const Units *units = &grid->numerics.units;
  const Vec normal = section->normal, origin = units_to_lattice(units, section->at);
  Bounds box = {units_to_lattice(units, section->min), units_to_lattice(units, section->max)};
  if (grid->c->dimensions == 2) box.low.at[2] = -INFINITY, box.high.at[2] = INFINITY;
  int axis = 0, at[3];
  for (int a = 1; a < 3; a++) axis = fabs(normal.at[a]) > fabs(normal.at[axis]) ? a : axis;
  const int u = (axis + 1) % 3, v = (axis + 2) % 3;
  for (at[v] = 0; at[v] < block->size[v]; at[v]++)
    for (at[u] = 0; at[u] < block->size[u]; at[u]++) {
      at[axis] = -block->first[axis];
      Vec point = vec_add(vec_of_ints(block->first), vec_of_ints(at));
      point.at[axis] = vec_dot(vec_sub(origin, point), normal) / normal.at[axis];
      const double in_box = share_in_box(point, axis, box), place = point.at[axis] - block->first[axis];
      if (in_box == 0 || place <= -1 || place >= block->size[axis]) continue;
      for (at[axis] = MAX(0, (int)floor(place)); at[axis] <= MIN(ceil(place), block->size[axis] - 1); at[axis]++) {
        const uint32_t cell = block_index(block, at[0], at[1], at[2]);
        const double share =
            mask_is_own_fluid(grid->voxels.mask[cell]) ? in_box * share_of(grid, at, axis, place - at[axis]) : 0;
        if (share > 0) add_cell(cells, cell, vec_scale(normal, share / fabs(normal.at[axis])));
      }
    }
}

/* A link stands for an area of 6 w along its direction. The links of a surface are sorted by cell. */
static void find_opening(const GridSetup *grid, guint surface, GArray *cells) {
  const int directions = grid->numerics.variant.directions;
  const uint32_t end = grid->surface_start[surface + 1];
  Vec area = {0};
  for (uint32_t i = grid->surface_start[surface]; i < end; i++) {
    const Link *link = &grid->voxels.links[grid->links_by_surface[i]];
    area = vec_along(area, link_velocity(directions, link), -6 * stencil_weight(directions, link->direction));
    if (i + 1 < end && grid->voxels.links[grid->links_by_surface[i + 1]].cell == link->cell) continue;
    add_cell(cells, link->cell, area);
    area = vec(0, 0, 0);
  }
}

bool sections_plan(Setup *setup, Error *error) {
  const Case *c = setup->c;
  const guint sections = case_sections(c)->len;
  g_autofree uint64_t *counts = g_new0(uint64_t, section_lists(c));
  FOR_EACH_GRID(grid, setup) {
    SectionsPlan *plan = sections_plan_of(grid);
    *plan = (SectionsPlan){g_array_new(false, false, sizeof(SectionCell)), g_new0(uint32_t, section_lists(c) + 1)};
    for (guint i = 0; i < section_lists(c); i++) {
      if (i < sections)
        find_section(grid, case_section(c, i), plan->cells);
      else if (boundary_is_open(case_boundary(c, i - sections)))
        find_opening(grid, 1 + i - sections, plan->cells);
      plan->first[i + 1] = plan->cells->len;
      counts[i] += plan->first[i + 1] - plan->first[i];
    }
  }
  world_sum(setup->world, counts, sections);
  for (guint i = 0; i < sections; i++)
    if (!counts[i])
      return node_fail(case_section(c, i)->is.node, NULL, error,
                       "this plane cuts no fluid; give `at`, `min` and `max` in m, in the domain's coordinates");
  return true;
}

void sections_free_plan(GridSetup *grid) {
  g_clear_pointer(&sections_plan_of(grid)->cells, g_array_unref);
  g_free(sections_plan_of(grid)->first);
}
