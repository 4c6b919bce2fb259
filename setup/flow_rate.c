#include "setup/flow_rate.h"

#include "boundaries/duct_profile.h"
#include "case/waveform.h"
#include "numerics/case_ranges.h"
#include "numerics/dynamics.h"
#include "setup/force_correction.h"
#include "setup/inlet_area.h"

#define CALM_CELL_REYNOLDS 4 /* below this, an imposed outflow needs no added viscosity */

/* One boundary whose flow is being spread over its links. */
typedef struct {
  GridSetup *grid; /* the one on which `section` lies */
  int surface;
  const Boundary *boundary;
  Vec normal; /* outwards */
  Section section;
} Inlet;

/* Where a link lies in the steady profile. */
typedef struct {
  double shape;
  int knot;
  float share; /* the share of the way from `knot` to the next knot */
} ProfilePoint;

static ProfilePoint profile_point_of(const Inlet *inlet, const GridSetup *grid, const Link *link) {
  Vec point = voxels_link_point(&grid->voxels, grid->numerics.variant.directions, link);
  if (grid != inlet->grid)
    point = units_to_lattice(&inlet->grid->numerics.units, units_to_point(&grid->numerics.units, point));
  const double shape = section_shape(&inlet->section, point);
  const int knot = MIN((int)(shape * (WOMERSLEY_KNOTS - 1)), WOMERSLEY_KNOTS - 2);
  return (ProfilePoint){shape, knot, (float)(shape * (WOMERSLEY_KNOTS - 1) - knot)};
}

static bool is_on_inlet(const Inlet *inlet, const Voxels *voxels, uint32_t l) {
  return voxels->surfaces[l] == inlet->surface && !mask_is_copy(voxels->mask[voxels->links[l].cell]);
}

/* Returns the flow of a profile whose peak is 1, in the units of level 0, and sets each knot's share of it. A link lets
 * in 6 w c.n for each unit of speed. Collective. */
static double measure_flow(const Inlet *inlet, double shares[WOMERSLEY_KNOTS]) {
  const int directions = inlet->grid->numerics.variant.directions;
  uint64_t sums[WOMERSLEY_KNOTS] = {0};
  FOR_EACH_GRID(grid, inlet->grid->whole)
    for (uint32_t l = 0; l < grid->voxels.link_count; l++) {
      if (!is_on_inlet(inlet, &grid->voxels, l)) continue;
      const int out = grid->voxels.links[l].direction;
      const ProfilePoint at = profile_point_of(inlet, grid, &grid->voxels.links[l]);
      double flow = 0;
      for (int a = 0; a < 3; a++)
        flow +=
            6 * stencil_weight(directions, out) * stencil_velocity(directions, out, a) * inlet->normal.at[a] * at.shape;
      flow *= link_area_share(grid);
      sums[at.knot] += (uint64_t)llround(INFLOW_UNIT * flow * (1 - at.share));
      sums[at.knot + 1] += (uint64_t)llround(INFLOW_UNIT * flow * at.share);
    }
  world_sum(inlet->grid->world, sums, WOMERSLEY_KNOTS);
  double total = 0;
  for (int k = 0; k < WOMERSLEY_KNOTS; k++) total += (double)(int64_t)sums[k];
  for (int k = 0; k < WOMERSLEY_KNOTS; k++) shares[k] = (double)(int64_t)sums[k] / total;
  return total / INFLOW_UNIT;
}

enum { TIMES = 1500 };
static double sampling_time(const Inlet *inlet, int index) {
  return inflow_time(inlet->grid->c, inlet->boundary->waveform.period, (double)index / TIMES);
}

/* Returns the greatest flow rate in the first cycle or flow-through time, in SI units. */
static double greatest_flow(const Inlet *inlet) {
  const Case *c = inlet->grid->c;
  g_auto(Signal) signal = signal_create(inlet->boundary);
  double greatest = 0;
  for (int i = 0; i < TIMES && sampling_time(inlet, i) <=
                                   MAX(c->reference.length / c->reference.velocity, inlet->boundary->waveform.period);
       i++)
    greatest = fmax(greatest, fabs(signal_at(&signal, sampling_time(inlet, i))));
  return greatest;
}

