#include "models/liquid/plan.h"

#define CORNER_SINE 0.7 /* two walls that differ by a greater angle form a corner */
#define EDGE_DROP 0.25  /* in cells; a curved wall falls away by less */

static bool touches_halo(const Block *block, const int at[3]) {
  for (int a = 0; a < 3; a++)
    for (int side = -1; side <= 1; side += 2)
      if (block->halo[a] && at[a] == (side < 0 ? 0 : block->size[a] - 1) &&
          block_global_coordinate(block, a, at[a] + side) >= 0)
        return true;
  return false;
}

static void mark_borders(const Voxels *voxels, uint8_t *roles) {
#pragma omp parallel for
  for (size_t cell = 0; cell < voxels->block.length; cell++) {
    if (!mask_is_own_fluid(voxels->mask[cell])) continue;
    int at[3];
    block_coordinates(&voxels->block, (uint32_t)cell, at);
    if (touches_halo(&voxels->block, at)) roles[cell] = ROLE_BORDER;
  }
}

static WallKind kind_of_wall(const GridSetup *grid, const Surface *surface) {
  if (surface->boundary && boundary_is_open(surface->boundary)) return WALL_OPEN;
  return surface_is_modelled(surface, &grid->numerics) ? WALL_MODELLED : WALL_STICKS;
}

static Vec normal_of(const Side *side) { return vec(side->normal[0], side->normal[1], side->normal[2]); }

/* The sides have the surfaces' true normals. A cell that only diagonal links tie to a wall has their mean direction. */
static CellWalls describe_walls(const GridSetup *grid, uint32_t index, const LinkWall *link_walls) {
  const Voxels *voxels = &grid->voxels;
  const int directions = grid->numerics.variant.directions;
  Vec first = vec(0, 0, 0), second = first, by_links = first;
  CellWalls walls = {.distance = 1};
  for (uint32_t k = grid->sides.first[index]; k < grid->sides.first[index + 1]; k++) {
    const Side *side = sides_at(&grid->sides, k);
    if (voxels->links[side->link].rule != RULE_WALL || link_walls[side->link].kind == WALL_OPEN) continue;
    const Vec along = vec_length(first) > 0 ? vec_unit(first) : first,
              across = vec_along(normal_of(side), along, -vec_dot(normal_of(side), along));
    if (vec_length(first) > 0 && vec_length(across) > CORNER_SINE)
      second = across;
    else if (vec_dot(first, normal_of(side)) >= 0)
      first = vec_add(first, normal_of(side));
  }
  FOR_EACH_LINK(l, &voxels->cells[index])
    if (voxels->links[l].rule == RULE_WALL && link_walls[l].kind != WALL_OPEN)
      by_links = vec_along(by_links, link_velocity(directions, &voxels->links[l]),
                           -stencil_weight(directions, voxels->links[l].direction));
  if (vec_length(first) == 0) first = by_links;
  if (vec_length(first) > 0) first = vec_unit(first);
  second = vec_along(second, first, -vec_dot(first, second));
  if (vec_length(second) > 0) second = vec_unit(second);
  FOR_EACH_LINK(l, &voxels->cells[index]) {
    const double toward = -vec_dot(first, link_velocity(directions, &voxels->links[l]));
    if (toward > 0) walls.distance = fminf(walls.distance, (float)(toward * voxels->links[l].distance / WHOLE_LINK));
    if (link_walls[l].kind != WALL_MODELLED) continue;
    walls.roughness =
        (float)(surface_roughness(scene_surface(grid->scene, voxels->surfaces[l])) / grid->numerics.units.spacing);
  }
  for (int a = 0; a < 3; a++) {
    walls.normal[0][a] = (float)first.at[a];
    walls.normal[1][a] = (float)second.at[a];
  }
  return walls;
}

static bool has_modelled_side(const GridSetup *grid, uint32_t index, const LinkWall *link_walls) {
  for (uint32_t k = grid->sides.first[index]; k < grid->sides.first[index + 1]; k++)
    if (link_walls[sides_at(&grid->sides, k)->link].kind == WALL_MODELLED) return true;
  return false;
}

/* Whether the wall falls away within the cell's reach, so that a link which a plane wall would cut is free. */
static bool is_at_edge(const GridSetup *grid, const ListedCell *listed, const CellWalls *walls) {
  const int directions = grid->numerics.variant.directions;
  for (int i = 0; i < directions; i++) {
    double toward = 0;
    for (int a = 0; a < 3; a++) toward -= stencil_velocity(directions, i, a) * (double)walls->normal[0][a];
    if (!(listed->cut >> i & 1) && toward > walls->distance + EDGE_DROP) return true;
  }
  return false;
}

