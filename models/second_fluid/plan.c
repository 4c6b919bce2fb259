#include "models/second_fluid/plan.h"

#include "setup/fill.h"

enum { SCAN_REACH = 4 }; /* in cells */

static bool starts_in_second(const GridSetup *grid, uint32_t l) {
  return fluid_plan_of(grid)->shares[grid->voxels.links[l].cell] > 0.5;
}

/* Returns the density whose head the pressure of an upright face has at a link's cell. It is NAN on other faces. */
static double density_beyond(const GridSetup *grid, const Link *link, Formula *pressure) {
  const LinkValue *value = &g_array_index(grid->values.values, LinkValue, link->value);
  const Units *units = &grid->numerics.units;
  Vec gravity = grid->c->gravity;
  gravity.at[value->axis] = 0;
  if (!value->side || vec_length(gravity) == 0) return NAN;
  int at[3];
  block_coordinates(&grid->voxels.block, link->cell, at);
  Vec centre = units_to_point(units, vec_add(vec_of_ints(at), vec_of_ints(grid->voxels.block.first)));
  centre.at[value->axis] += value->side * units->spacing / 2;
  const Vec down = vec_scale(vec_unit(gravity), units->spacing / 2);
  return (formula_value(pressure, vec_add(centre, down), 0) - formula_value(pressure, vec_sub(centre, down), 0)) /
         (vec_length(gravity) * units->spacing);
}

/* What flows in is the fluid whose head the pressure has, or else the one that was there at the start. A uniform
 * pressure stands for a gas only if that touches the boundary, since it may also be a supply of the liquid. */
static void choose_backflow(const GridSetup *grid, const Boundary *b, int surface) {
  const Voxels *voxels = &grid->voxels;
  const double first = grid->c->fluid.density, second = case_second_fluid(grid->c)->density;
  const double tolerance = fabs(second - first) / 2;
  bool touches_lighter = false;
  for (uint32_t l = 0; l < voxels->link_count; l++)
    touches_lighter |= voxels->surfaces[l] == surface && starts_in_second(grid, l) == (second < first);
  touches_lighter = world_any(grid->world, touches_lighter);
  g_autoptr(Formula) pressure = formula_create(&b->pressure);
  for (uint32_t l = 0; l < voxels->link_count; l++) {
    if (voxels->surfaces[l] != surface) continue;
    const double beyond = density_beyond(grid, &voxels->links[l], pressure);
    bool is_second = starts_in_second(grid, l);
    if (fabs(beyond - MAX(first, second)) < tolerance) is_second = second > first;
    if (fabs(beyond - MIN(first, second)) < tolerance && touches_lighter) is_second = second < first;
    fluid_plan_of(grid)->link_flows[l] = is_second ? LINK_BRINGS_SECOND : LINK_BRINGS_FIRST;
  }
}

static LinkFlow flow_of_link(const GridSetup *grid, uint32_t l) {
  const int surface = grid->voxels.surfaces[l];
  const Boundary *b = scene_surface(grid->scene, surface)->boundary;
  if (!b || !boundary_is_open(b)) return LINK_CLOSED;
  const BoundaryFluid *fluid = case_second_fluid(grid->c)->of_boundaries->pdata[surface - 1];
  return fluid->brings_second ? LINK_BRINGS_SECOND : LINK_BRINGS_FIRST;
}

/* Returns the block with the cells that normal_of_scan reads. Across a periodic face that is the whole axis. */
static Block widened(Block block, int dimensions) {
  for (int a = 0; a < dimensions; a++) {
    const int low = block.first[a] - SCAN_REACH, high = block.first[a] + block.size[a] + SCAN_REACH;
    const bool wraps = block.periodic[a] && (low < 0 || high > block.domain[a]);
    block.first[a] = wraps ? 0 : MAX(low, 0);
    block.size[a] = (wraps ? block.domain[a] : MIN(high, block.domain[a])) - block.first[a];
  }
  return block;
}

/* A scan has only voxels, whose steps would each hold the contact line. So its normal points away from the solid in a
 * ball around the face, with less weight towards the rim. */