/* `unit_flow` is that of measure_flow, in this grid's units. */
static void set_links(const Inlet *inlet, GridSetup *grid, double unit_flow, const double *shares, Error *error) {
  BoundaryValues *values = &grid->values;
  const Boundary *b = inlet->boundary;
  const Units *units = &grid->numerics.units;
  const bool pulses = boundary_has_signal(b),
             lags = b->profile == PROFILE_WOMERSLEY && b->waveform.period > 0 && inlet->section.walled_axes;
  const int32_t column = values->columns;
  if (pulses) {
    Womersley *pulse = womersley_create(b, units, column);
    if (lags)
      womersley_add_inertia(pulse, section_radius(&inlet->section) * inlet->grid->numerics.units.spacing,
                            inlet->section.walled_axes == 1, grid->c->fluid.kinematic_viscosity, shares);
    g_ptr_array_add(values->pulses, pulse);
    values->columns += lags ? WOMERSLEY_KNOTS : 2;
  }
  const double peak = (pulses ? 1 : b->flow_rate.value * units->time_step / units_volume(units)) / unit_flow;
  for (uint32_t l = 0; l < grid->voxels.link_count; l++) {
    if (grid->voxels.surfaces[l] != inlet->surface) continue;
    Link *link = &grid->voxels.links[l];
    const ProfilePoint at = profile_point_of(inlet, grid, link);
    LinkValue value = {.column = pulses ? column + lags * at.knot : -1, .is_factor = true, .share = at.share};
    memcpy(value.target, vec_scale(inlet->normal, -peak * at.shape).at, sizeof value.target);
    boundary_values_set(
        values, link, value,
        units_to_point(units, voxels_link_point(&grid->voxels, grid->numerics.variant.directions, link)), error);
  }
}

static void spread_flow(const Inlet *inlet, Error *error) {
  Setup *setup = inlet->grid->whole;
  const Boundary *b = inlet->boundary;
  const Units *units = &setup->numerics.units;
  double shares[WOMERSLEY_KNOTS];
  const double unit_flow = measure_flow(inlet, shares);
  if (!(unit_flow > 0)) {
    node_fail(b->is.node, NULL, error, "the cells do not resolve this opening; use a smaller domain.spacing");
    return;
  }
  const double speed = greatest_flow(inlet) * units->spacing / (unit_flow * units_volume(units));
  setup->grids->values.peak_inflow = MAX(setup->grids->values.peak_inflow, speed / units_velocity(units));
  numerics_check_speed(&setup->numerics, setup->c, speed, node_find(b->is.node, "flow_rate"), setup->warnings, error);
  FOR_EACH_GRID(grid, setup) set_links(inlet, grid, unit_flow / link_area_share(grid), shares, error);
}

/* Moves the inlet to the coarsest grid that has a part of it. Returns a box of that level, one cell thick, which holds
 * the whole inlet and a margin. Collective. */
static Box find_slab(Inlet *inlet, int face) {
  Setup *setup = inlet->grid->whole;
  double extremes[6] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}; /* lows are negated */
  bool is_found = false;
  FOR_EACH_GRID(grid, setup) {
    bool has_links = false;
    for (uint32_t l = 0; l < grid->voxels.link_count; l++) {
      if (!is_on_inlet(inlet, &grid->voxels, l)) continue;
      const Vec centre = grid_cell_centre(grid, grid->voxels.links[l].cell);
      for (int k = 0; k < 6; k++) extremes[k] = MAX(extremes[k], k < 3 ? -centre.at[k] : centre.at[k - 3]);
      has_links = true;
    }
    if (is_found || !world_any(setup->world, has_links)) continue;
    inlet->grid = grid;
    is_found = true;
  }
  world_max_each(setup->world, extremes, 6);
  const Numerics *n = &inlet->grid->numerics;
  const Vec low = units_to_lattice(&n->units, vec(-extremes[0], -extremes[1], -extremes[2])),
            high = units_to_lattice(&n->units, vec(extremes[3], extremes[4], extremes[5]));
  Box slab = box_of_domain(n->cells);
  for (int a = 0; a < setup->c->dimensions; a++) {
    if (setup->c->domain.periodic >> a & 1) continue;
    slab.low[a] = a == face / 2 ? face % 2 * (n->cells[a] - 1) : (int)MAX(low.at[a] - 2, 0);
    slab.high[a] = a == face / 2 ? slab.low[a] + 1 : (int)MIN(high.at[a] + 4, n->cells[a]);
  }
  return slab;
}

