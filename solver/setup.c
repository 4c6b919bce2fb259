#include "solver/setup.h"

#include "geometry/host_utilities.h"
#include "solver/dynamics.h"
#include "solver/fixed_grid.h"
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

static bool check_body(const Setup *setup, const Obstacle *obstacle, const uint64_t *links, Error *error) {
  const Units *units = &setup->numerics.units;
  const Body *body = obstacle->body;
  const Vec low = units_to_point(units, obstacle->bounds.low), high = units_to_point(units, obstacle->bounds.high);
  const char *cure = body->stl
                         ? "an STL has no units, so for millimetres give scale = 0.001, and place it with `translate`"
                         : "check its place and size, in m";
  uint64_t count = 0;
  for (int i = 0; i < obstacle->owners; i++) count += links[obstacle->first_owner + i];
  const bool fills = setup->voxels.fluid_cells == 0 && setup->voxels.body_cells[obstacle - setup->scene->obstacles] > 0;
  if (fills || (!count && !setup->voxels.body_cells[obstacle - setup->scene->obstacles]))
    return node_fail(body->is.node, NULL, error,
                     "it reaches from (%.4g, %.4g, %.4g) to (%.4g, %.4g, %.4g) m, and %s; %s", low.at[0], low.at[1],
                     low.at[2], high.at[0], high.at[1], high.at[2],
                     fills ? "leaves no fluid" : "meets no cell or link of the domain", cure);
  double longest = 0;
  for (int a = 0; a < units->dimensions; a++) longest = MAX(longest, (high.at[a] - low.at[a]) / units->spacing);
  if (longest < 4)
    add_line(setup->warnings, "bodies.%s is only %.2g cells across; use a smaller domain.spacing, or check its size",
             body->is.name, longest);
  if (body->stl && longest > 10 * vec_length(vec_of_ints(setup->numerics.cells)))
    add_line(setup->warnings, "bodies.%s is %.3g m across, far larger than the domain; %s", body->is.name,
             longest * units->spacing, cure);
  return true;
}

static bool check_geometry(Setup *setup, Error *error) {
  const Scene *scene = setup->scene;
  const Case *c = setup->c;
  g_autofree uint64_t *links = g_new(uint64_t, scene->owners->len);
  for (guint owner = 0; owner < scene->owners->len; owner++)
    links[owner] = setup->owner_start[owner + 1] - setup->owner_start[owner];
  world_sum(setup->world, links, scene->owners->len);
  for (int i = 0; i < scene->count; i++)
    if (!check_body(setup, &scene->obstacles[i], links, error)) return false;
  int inlets = 0, outlets = 0;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!links[1 + i])
      return node_fail(
          b->is.node, NULL, error,
          "no fluid cell touches this boundary; check `on` and `where`, and that no body or patch covers it");
    inlets += b->type == BOUNDARY_VELOCITY ? __builtin_popcount(b->faces) : 0;
    outlets += b->type == BOUNDARY_PRESSURE;
  }
  if (inlets == 1 && !outlets)
    add_line(setup->warnings,
             "there is a velocity inlet and no outlet, so any net inflow piles up; add a pressure boundary");
  return true;
}

static bool choose_references(Setup *setup, Error *error) {
  const Case *c = setup->c;
  const Numerics *n = &setup->numerics;
  setup->reference_area =
      isnan(c->reference.area) ? scene_frontal_area(c, &n->units, n->cells, error) : c->reference.area;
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
  return boundary_values_create(&setup->values, &setup->voxels, setup->scene, setup->c, n, error);
}

Setup *setup_create(Case *c, const World *world, const Hardware *hardware, Error *error) {
  Setup *setup = g_new0(Setup, 1);
  *setup = (Setup){.c = c, .world = world, .reasons = lines_create(), .warnings = lines_create()};
  choose_physics(setup, !hardware->backend->is_host, error);
  if (world_agree(world, error) && partition_domain(setup, hardware, error)) prepare_links(setup, error);
  if (world_agree(world, error) && check_geometry(setup, error) && choose_references(setup, error)) return setup;
  setup_free(setup);
  return NULL;
}

void setup_free(Setup *setup) {
  if (!setup) return;
  g_ptr_array_unref(setup->reasons);
  g_ptr_array_unref(setup->warnings);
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
                  setup->values.values->len * sizeof(LinkValue));
}
