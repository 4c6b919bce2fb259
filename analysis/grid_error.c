#include "analysis/grid_error.h"

#include "base/lines.h"
#include "base/text.h"

#define RESOLVED_GAP 7.99 /* cells */
#define VOXEL_FACTOR 0.45
#define LEAST_SHARE 0.01
#define WARNED_SHARE 0.05

/* Returns an upper bound on the relative error of a slit that is `width` cells wide, wherever it lies among the
 * cells. */
static double gap_error(double width) { return fmin(1, 3 / (width * width)); }

/* A line of cells from wall to wall, seen from one end. */
typedef struct {
  uint32_t place; /* the index in the block of the cell at that end */
  double width;   /* in cells, along the wall's normal */
  double shear;   /* the squared strain rate summed over this half of the line, divided by that cell's squared speed */
  int surfaces[2];
  Vec point; /* the middle of the gap, in m */
} Gap;

static bool is_plain_wall(const GridSetup *grid, int surface) {
  const Boundary *boundary = scene_surface(grid->scene, surface)->boundary;
  return !boundary || boundary->type == BOUNDARY_WALL;
}

/* Returns the surface id of the wall that covers a whole face of the domain. That is 0 if no boundary names the face,
 * and -1 if the face is not a wall. */
static int wall_on(const GridSetup *grid, int face) {
  if (grid->c->domain.periodic >> face / 2 & 1) return -1;
  for (guint i = 0; i < grid->c->boundaries->len; i++)
    if (case_boundary(grid->c, i)->faces >> face & 1 && !node_given(case_boundary(grid->c, i)->is.node, "where"))
      return is_plain_wall(grid, 1 + (int)i) ? 1 + (int)i : -1;
  return 0;
}

/* Casts a ray backwards from a link that lies along an axis, and returns whether it finds a narrow gap. The velocity
 * profile across the gap is taken to be a parabola. */
static bool find_gap(const GridSetup *grid, uint32_t l, Gap *gap) {
  const Voxels *voxels = &grid->voxels;
  const Link *link = &voxels->links[l];
  const int directions = grid->numerics.variant.directions, axes = stencil_axes(directions, link->direction),
            surface = voxels->surfaces[l];
  const Obstacle *obstacle = scene_obstacle_of(grid->scene, surface);
  if (axes & (axes - 1) || link->modelled || !is_plain_wall(grid, surface) || (obstacle && obstacle->image) ||
      mask_is_copy(voxels->mask[link->cell]))
    return false;
  const int axis = __builtin_ctz((unsigned)axes);
  const Vec step = link_velocity(directions, link), point = voxels_link_point(voxels, directions, link);
  const double own = (double)link->distance / WHOLE_LINK, reach = 1.75 * RESOLVED_GAP,
               to_face = step.at[axis] > 0 ? point.at[axis] + 0.5 : grid->numerics.cells[axis] - 0.5 - point.at[axis];
  Hits hits = no_hits();
  scene_trace(grid->scene, point, vec_scale(step, -1), own, fmin(reach, to_face - 1e-3), &hits);
  const int other = hits.first <= hits.last ? hits.first_surface
                    : to_face < reach       ? wall_on(grid, 2 * axis + (step.at[axis] > 0 ? 0 : 1))
                                            : -1;
  if (other < 0 || !is_plain_wall(grid, other)) return false;
  const Vec normal = obstacle ? scene_normal(grid->scene, surface, point, step) : step;
  const double length = fmin(hits.first, to_face),
               facing = vec_length(normal) > 0 ? fabs(vec_unit(normal).at[axis]) : 1, width = length * facing;
  const double height = fmin(fmax(own * facing, 0.05), width / 2);
  int at[3];
  block_coordinates(&voxels->block, link->cell, at);
  *gap = (Gap){(uint32_t)(at[0] + voxels->block.size[0] * (at[1] + (size_t)voxels->block.size[1] * (size_t)at[2])),
               width,
               0.5 * length * facing * facing * pow(width / (height * (width - height)), 2) / 3,
               {surface, other},
               units_to_point(&grid->numerics.units, vec_along(point, step, -0.5 * length))};
  return facing > 0.5 && width < RESOLVED_GAP;
}

/* Returns the speed at each gap's end cell, divided by the spacing, in 1/s. The caller frees the array. */
static double *speeds_in(Lattice *lattice, const GArray *gaps) {
  const size_t bytes = numerics_scalar_bytes(&lattice->grid->numerics);
  g_autofree uint32_t *places = g_new(uint32_t, gaps->len);
  for (guint i = 0; i < gaps->len; i++) places[i] = g_array_index(gaps, Gap, i).place;
  ObserveArguments a = {.view = lattice_view(lattice),
                        .cells = cell_set_of_block(&lattice->grid->voxels.block),
                        .channels = channels_of(SCALAR_SPEED, 1),
                        .out = device_allocate(lattice->device, MEMORY_DEVICE, gaps->len * bytes)};
  a.cells.list = device_upload(lattice->device, places, gaps->len * sizeof *places);
  g_autofree void *scalars = g_malloc0_n(gaps->len, bytes);
  if (error_ok(&lattice->device->error)) {
    lattice->kernels->evaluate(lattice->device->main, gaps->len, &a);
    device_download(lattice->device, scalars, a.out, gaps->len * bytes);
  }
  double *rates = g_new(double, gaps->len);
  for (guint i = 0; i < gaps->len; i++)
    rates[i] = scalar_at(scalars, bytes, i) / lattice->grid->numerics.units.time_step;
  return rates;
}

typedef struct {
  double share;
  Gap gap;
} Worst;

static bool lies_after(Vec point, Vec other) {
  for (int a = 0; a < 3; a++)
    if (point.at[a] != other.at[a]) return point.at[a] > other.at[a];
  return false;
}