static Vec normal_of_scan(const Image *image, const Block *block, uint32_t cell, int face) {
  const int reach[3] = {SCAN_REACH, SCAN_REACH, SCAN_REACH * block->halo[2]}, side = face % 2 ? 1 : -1;
  int own[3], step[3];
  block_coordinates(block, cell, own);
  Vec normal = vec(0, 0, 0);
  for (step[2] = -reach[2]; step[2] <= reach[2]; step[2]++)
    for (step[1] = -reach[1]; step[1] <= reach[1]; step[1]++)
      for (step[0] = -reach[0]; step[0] <= reach[0]; step[0]++) {
        Vec offset = vec_of_ints(step), at;
        offset.at[face / 2] -= 0.5 * side;
        const double weight = pow(SCAN_REACH + 0.5, 2) - vec_dot(offset, offset);
        if (weight <= 0) continue;
        for (int a = 0; a < 3; a++) {
          const int global = block->first[a] + own[a] + step[a], count = block->domain[a];
          at.at[a] = block->periodic[a] ? (global + SCAN_REACH * count) % count : CLAMP(global, 0, count - 1);
        }
        if (image_is_solid(image, at)) normal = vec_along(normal, offset, -weight * weight);
      }
  return normal.at[face / 2] * side < 0 ? normal : vec(0, 0, 0);
}

static Vec wall_normal(const GridSetup *grid, const Side *side) {
  const Link *link = &grid->voxels.links[side->link];
  if (link->rule != RULE_WALL || fluid_plan_of(grid)->link_flows[side->link] != LINK_CLOSED) return vec(0, 0, 0);
  const Obstacle *obstacle = scene_obstacle_of(grid->scene, side->surface);
  const Vec smoothed = obstacle && obstacle->image
                           ? normal_of_scan(obstacle->image, &grid->voxels.block, link->cell, side->face)
                           : vec(0, 0, 0);
  return vec_length(smoothed) > 0 ? vec_unit(smoothed) : vec(side->normal[0], side->normal[1], side->normal[2]);
}

static bool find_wall_normals(const GridSetup *grid, Error *error) {
  const Block around = widened(grid->voxels.block, grid->c->dimensions);
  if (!scene_load_images(grid->scene, &around, error)) return false;
  float *normals = fluid_plan_of(grid)->wall_normals = g_new(float, 3 * (size_t)grid->sides.list->len);
#pragma omp parallel for schedule(dynamic, 1024)
  for (guint i = 0; i < grid->sides.list->len; i++) {
    const Vec normal = wall_normal(grid, sides_at(&grid->sides, i));
    for (int a = 0; a < 3; a++) normals[3 * (size_t)i + (size_t)a] = (float)normal.at[a];
  }
  return scene_load_images(grid->scene, NULL, error);
}

bool second_fluid_plan(Setup *setup, Error *error) {
  const GridSetup *grid = setup->grids;
  const Voxels *voxels = &grid->voxels;
  FluidPlan *plan = fluid_plan_of(grid);
  plan->shares = fill_of_region(grid, &case_second_fluid(setup->c)->where);
  for (size_t cell = 0; cell < voxels->block.length; cell++)
    plan->shares[cell] =
        mask_is_fluid(voxels->mask[cell]) ? (float)(round(plan->shares[cell] / SHARE_STEP) * SHARE_STEP) : 0;
  plan->link_flows = g_new(uint8_t, voxels->link_count);
  for (uint32_t l = 0; l < voxels->link_count; l++) plan->link_flows[l] = (uint8_t)flow_of_link(grid, l);
  for (guint i = 0; i < setup->c->boundaries->len; i++) {
    const Boundary *b = case_boundary(setup->c, i);
    if (b->type == BOUNDARY_PRESSURE && !node_given(b->is.node, "second_fluid")) choose_backflow(grid, b, 1 + (int)i);
  }
  setup_declare_field(setup, (ModelField){"second_fluid", "second_fluid", "", PHASE_FIELD, .gain = 1,
                                          .is_transported = true, .least_range = 1});
  return find_wall_normals(grid, error);
}

void second_fluid_free_plan(GridSetup *grid) {
  g_free(fluid_plan_of(grid)->shares);
  g_free(fluid_plan_of(grid)->link_flows);
  g_free(fluid_plan_of(grid)->wall_normals);
}