/* A liquid that could slide round a sharp edge would not leave the wall there, and a slot would pass 70% too much. */
static void stick_at_edge(const ListedCell *listed, LinkWall *link_walls) {
  FOR_EACH_LINK(l, listed)
    if (link_walls[l].kind == WALL_MODELLED) link_walls[l].kind = WALL_STICKS;
}

/* Whether a link slides along a wall that does not lie on the cell's faces. */
static bool is_stepped(const ListedCell *listed, const LinkWall *link_walls, const CellWalls *walls) {
  bool is_oblique = false;
  for (int a = 0; a < 3; a++)
    for (int k = 0; k < 2; k++) is_oblique |= fabsf(walls->normal[k][a]) > 1e-3F && fabsf(walls->normal[k][a]) < 0.999F;
  FOR_EACH_LINK(l, listed)
    if (link_walls[l].kind == WALL_MODELLED && is_oblique) return true;
  return false;
}

static void mark_mirrors(const GridSetup *grid, const ListedCell *listed, LinkWall *link_walls) {
  const int directions = grid->numerics.variant.directions;
  const unsigned closed = sides_closed(&grid->sides, &grid->voxels, listed->cell);
  FOR_EACH_LINK(l, listed) {
    const Link *link = &grid->voxels.links[l];
    int along[3];
    unsigned across = 0;
    for (int a = 0; a < 3; a++) {
      const int c = stencil_velocity(directions, link->direction, a);
      across |= (unsigned)(c && closed >> (2 * a + (c > 0)) & 1) << a;
      along[a] = across >> a & 1 ? 0 : c;
    }
    if (link_walls[l].kind == WALL_MODELLED && !link->value &&
        !(listed->cut >> stencil_direction(directions, along[0], along[1], along[2]) & 1))
      link_walls[l].across = across & 7;
  }
}

bool liquid_plan(Setup *setup, Error *error G_GNUC_UNUSED) {
  const GridSetup *grid = setup->grids;
  const Voxels *voxels = &grid->voxels;
  LiquidPlan *plan = liquid_plan_of(grid);
  *plan = (LiquidPlan){g_malloc0(voxels->block.length), g_new0(LinkWall, voxels->link_count),
                       g_new(CellWalls, voxels->cell_count)};
  mark_borders(voxels, plan->roles);
  for (int i = 0; i < (int)grid->scene->surfaces->len; i++)
    plan->has_modelled_walls |= kind_of_wall(grid, scene_surface(grid->scene, i)) == WALL_MODELLED;
  for (uint32_t i = 0; i < voxels->cell_count; i++) {
    FOR_EACH_LINK(l, &voxels->cells[i]) {
      const Link *link = &voxels->links[l];
      plan->link_walls[l].kind = kind_of_wall(grid, scene_surface(grid->scene, voxels->surfaces[l]));
      if (plan->link_walls[l].kind == WALL_OPEN)
        plan->roles[link->cell] |= ROLE_OPENING | (link->rule == RULE_PRESSURE ? ROLE_VENT : 0);
    }
    plan->roles[voxels->cells[i].cell] |= ROLE_LINKED;
    plan->walls[i] = describe_walls(grid, i, plan->link_walls);
    const bool is_in_opening =
        plan->roles[voxels->cells[i].cell] & ROLE_OPENING && !has_modelled_side(grid, i, plan->link_walls);
    if (is_in_opening || is_at_edge(grid, &voxels->cells[i], &plan->walls[i]))
      stick_at_edge(&voxels->cells[i], plan->link_walls);
    plan->walls[i].is_stepped = is_stepped(&voxels->cells[i], plan->link_walls, &plan->walls[i]);
    if (!plan->walls[i].is_stepped) mark_mirrors(grid, &voxels->cells[i], plan->link_walls);
  }
  setup_declare_field(setup, (ModelField){"liquid", "liquid", "", PHASE_FIELD, .gain = 1});
  return true;
}

void liquid_free_plan(GridSetup *grid) {
  g_free(liquid_plan_of(grid)->roles);
  g_free(liquid_plan_of(grid)->link_walls);
  g_free(liquid_plan_of(grid)->walls);
}