/* Ties are broken by position, so that the choice does not depend on the ranks. */
static void update_worst(Worst *worst, const Worst *other) {
  if (other->share > worst->share || (other->share == worst->share && lies_after(other->gap.point, worst->gap.point)))
    *worst = *other;
}

static double last_value(const Results *r, const char *name) {
  return results_row(r, r->row_count - 1)[COLUMN_RESULTS + results_find(r, name)];
}

static void warn_of_gap(const Setup *setup, const Gap *gap, double share) {
  const char *names[2];
  for (int k = 0; k < 2; k++)
    names[k] = gap->surfaces[k] ? scene_surface(setup->scene, gap->surfaces[k])->name : "the domain's wall";
  add_line(setup->warnings,
           "the flow passes a gap of %.2g cells between %s and %s, at %s, so its results are uncertain by %.0f%%, "
           "as their errors show; give that gap 8 cells or more",
           gap->width, names[0], names[1], point_text(gap->point, setup->c->dimensions).text, 100 * share);
}

/* Returns the sum of the gaps' errors, each weighted by its share of the dissipation. */
static double error_of_gaps(const Results *r) {
  const Setup *setup = r->solver->setup;
  const double unit = 0x1p40, whole = last_value(r, "flow.dissipation") * setup_cell_counts(setup).fluid_volume;
  uint64_t sums[2] = {0, 0}; /* of the shares, and of those times the errors */
  Worst worst = {0};
  FOR_EACH_LATTICE(lattice, r->solver) {
    g_autoptr(GArray) gaps = g_array_new(false, false, sizeof(Gap));
    Gap gap;
    for (uint32_t l = 0; l < lattice->grid->voxels.link_count; l++)
      if (find_gap(lattice->grid, l, &gap)) g_array_append_val(gaps, gap);
    g_autofree double *rates = gaps->len ? speeds_in(lattice, gaps) : NULL;
    for (guint i = 0; i < gaps->len; i++) {
      gap = g_array_index(gaps, Gap, i);
      const double share = fmin(1, setup->c->fluid.kinematic_viscosity * rates[i] * rates[i] * gap.shear *
                                       numerics_cell_share(&lattice->grid->numerics) / whole);
      sums[0] += (uint64_t)(unit * share);
      sums[1] += (uint64_t)(unit * share * gap_error(gap.width));
      update_worst(&worst, &(Worst){share * gap_error(gap.width), gap});
    }
  }
  world_sum(setup->world, sums, 2);
  size_t bytes;
  g_autofree Worst *all = world_all_gather(setup->world, &worst, sizeof worst, &bytes);
  for (size_t rank = 0; rank < bytes / sizeof worst; rank++) update_worst(&worst, &all[rank]);
  const double share = (double)sums[1] / fmax(unit, (double)sums[0]);
  if (share > WARNED_SHARE) warn_of_gap(setup, &worst.gap, share);
  return share;
}

/* The staircase of voxels makes an error of first order in the spacing over the pore size. That size is sqrt(nu <u²> /
 * eps), which is a third of a slit's width. VOXEL_FACTOR is an upper bound, found by running random rocks with finer
 * cells. */
static double error_of_voxels(const Results *r) {
  const Setup *setup = r->solver->setup;
  const double size = sqrt(2 * setup->c->fluid.kinematic_viscosity * last_value(r, "flow.kinetic_energy") /
                           last_value(r, "flow.dissipation"));
  return fmin(1, VOXEL_FACTOR * setup_finest(setup)->units.spacing / size);
}

double grid_error_estimate(const Results *r) {
  if (!r->row_count || !(last_value(r, "flow.dissipation") > 0) ||
      last_value(r, "flow.max_speed") < 1e-5 * r->solver->setup->c->reference.velocity)
    return 0;
  const double share = fmin(1, error_of_gaps(r) + (case_has_image(r->solver->setup->c) ? error_of_voxels(r) : 0));
  return share < LEAST_SHARE ? 0 : share;
}

/* If the flow is imposed, the pressures and forces are uncertain. If a pressure or a force drives it, the flow is. */
double grid_error_of(const Results *r, size_t index, double value, double share) {
  const Setup *setup = r->solver->setup;
  const Case *c = setup->c;
  const Result *result = results_at(r, index);
  const bool is_pressure_driven = !case_has_boundary(c, BOUNDARY_VELOCITY) &&
                                  !numerics_holds_velocity(&r->solver->setup->numerics) &&
                                  (case_has_boundary(c, BOUNDARY_PRESSURE) || vec_length(c->acceleration) > 0);
  const char *affected =
      is_pressure_driven ? "\\.(u[xyz]|max_speed|flow_rate|kinetic_energy|dissipation|kv|loss_coefficient)$|^sample\\.k"
                         : "\\.(p|total_p|pressure_drop|kv|loss_coefficient|[fm][xyz]|cd|cl|acceleration|max_speed|"
                           "dissipation)$|^(?!flow\\.).*\\.u[xyz]$";
  if (share == 0 || !g_regex_match_simple(affected, result->name, G_REGEX_RAW, 0)) return 0;
  const bool has_level = g_str_equal(result->unit, "Pa") && !g_str_has_suffix(result->name, "_drop");
  /* The share is that of the flow if a pressure drives it, and else that of the pressure. */
  double power = 1;
  if (is_pressure_driven && text_matches("\\.(kinetic_energy|loss_coefficient)$", result->name)) power = 2;
  if (!is_pressure_driven && g_str_has_suffix(result->name, ".kv")) power = 0.5;
  return power * share * fabs(value - (has_level ? setup->numerics.units.pressure_level : 0));
}
