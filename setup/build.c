#include "setup/build.h"

#include "cpu/host_arrays.h"
#include "geometry/frontal_area.h"
#include "numerics/dynamics.h"
#include "numerics/fixed16_ranges.h"
#include "numerics/time_step.h"
#include "operators/registry.h"
#include "setup/flow_balance.h"
#include "setup/flow_rate.h"
#include "setup/force_correction.h"
#include "setup/geometry_check.h"
#include "setup/level_interface.h"
#include "setup/opening_check.h"
#include "setup/partition.h"
#include "setup/time_step_limit.h"

static void list_cells(GridSetup *setup) {
  Voxels *voxels = &setup->voxels;
  dynamics_mark_sponges(voxels, setup->c, setup->numerics.units.spacing);
  FOR_EACH_MODEL(row)
    if (models[row]->mark_cells) models[row]->mark_cells(setup);
  if (numerics_is_sparse(&setup->numerics)) dynamics_mark_swept(voxels, setup->c);
  dynamics_mark_listed(voxels, setup->numerics.variant.storage);
  uint32_t skipped;
  setup->listed = host_compact(voxels->mask, MASK_SKIP, voxels->block.length, &skipped);
  for (uint32_t i = 0; i < skipped; i++) {
    const uint8_t mask = voxels->mask[setup->listed[i]];
    if (mask_is_fluid(mask) && block_holds(&voxels->block, setup->listed[i]))
      setup->listed[setup->listed_count++] = setup->listed[i];
  }
}

static bool is_beside_other_level(const Voxels *voxels, uint32_t cell) {
  int at[3];
  block_coordinates(&voxels->block, cell, at);
  for (int a = 0; a < 3; a++) at[a] += voxels->block.first[a];
  return !voxels_only_leaves_around(voxels, at);
}

static void group_links(GridSetup *setup) {
  const Voxels *voxels = &setup->voxels;
  g_autofree uint32_t *counts = g_new0(uint32_t, setup_link_groups(setup->whole));
  g_autoptr(GArray) groups = g_array_new(false, false, sizeof(uint32_t));
  GArray *links = g_array_new(false, false, sizeof(uint32_t));
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++) {
    if (mask_is_copy(voxels->mask[listed->cell])) continue;
    const bool at_interface = !grid_is_unrefined(voxels->grid) && is_beside_other_level(voxels, listed->cell);
    for (uint32_t l = listed->first_link; l < listed->first_link + (uint32_t)__builtin_popcount(listed->cut); l++) {
      const Surface *surface = scene_surface(setup->scene, voxels->surfaces[l]);
      const uint32_t in[] = {voxels->surfaces[l], at_interface && surface->body
                                                      ? setup->scene->surfaces->len + (uint32_t)surface->obstacle
                                                      : 0};
      for (int k = 0; k < 2 && in[k]; k++) {
        counts[in[k]]++;
        g_array_append_val(groups, in[k]);
        g_array_append_val(links, l);
      }
    }
  }
  bool is_sorted = true; /* as with the many links of one image */
  for (guint i = 1; i < groups->len; i++)
    is_sorted &= g_array_index(groups, uint32_t, i - 1) <= g_array_index(groups, uint32_t, i);
  if (!is_sorted) host_sort((uint32_t *)(void *)groups->data, (uint32_t *)(void *)links->data, links->len);
  setup->links_by_surface = (uint32_t *)(void *)g_array_free(links, false);
  setup->surface_start = host_scan(counts, (uint32_t)setup_link_groups(setup->whole));
}

/* Marks the links whose wall lets fluid through against its leak; see controls/wall_leak.c. */
static void mark_transpiring_links(GridSetup *setup) {
  if (case_measures_permeability(setup->c) || setup->whole->hierarchy.count > 1) return;
  for (uint32_t l = 0; l < setup->voxels.link_count; l++) {
    Link *link = &setup->voxels.links[l];
    const Body *body = scene_surface(setup->scene, setup->voxels.surfaces[l])->body;
    link->transpires = (body && body->spin.rate != 0) || (setup->c->container && link->distance != HALF_LINK);
  }
}

