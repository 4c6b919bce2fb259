#include "models/second_fluid/plan.h"

#include "setup/fill.h"

static LinkFlow flow_of_link(const GridSetup *grid, uint32_t l) {
  const int surface = grid->voxels.surfaces[l];
  const Boundary *b = scene_surface(grid->scene, surface)->boundary;
  if (!b || !boundary_is_open(b)) return LINK_CLOSED;
  const BoundaryFluid *fluid = case_second_fluid(grid->c)->of_boundaries->pdata[surface - 1];
  const bool is_second = b->type == BOUNDARY_PRESSURE && !node_given(b->is.node, "second_fluid")
                             ? fluid_plan_of(grid)->shares[grid->voxels.links[l].cell] > 0.5
                             : fluid->brings_second;
  return is_second ? LINK_BRINGS_SECOND : LINK_BRINGS_FIRST;
}

/* A scan has only voxels, whose steps would each hold the contact angle. So its normal is the gradient of the fluid's
 * presence in the 3 x 3 cells on either side of the face (Youngs 1982). */
static Vec normal_of_voxels(const Voxels *voxels, uint32_t cell, int face) {
  const Block *block = &voxels->block;
  const int axis = face / 2, side = face % 2 ? 1 : -1;
  int own[3];
  block_coordinates(block, cell, own);
  Vec gradient = vec(0, 0, 0);
  for (int k = 0; k < 27; k++) {
    const int offset[3] = {k % 3 - 1, k / 3 % 3 - 1, k / 9 - 1};
    if (offset[axis] == -side) continue;
    int at[3];
    for (int a = 0; a < 3; a++)
      at[a] = own[a] + (block->halo[a] && block_global_coordinate(block, a, own[a] + offset[a]) >= 0 ? offset[a] : 0);
    if (!mask_is_fluid(voxels->mask[block_index(block, at[0], at[1], at[2])])) continue;
    const int u = (axis + 1) % 3, v = (axis + 2) % 3, along_u = 2 - abs(offset[u]), along_v = 2 - abs(offset[v]);
    gradient.at[axis] += (offset[axis] ? side : -side) * along_u * along_v;
    gradient.at[u] += offset[u] * along_v;
    gradient.at[v] += offset[v] * along_u;
  }
  return gradient.at[axis] * side < 0 ? gradient : vec(0, 0, 0);
}

static Vec wall_normal(const GridSetup *grid, const Side *side) {
  const Link *link = &grid->voxels.links[side->link];
  if (link->rule != RULE_WALL || fluid_plan_of(grid)->link_flows[side->link] != LINK_CLOSED) return vec(0, 0, 0);
  const Body *body = scene_surface(grid->scene, side->surface)->body;
  const Vec smoothed = body && body->image ? normal_of_voxels(&grid->voxels, link->cell, side->face) : vec(0, 0, 0);
  return vec_length(smoothed) > 0 ? vec_unit(smoothed) : vec(side->normal[0], side->normal[1], side->normal[2]);
}

bool second_fluid_plan(Setup *setup, Error *error G_GNUC_UNUSED) {
  const GridSetup *grid = setup->grids;
  const Voxels *voxels = &grid->voxels;
  FluidPlan *plan = fluid_plan_of(grid);
  plan->shares = fill_of_region(grid, &case_second_fluid(setup->c)->where);
  for (size_t cell = 0; cell < voxels->block.length; cell++)
    plan->shares[cell] =
        mask_is_fluid(voxels->mask[cell]) ? (float)(round(plan->shares[cell] / SHARE_STEP) * SHARE_STEP) : 0;
  plan->link_flows = g_new(uint8_t, voxels->link_count);
  for (uint32_t l = 0; l < voxels->link_count; l++) plan->link_flows[l] = (uint8_t)flow_of_link(grid, l);
  plan->wall_normals = g_new(float, 3 * (size_t)grid->sides.list->len);
  for (guint i = 0; i < grid->sides.list->len; i++) {
    const Vec normal = wall_normal(grid, sides_at(&grid->sides, i));
    for (int a = 0; a < 3; a++) plan->wall_normals[3 * (size_t)i + (size_t)a] = (float)normal.at[a];
  }
  setup_declare_field(setup, (ModelField){"second_fluid", "second_fluid", "", PHASE_FIELD, .gain = 1,
                                          .is_transported = true, .least_range = 1});
  return true;
}

void second_fluid_free_plan(GridSetup *grid) {
  g_free(fluid_plan_of(grid)->shares);
  g_free(fluid_plan_of(grid)->link_flows);
  g_free(fluid_plan_of(grid)->wall_normals);
}
