#include "setup/force_correction.h"

Vec moment_centre(const GridSetup *grid) { return units_to_lattice(&grid->numerics.units, grid->c->reference.center); }

double moment_arm_scale(const GridSetup *grid) {
  return 1 / (vec_length(moment_centre(grid)) + vec_length(vec_of_ints(grid->numerics.cells)));
}

void load_add_totals(Load *load, const GridSetup *grid, const Totals *totals, double share) {
  const double arm = ldexp(1, -grid->numerics.level) / moment_arm_scale(grid);
  const Load more = {totals_vector(totals, WALL_FORCE), vec_scale(totals_vector(totals, WALL_MOMENT), arm)};
  *load = load_along(*load, more, share * link_area_share(grid));
}

/* The load on a surface under four fields of excess density: 1, x, y and z. */
enum { FIELDS = 4 };
typedef struct {
  Totals under[FIELDS];
} LoadTotals;

/* Returns the factor that scales coordinates of level 0 to below 1, for sums in fixed point. */
static double coordinate_scale(const GridSetup *grid) {
  return ldexp(1, grid->numerics.level) / vec_length(vec_of_ints(grid->numerics.cells));
}

static void add_term(Totals *totals, int sum, double value) {
  const uint64_t fixed = to_fixed_point(value);
  totals->low[sum] += low_half(fixed);
  totals->high[sum] += high_half(fixed);
}

/* Adds one piece of a surface, at a point of the grid's lattice. `push` is its force under an excess density of 1. */
static void add_piece(LoadTotals *by_surface, const GridSetup *grid, int surface, Vec point, Vec push, double weight) {
  if (!surface) return;
  LoadTotals *sums = &by_surface[surface];
  if (scene_obstacle_of(grid->scene, surface)) point = obstacle_unwrap(scene_obstacle_of(grid->scene, surface), point);
  const Vec turn = vec_cross(vec_scale(vec_sub(point, moment_centre(grid)), moment_arm_scale(grid)), push);
  const double shrink = 1.0 / (1 << grid->numerics.level), scale = coordinate_scale(grid);
  for (int field = 0; field <= grid->c->dimensions; field++) {
    const double density = field ? ((point.at[field - 1] + 0.5) * shrink - 0.5) * scale : 1;
    for (int a = 0; a < 3; a++) {
      add_term(&sums->under[field], WALL_FORCE + a, density * push.at[a]);
      add_term(&sums->under[field], WALL_MOMENT + a, density * turn.at[a]);
    }
    add_term(&sums->under[field], WALL_WEIGHT, density * weight);
  }
}

/* A PressureLoad that is still being summed, so its centroid is still multiplied by the weight. */
typedef struct {
  PressureLoad pressure_load;
  double weight;
} PartialLoad;

/* Sums one grid's totals over the ranks, and adds them to each surface's load. Collective. */
static void add_grid_sums(PartialLoad *partials, const GridSetup *grid, LoadTotals *sums, size_t count) {
  world_sum_totals(grid->world, sums->under, FIELDS * count);
  for (size_t i = 0; i < count; i++) {
    PressureLoad *load = &partials[i].pressure_load;
    load_add_totals(&load->whole, grid, &sums[i].under[0], 1);
    partials[i].weight += link_area_share(grid) * totals_value(&sums[i].under[0], WALL_WEIGHT);
    for (int a = 0; a < 3; a++) {
      load_add_totals(&load->linear[a], grid, &sums[i].under[1 + a], 1 / coordinate_scale(grid));
      load->centroid.at[a] +=
          link_area_share(grid) * totals_value(&sums[i].under[1 + a], WALL_WEIGHT) / coordinate_scale(grid);
    }
  }
}