static bool choose_references(Setup *setup, Error *error) {
  const Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  setup->reference_area =
      isnan(c->reference.area) ? frontal_area(setup->scene, c, &n->units, n->cells, error) : c->reference.area;
  if (isnan(c->reference.area))
    add_line(setup->reasons, "reference area: the bodies' frontal area is %.5g %s", setup->reference_area,
             c->dimensions == 2 ? "m" : "m²");
  setup->reference_pressure =
      node_given(c->root, "reference.pressure") ? c->reference.pressure : n->units.pressure_level;
  return error_ok(error);
}

/* The rule of a face lets a developed flow pass without loss, which decides how much a pressure drives. That of an
 * opening is needed at a slant, and steadies the backflow that an inlet can make. */
static void choose_pressure_rules(Case *c, const Scene *scene) {
  if (case_has_boundary(c, BOUNDARY_VELOCITY) || c->found.began_in_format_1) return;
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary *b = c->boundaries->pdata[i];
    const Opening *opening = scene_surface(scene, 1 + (int)i)->opening;
    b->is_opening &= b->has_windkessel || (opening && opening_axis(opening) < 0);
  }
}

static bool choose_grids(Setup *setup, const Hardware *hardware, Error *error) {
  Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  const double memory = -world_max(setup->world, -(double)hardware->host_memory) * world_size(setup->world);
  if (!numerics_choose(&setup->numerics, c, !hardware->backend->is_host, setup->reasons, setup->warnings, error))
    return false;
  g_autoptr(GPtrArray) repeated = lines_create();
  for (int level = 0; level <= c->finest_level && error_ok(error); level++) {
    const Units units = units_of_level(&n->units, level);
    setup->scenes[level] = scene_create(c, &units, level ? repeated : setup->warnings, error);
  }
  if (error_ok(error)) choose_pressure_rules(c, setup->scenes[0]);
  return error_ok(error) &&
         hierarchy_create(&setup->hierarchy, c, setup->scenes, &n->units, n->cells, memory / 8, error);
}

static void choose_physics(GridSetup *setup, Setup *whole, const Grid *grid) {
  g_autoptr(GPtrArray) repeated = lines_create();
  *setup = (GridSetup){whole,
                       whole->c,
                       whole->world,
                       numerics_of_level(&whole->numerics, grid->level),
                       whole->scenes[grid->level],
                       .voxels.grid = grid};
  const Numerics *n = &setup->numerics;
  if (n->variant.precision == PRECISION_FIXED16)
    setup->fixed = fixed_grid_choose(n, setup->c, grid->level ? repeated : whole->warnings);
  setup->features = dynamics_choose(setup->dynamics, setup->c, n);
}

static bool prepare_links(GridSetup *setup, Error *error) {
  const Numerics *n = &setup->numerics;
  if (!voxels_find_links(&setup->voxels, setup->scene, setup->c, &n->units, n->variant.directions,
                         n->collision == COLLISION_trt, error))
    return false;
  if (!boundary_values_create(&setup->values, &setup->voxels, setup->scene, setup->c, n, error)) return false;
  wall_patches_find(&setup->walls, &setup->voxels, n, setup->scene, setup->c);
  if (case_has_boundary(setup->c, BOUNDARY_PRESSURE)) boundary_values_share_walls(&setup->values, &setup->voxels);
  return true;
}

/* Returns, for each cell with links, whether it can reach an outlet; or NULL on an error. Free it. */
static bool *prepare_grid(GridSetup *grid, const Hardware *hardware, Error *error) {
  const int directions = grid->numerics.variant.directions;
  if (partition_domain(grid, hardware, error)) prepare_links(grid, error);
  if (!world_agree(grid->world, error)) return NULL;
  g_autofree bool *reaches_outlet = balance_find_connected(grid);
  if (!inflows_create(grid, error)) return NULL;
  if (grid->c->needs.sides) grid->sides = sides_find(&grid->voxels, grid->scene, directions);
  list_cells(grid);
  group_links(grid);
  mark_transpiring_links(grid);
  grid->junctions = junctions_find(&grid->voxels, grid->scene, directions);
  return g_steal_pointer(&reaches_outlet);
}