/* An inlet may lie on several levels, so rank 0 finds the links that one of them would have alone. Collective. */
static Section section_across_levels(Inlet *inlet, int face, Error *error) {
  const Grid alone = {.parent = -1, .extent = find_slab(inlet, face)};
  const GridSetup *grid = inlet->grid;
  const int directions = grid->numerics.variant.directions;
  Block block = grid->voxels.block;
  block.extent = alone.extent;
  block.halo[0] = 1;
  for (int a = 0; a < 3; a++) {
    block.first[a] = alone.extent.low[a];
    block.size[a] = alone.extent.high[a] - alone.extent.low[a];
  }
  block_lay_out(&block, 1);
  Voxels voxels = {block};
  if (world_rank(grid->world) == 0 && scene_load_images(grid->scene, &block, error)) {
    voxels = voxels_create(grid->scene, &alone, &block);
    voxels_find_links(&voxels, grid->scene, grid->c, &grid->numerics.units, directions, false, error);
    scene_load_images(grid->scene, NULL, error);
  }
  const Section section = section_of_face(&voxels, directions, inlet->surface, face, grid->world);
  voxels_free(&voxels);
  return section;
}

/* Returns whether the boundary ever imposes an outflow along `normal` at a point, in m. */
static bool imposes_outflow(const Inlet *inlet, Vec centre, Vec normal) {
  const Boundary *b = inlet->boundary;
  g_auto(Signal) signal = signal_create(b);
  g_autoptr(Formula) ux = formula_create(&b->velocity[0]), uy = formula_create(&b->velocity[1]),
                     uz = formula_create(&b->velocity[2]);
  for (int i = 0; i < TIMES; i++) {
    const double t = sampling_time(inlet, i);
    const Vec velocity = vec(formula_value(ux, centre, t), formula_value(uy, centre, t), formula_value(uz, centre, t));
    if ((b->has_flow_rate ? -1 : vec_dot(velocity, normal)) * signal_at(&signal, t) > 0) return true;
  }
  return false;
}

static void prepare_inlet(Inlet *inlet, const Opening *opening, Error *error) {
  GridSetup *grid = inlet->grid;
  const Boundary *b = inlet->boundary;
  const int face = opening ? 0 : __builtin_ctz(b->faces);
  inlet->normal = surface_normal(scene_surface(grid->scene, inlet->surface));
  double shares[WOMERSLEY_KNOTS];
  grid->values.areas[inlet->surface] = measure_flow(inlet, shares);
  if (!b->has_flow_rate || grid->values.areas[inlet->surface] == 0) return; /* geometry_check reports an area of 0 */
  if (b->profile != PROFILE_FLAT)
    inlet->section = opening                 ? section_of_opening(opening, grid->c->dimensions)
                     : grid->c->finest_level ? section_across_levels(inlet, face, error)
                                             : section_of_face(&grid->voxels, grid->numerics.variant.directions,
                                                               inlet->surface, face, grid->world);
  spread_flow(inlet, error);
  g_free(inlet->section.nodes);
}

static void damp_forced_outflows(const Inlet *inlet, const Opening *opening) {
  GridSetup *grid = inlet->grid;
  const Boundary *b = inlet->boundary;
  const Units *units = &grid->numerics.units;
  if (opening && imposes_outflow(inlet, units_to_point(units, opening->centre), opening->normal)) {
    dynamics_mark_outflow(&grid->voxels, opening);
    grid->features |= FEATURE_DISPATCH;
  }
  for (int face = 0; face < 6; face++) {
    if (!(b->faces >> face & 1)) continue;
    Vec centre = boundary_centre(grid->c, b), normal = vec(0, 0, 0);
    centre.at[face / 2] = units->origin.at[face / 2] + face % 2 * grid->c->domain.size.at[face / 2];
    normal.at[face / 2] = face % 2 ? 1 : -1;
    if (!imposes_outflow(inlet, centre, normal)) continue;
    dynamics_mark_outflow_face(&grid->voxels, b, face, units);
    grid->features |= FEATURE_DISPATCH;
  }
}

bool inflows_create(Setup *setup, Error *error) {
  for (int surface = 1; surface <= (int)setup->c->boundaries->len; surface++) {
    const Boundary *b = scene_surface(setup->scene, surface)->boundary;
    if (b->has_flow_rate || b->has_windkessel)
      prepare_inlet(&(Inlet){setup->grids, surface, b}, scene_surface(setup->scene, surface)->opening, error);
    FOR_EACH_GRID(grid, setup) {
      if (b->type != BOUNDARY_VELOCITY) break;
      if (!b->has_flow_rate && !setup->c->found.began_in_format_1) inlet_match_area(grid, surface);
      if (numerics_cell_reynolds(&grid->numerics) >= CALM_CELL_REYNOLDS)
        damp_forced_outflows(&(Inlet){grid, surface, b}, scene_surface(grid->scene, surface)->opening);
    }
  }
  return world_agree(setup->world, error);
}
