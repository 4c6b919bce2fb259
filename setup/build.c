#include "setup/build.h"

#include "cpu/host_arrays.h"
#include "geometry/outline.h"
#include "numerics/dynamics.h"
#include "numerics/fixed16_ranges.h"
#include "numerics/time_step.h"
#include "operators/registry.h"
#include "setup/checks/geometry.h"
#include "setup/checks/opening.h"
#include "setup/flow_balance.h"
#include "setup/flow_rate.h"
#include "setup/force_correction.h"
#include "setup/inlet_area.h"
#include "setup/laminar_bodies.h"
#include "setup/level_interface.h"
#include "setup/partition.h"
#include "setup/phase_check.h"
#include "setup/time_step_limit.h"
#include "setup/wall_gaps.h"

/* Completes the mask, and lists the block's fluid cells that the masked sweep skips. */
static void list_cells(GridSetup *grid) {
  Voxels *voxels = &grid->voxels;
  dynamics_mark_sponges(voxels, grid->c, grid->numerics.units.spacing);
  if (numerics_is_sparse(&grid->numerics)) dynamics_mark_swept(voxels, grid->c);
  dynamics_mark_listed(voxels, grid->numerics.variant);
  uint32_t skipped;
  grid->listed = host_compact(voxels->mask, MASK_SKIP, voxels->block.length, &skipped);
  for (uint32_t i = 0; i < skipped; i++) {
    const uint8_t mask = voxels->mask[grid->listed[i]];
    if (mask_is_fluid(mask) && block_holds(&voxels->block, grid->listed[i]))
      grid->listed[grid->listed_count++] = grid->listed[i];
  }
}

static bool is_beside_other_level(const Voxels *voxels, uint32_t cell) {
  int at[3];
  block_coordinates(&voxels->block, cell, at);
  for (int a = 0; a < 3; a++) at[a] += voxels->block.first[a];
  return !voxels_only_leaves_around(voxels, at);
}

/* Fills links_by_surface and surface_start. A body's link beside another level belongs to two groups. */
static void group_links(GridSetup *grid) {
  const Voxels *voxels = &grid->voxels;
  g_autofree uint32_t *counts = g_new0(uint32_t, setup_link_groups(grid->whole));
  g_autoptr(GArray) groups = g_array_new(false, false, sizeof(uint32_t));
  GArray *links = g_array_new(false, false, sizeof(uint32_t));
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++) {
    if (mask_is_copy(voxels->mask[listed->cell])) continue;
    const bool at_interface = !grid_is_unrefined(voxels->grid) && is_beside_other_level(voxels, listed->cell);
    for (uint32_t l = listed->first_link; l < listed->first_link + (uint32_t)__builtin_popcount(listed->cut); l++) {
      const Surface *surface = scene_surface(grid->scene, voxels->surfaces[l]);
      const uint32_t in[] = {voxels->surfaces[l], at_interface && surface->body
                                                      ? grid->scene->surfaces->len + (uint32_t)surface->obstacle
                                                      : 0};
      for (int k = 0; k < 2 && in[k]; k++) {
        counts[in[k]]++;
        g_array_append_val(groups, in[k]);
        g_array_append_val(links, l);
      }
    }
  }
  bool is_sorted = true; /* the many links of a single image need no sorting */
  for (guint i = 1; i < groups->len; i++)
    is_sorted &= g_array_index(groups, uint32_t, i - 1) <= g_array_index(groups, uint32_t, i);
  if (!is_sorted) host_sort((uint32_t *)(void *)groups->data, (uint32_t *)(void *)links->data, links->len);
  grid->links_by_surface = (uint32_t *)(void *)g_array_free(links, false);
  grid->surface_start = host_scan(counts, (uint32_t)setup_link_groups(grid->whole));
}

/* Marks the links that get a transpiration velocity to cancel their wall's leak; see controls/wall_leak.c. A closed
 * domain with refinement has controls/mass_balance.c instead. */