/* Adds the loads on one grid's links. An excess density of 1 puts a force of 2 w c on each link. Collective. */
static void add_links(PartialLoad *partials, const GridSetup *grid, const Voxels *voxels) {
  const int directions = grid->numerics.variant.directions;
  g_autofree LoadTotals *sums = g_new0(LoadTotals, grid->scene->surfaces->len);
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++) {
    if (mask_is_copy(voxels->mask[listed->cell])) continue;
    FOR_EACH_LINK(l, listed) {
      const Link *link = &voxels->links[l];
      const Vec point = voxels_link_point(voxels, directions, link);
      const double weight = 2 * stencil_weight(directions, link->direction);
      Vec push = vec_scale(link_velocity(directions, link), weight);
      for (int axis = 0; axis < 3; axis++) {
        const int surface = junction_surface(voxels, grid->scene, directions, listed, l, axis);
        if (surface == voxels->surfaces[l]) continue;
        Vec part = vec(0, 0, 0);
        part.at[axis] = push.at[axis];
        push.at[axis] = 0;
        add_piece(sums, grid, surface, point, part, 0);
      }
      add_piece(sums, grid, voxels->surfaces[l], point, push, weight);
    }
  }
  for (guint i = 0; i < grid->wall_gaps->len && voxels == &grid->voxels; i++) {
    const WallGap *gap = &g_array_index(grid->wall_gaps, WallGap, i);
    const Vec centre = units_to_lattice(&grid->numerics.units, grid_cell_centre(grid, gap->cell));
    for (uint8_t k = 0; k < directions / 2; k++) {
      const Vec push = vec_scale(link_velocity(directions, &(Link){.direction = k}),
                                 2.0 / GAP_PARTS * gap->links[k] * stencil_weight(directions, k));
      add_piece(sums, grid, (int)gap->surface, centre, push, 0);
    }
  }
  add_grid_sums(partials, grid, sums, grid->scene->surfaces->len);
}

/* Adds the loads on the links that level 0 would have without refinement. Collective. */
static bool add_unrefined_links(PartialLoad *partials, const Setup *setup, Error *error) {
  const Grid alone = {.parent = -1, .extent = setup->grids->decomposition.extent};
  Decomposition d = setup->grids->decomposition;
  d.boxes = d.work = d.dropped = NULL;
  d.live = NULL;
  decomposition_choose(&d, world_size(setup->world), setup->world, NULL, NULL);
  Block block = decomposition_block(&d, world_rank(setup->world));
  block_lay_out(&block, 1);
  scene_load_images(setup->scene, &block, error);
  Voxels voxels = voxels_create(setup->scene, &alone, &block);
  scene_load_images(setup->scene, NULL, error);
  voxels_find_links(&voxels, setup->scene, setup->c, &setup->numerics.units, setup->numerics.variant.directions, false,
                    error);
  const bool found = world_agree(setup->world, error);
  if (found) add_links(partials, setup->grids, &voxels);
  voxels_free(&voxels);
  decomposition_free(&d);
  return found;
}

/* Counts, for each body, its links that lie beside another level. */
static uint64_t *find_interface_bodies(const Setup *setup) {
  const Scene *scene = setup->scene;
  uint64_t *links = g_new0(uint64_t, scene->count + 1);
  FOR_EACH_GRID(grid, setup) {
    const uint32_t *start = grid->surface_start + scene->surfaces->len;
    for (int body = 0; body < scene->count && setup->hierarchy.count > 1; body++)
      links[body] += start[body + 1] - start[body];
  }
  world_sum(setup->world, links, (size_t)scene->count);
  return links;
}

bool pressure_loads_measure(Setup *setup, Error *error) {
  const Scene *scene = setup->scene;
  const guint surfaces = scene->surfaces->len;
  setup->pressure_loads = g_new0(PressureLoad, surfaces);
  g_autofree uint64_t *interface_bodies = find_interface_bodies(setup);
  bool any_at_interface = false;
  for (int body = 0; body < scene->count; body++) {
    any_at_interface |= interface_bodies[body] != 0;
    /* The wind's boundary layers are resolved eddies, which cross levels as any flow does. */
    if (interface_bodies[body] && !setup->c->atmosphere &&
        setup->grids->modelled.surfaces[scene->obstacles[body].first_surface])
      add_line(setup->warnings,
               "bodies.%s meets the edge of a level, which disturbs its modelled boundary layer; keep that edge on a "
               "flat stretch of wall, or refine around the whole body",
               scene->obstacles[body].body->is.name);
  }
  g_autofree PartialLoad *linked = g_new0(PartialLoad, surfaces), *unrefined = g_new0(PartialLoad, surfaces);
  FOR_EACH_GRID(grid, setup) add_links(linked, grid, &grid->voxels);
  if (any_at_interface && !add_unrefined_links(unrefined, setup, error)) return false;
  for (guint i = 0; i < surfaces; i++) {
    const Surface *surface = scene_surface(scene, (int)i);
    PressureLoad *load = &setup->pressure_loads[i];
    *load = (surface->body && interface_bodies[surface->obstacle] ? unrefined : linked)[i].pressure_load;
    load->closure_error = load_along(linked[i].pressure_load.whole, load->whole, -1);
    load->centroid = vec_scale(linked[i].pressure_load.centroid, linked[i].weight > 0 ? 1 / linked[i].weight : 0);
  }
  return true;
}