static bool plan_models(Setup *setup, Error *error) {
  FOR_EACH_MODEL(row) {
    const Model *model = models[row];
    bool is_used = false;
    FOR_EACH_GRID(grid, setup) {
      if (!model->is_used(grid)) continue;
      grid->model_plans[row] = g_malloc0(MAX(model->plan_bytes, 1));
      is_used = true;
    }
    if (is_used && model->plan) model->plan(setup, error);
    if (!world_agree(setup->world, error)) return false;
  }
  return true;
}

static bool prepare_grids(Setup *setup, const Hardware *hardware, Error *error) {
  if (!vessel_check(setup, hardware->only_planning, error)) return false;
  g_autoptr(GPtrArray) reaches_outlet = g_ptr_array_new_with_free_func(g_free);
  FOR_EACH_GRID(grid, setup) {
    bool *reaches = prepare_grid(grid, hardware, error);
    if (!reaches) return false;
    g_ptr_array_add(reaches_outlet, reaches);
  }
  if (!geometry_check(setup, error) || !balance_flows(setup, (bool **)reaches_outlet->pdata, error) ||
      !choose_references(setup, error))
    return false;
  setup->outflow = balance_outflow(setup);
  FOR_EACH_GRID(grid, setup) {
    wall_patches_connect(&grid->walls, &grid->decomposition, setup->world, &grid->voxels.block);
    if (grid_parent(grid)) grid->interface = interface_create(grid, grid_parent(grid));
  }
  return plan_models(setup, error) && pressure_loads_measure(setup, error);
}

static Setup *create(Case *c, const World *world, const Hardware *hardware,
                     bool (*prepare)(Setup *, const Hardware *, Error *), Error *error) {
  Setup *setup = g_new0(Setup, 1);
  *setup = (Setup){.c = c,
                   .world = world,
                   .reasons = lines_create(),
                   .warnings = lines_create(),
                   .scenes = g_new0(Scene *, c->finest_level + 1),
                   .body_levels = g_new0(int, c->bodies->len + 1),
                   .step_share.step = 1};
  choose_grids(setup, hardware, error);
  setup->scene = setup->scenes[0];
  setup->grids = g_new0(GridSetup, setup->hierarchy.count);
  if (world_agree(world, error)) {
    for (int i = 0; i < setup->hierarchy.count; i++)
      choose_physics(&setup->grids[i], setup, &setup->hierarchy.grids[i]);
    if (prepare(setup, hardware, error)) return setup;
  }
  setup_free(setup);
  return NULL;
}

Setup *setup_create(Case *c, const World *world, const Hardware *hardware, Error *error) {
  Setup *setup = create(c, world, hardware, prepare_grids, error);
  if (!setup || !time_step_limit_by_geometry(setup)) return setup;
  setup_free(setup);
  return create(c, world, hardware, prepare_grids, error);
}

static bool prepare_mask(Setup *setup, const Hardware *hardware, Error *error) {
  if (!partition_equally(setup->grids, hardware, error)) return false;
  setup->grids->pores = pores_find(&setup->grids->voxels, setup->world, 0);
  return true;
}

Setup *setup_create_mask(Case *c, const World *world, const Hardware *hardware, Error *error) {
  return create(c, world, hardware, prepare_mask, error);
}

void setup_free(Setup *setup) {
  if (!setup) return;
  FOR_EACH_GRID(each, setup) {
    FOR_EACH_USED_MODEL(row, each) {
      if (models[row]->free_plan) models[row]->free_plan(each);
      g_free(each->model_plans[row]);
    }
    junctions_free(&each->junctions);
    sides_free(&each->sides);
    interface_free(&each->interface);
    wall_patches_free(&each->walls);
    boundary_values_free(&each->values);
    voxels_free(&each->voxels);
    decomposition_free(&each->decomposition);
    g_free(each->listed);
    g_free(each->links_by_surface);
    g_free(each->surface_start);
  }
  g_ptr_array_unref(setup->reasons);
  g_ptr_array_unref(setup->warnings);
  hierarchy_free(&setup->hierarchy);
  for (int level = 0; level <= setup->c->finest_level; level++) scene_free(setup->scenes[level]);
  g_free(setup->scenes);
  g_free(setup->grids);
  g_free(setup->body_levels);
  g_free(setup->pressure_loads);
  g_free(setup);
}