static void mark_transpiring_links(GridSetup *grid) {
  const Case *c = grid->c;
  if (case_measures_permeability(c) || case_has_free_surface(c) ||
      (c->finest_level && (case_is_closed(c) || c->found.began_in_format_1)))
    return;
  for (uint32_t l = 0; l < grid->voxels.link_count; l++) {
    Link *link = &grid->voxels.links[l];
    const Body *body = scene_surface(grid->scene, grid->voxels.surfaces[l])->body;
    link->transpires =
        !link->modelled && ((body && body->spin.rate != 0) || (case_is_internal(c) && link->distance != HALF_LINK));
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

/* Chooses between the two rules for pressure links. The rule of a face passes a developed flow without loss, which
 * matters where pressures drive the flow. The rule of operators/opening.h is needed on an oblique opening, and it
 * steadies the backflow that an inlet can cause. */
static void choose_pressure_rules(Case *c, const Scene *scene) {
  if (c->found.began_in_format_1 ? !c->finest_level : case_has_boundary(c, BOUNDARY_VELOCITY)) return;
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
  setup->scenes[0] = scene_create(c, &n->units, setup->warnings, error);
  for (int level = 1; level <= c->finest_level && error_ok(error); level++) {
    const Units units = units_of_level(&n->units, level);
    setup->scenes[level] = scene_create_finer(setup->scenes[level - 1], c, &units, error);
  }
  if (error_ok(error)) choose_pressure_rules(c, setup->scenes[0]);
  if (error_ok(error)) laminar_bodies_find(setup, setup->scenes[0]);
  return error_ok(error) &&
         hierarchy_create(&setup->hierarchy, c, setup->scenes, &n->units, n->cells, memory / 8, n->wall_model, error);
}

static void choose_physics(GridSetup *grid, Setup *whole, const Grid *shape) {
  g_autoptr(GPtrArray) repeated = lines_create();
  *grid = (GridSetup){whole,
                      whole->c,
                      whole->world,
                      numerics_of_level(&whole->numerics, shape->level),
                      whole->scenes[shape->level],
                      .voxels.grid = shape};
  const Numerics *n = &grid->numerics;
  if (n->variant.precision == PRECISION_FIXED16)
    grid->fixed = fixed_grid_choose(n, grid->c, shape->level ? repeated : whole->warnings);
  grid->features = dynamics_choose(grid->dynamics, grid->c, n);
}

static bool prepare_links(GridSetup *grid, Error *error) {
  const Numerics *n = &grid->numerics;
  if (!voxels_find_links(&grid->voxels, grid->scene, grid->c, &n->units, n->variant.directions,
                         n->collision == COLLISION_trt, error))
    return false;
  if (!boundary_values_create(&grid->values, &grid->voxels, grid->scene, grid->c, n, error)) return false;
  wall_patches_find(&grid->walls, &grid->voxels, n, grid->scene, grid->c);
  grid->modelled = modelled_walls_find(&grid->voxels, grid->scene, n, !case_has_free_surface(grid->c));
  if (case_has_boundary(grid->c, BOUNDARY_PRESSURE)) boundary_values_set_wall_shares(&grid->values, &grid->voxels);
  return true;
}

/* Returns whether each cell with links can reach an outlet, or NULL on an error. The caller frees the array. */
static bool *prepare_grid(GridSetup *grid, const Hardware *hardware, Error *error) {
  if (partition_domain(grid, hardware, error)) prepare_links(grid, error);
  if (!world_agree(grid->world, error)) return NULL;
  return balance_find_connected(grid);
}

static void list_links(GridSetup *grid) {
  const int directions = grid->numerics.variant.directions;
  if (grid->c->needs.sides) grid->sides = sides_find(&grid->voxels, grid->scene, directions);
  list_cells(grid);
  group_links(grid);
  mark_transpiring_links(grid);
  grid->junctions = junctions_find(&grid->voxels, grid->scene, directions);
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
  if (!inflows_create(setup, error)) return false;
  FOR_EACH_GRID(grid, setup) list_links(grid);
  if (!geometry_check(setup, error) || !balance_flows(setup, (bool **)reaches_outlet->pdata, error) ||
      !choose_references(setup, error))
    return false;
  setup->outflow = balance_outflow(setup);
  inlet_measure_passage(setup);
  FOR_EACH_GRID(grid, setup) {
    grid->modelled.any = world_any(setup->world, grid->modelled.patches->len);
    wall_patches_connect(&grid->walls, &grid->decomposition, setup->world, &grid->voxels.block);
    if (grid_parent(grid)) grid->interface = interface_create(grid, grid_parent(grid));
  }
  wall_gaps_find(setup);
  return phase_check(setup, error) && plan_models(setup, error) && pressure_loads_measure(setup, error);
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

static void check_yield_stress(const Setup *setup) {
  const double yield_stress = setup->c->fluid.herschel_bulkley.yield_stress;
  const double stress = yield_stress > 0 && !setup->grids->values.pulsates ? driven_wall_stress(setup) : 0;
  if (stress > 0 && stress < yield_stress)
    add_line(setup->warnings,
             "the drive puts about %.2g Pa on the walls, which is below the yield stress, so the fluid should stand "
             "still; raise the pressure or the force",
             stress);
}

Setup *setup_create(Case *c, const World *world, const Hardware *hardware, Error *error) {
  Setup *setup = create(c, world, hardware, prepare_grids, error);
  /* Each of these may find that the set-up must be made again. */
  bool (*const reviews[])(const Setup *) = {time_step_find_mean_speed, time_step_limit_by_geometry};
  for (size_t i = 0; i < G_N_ELEMENTS(reviews) && setup; i++) {
    if (!reviews[i](setup)) continue;
    setup_free(setup);
    setup = create(c, world, hardware, prepare_grids, error);
  }
  if (setup) check_yield_stress(setup);
  return setup;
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
  FOR_EACH_GRID(grid, setup) {
    FOR_EACH_USED_MODEL(row, grid) {
      if (models[row]->free_plan) models[row]->free_plan(grid);
      g_free(grid->model_plans[row]);
    }
    junctions_free(&grid->junctions);
    sides_free(&grid->sides);
    interface_free(&grid->interface);
    modelled_walls_free(&grid->modelled);
    wall_patches_free(&grid->walls);
    boundary_values_free(&grid->values);
    voxels_free(&grid->voxels);
    decomposition_free(&grid->decomposition);
    g_clear_pointer(&grid->wall_gaps, g_array_unref);
    g_free(grid->listed);
    g_free(grid->links_by_surface);
    g_free(grid->surface_start);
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
