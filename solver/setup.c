#include "solver/setup.h"

#include "geometry/host_utilities.h"
#include "geometry/shadow.h"
#include "solver/dynamics.h"
#include "solver/fixed_grid.h"
#include "solver/geometry_check.h"
#include "solver/partition.h"

static void list_cells_and_links(Setup *setup) {
  Voxels *voxels = &setup->voxels;
  dynamics_mark_sponges(voxels, setup->c);
  dynamics_mark_listed(voxels, setup->numerics.variant.storage);
  uint32_t skipped;
  setup->listed = host_compact(voxels->mask, MASK_SKIP, voxels->block.length, &skipped);
  for (uint32_t i = 0; i < skipped; i++) {
    const uint8_t mask = voxels->mask[setup->listed[i]];
    if (mask_is_fluid(mask) && !mask_is_halo(mask)) setup->listed[setup->listed_count++] = setup->listed[i];
  }

  const guint owners = setup->scene->owners->len;
  g_autofree uint32_t *counts = g_new0(uint32_t, owners);
  g_autofree uint8_t *is_owned = g_malloc(voxels->link_count);
  for (uint32_t l = 0; l < voxels->link_count; l++) counts[voxels->owners[l]] += is_owned[l] = voxels->owners[l] != 0;
  uint32_t owned;
  setup->links_by_owner = host_compact(is_owned, 1, voxels->link_count, &owned);
  g_autofree uint32_t *keys = g_new(uint32_t, owned);
  for (uint32_t i = 0; i < owned; i++) keys[i] = voxels->owners[setup->links_by_owner[i]];
  host_sort(keys, setup->links_by_owner, owned);
  setup->owner_start = host_scan(counts, owners);
}

static bool choose_references(Setup *setup, Error *error) {
  const Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  setup->reference_area =
      isnan(c->reference.area) ? shadow_frontal_area(setup->scene, c, &n->units, n->cells, error) : c->reference.area;
  if (isnan(c->reference.area))
    add_line(setup->reasons, "reference area: the bodies' frontal area is %.5g %s", setup->reference_area,
             c->dimensions == 2 ? "m" : "m²");
  setup->reference_pressure =
      node_given(c->root, "reference.pressure") ? c->reference.pressure : n->units.pressure_level;
  return error_ok(error);
}

static bool choose_physics(Setup *setup, bool on_gpu, Error *error) {
  Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  if (!numerics_choose(&setup->numerics, c, on_gpu, setup->reasons, setup->warnings, error)) return false;
  if (n->variant.precision == PRECISION_FIXED16) setup->fixed = fixed_grid_choose(n, c, setup->warnings);
  setup->features = dynamics_choose(setup->dynamics, c, n);
  setup->scene = scene_create(c, &n->units, setup->warnings, error);
  return setup->scene;
}

static bool prepare_links(Setup *setup, Error *error) {
  const Numerics *n = &setup->numerics;
  if (!voxels_find_links(&setup->voxels, setup->scene, setup->c, &n->units, n->variant.directions, error)) return false;
  list_cells_and_links(setup);
  if (!boundary_values_create(&setup->values, &setup->voxels, setup->scene, setup->c, n, error)) return false;
  wall_patches_find(&setup->walls, &setup->voxels, &setup->values, setup->scene, setup->c);
  return true;
}

Setup *setup_create(Case *c, const World *world, const Hardware *hardware, Error *error) {
  Setup *setup = g_new0(Setup, 1);
  *setup = (Setup){.c = c, .world = world, .reasons = lines_create(), .warnings = lines_create()};
  choose_physics(setup, !hardware->backend->is_host, error);
  if (world_agree(world, error) && partition_domain(setup, hardware, error)) prepare_links(setup, error);
  if (world_agree(world, error) && geometry_check(setup, error) && choose_references(setup, error)) {
    wall_patches_connect(&setup->walls, &setup->decomposition, world, &setup->voxels.block);
    return setup;
  }
  setup_free(setup);
  return NULL;
}

void setup_free(Setup *setup) {
  if (!setup) return;
  g_ptr_array_unref(setup->reasons);
  g_ptr_array_unref(setup->warnings);
  wall_patches_free(&setup->walls);
  boundary_values_free(&setup->values);
  voxels_free(&setup->voxels);
  scene_free(setup->scene);
  decomposition_free(&setup->decomposition);
  g_free(setup->listed);
  g_free(setup->links_by_owner);
  g_free(setup->owner_start);
  g_free(setup);
}

double setup_host_bytes(const Setup *setup) {
  const Voxels *voxels = &setup->voxels;
  return (double)(voxels->block.length + voxels->link_count * (sizeof(Link) + sizeof(uint16_t) + sizeof(uint32_t)) +
                  setup->listed_count * (sizeof(ListedCell) + sizeof(uint32_t)) +
                  setup->values.values->len * sizeof(LinkValue) +
                  setup->walls.patches->len * (sizeof(Patch) + sizeof(PatchPlace)));
}
