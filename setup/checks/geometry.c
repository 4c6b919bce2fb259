#include "setup/checks/geometry.h"

#include "base/text.h"
#include "geometry/outline.h"
#include "setup/checks/sliding.h"

#define MOST_BLOCKAGE 0.05

double obstacle_cells_across(const Setup *setup, const Obstacle *obstacle, int axis) {
  const Numerics *n = &setup->numerics;
  const double low = obstacle->drawn.low.at[axis], high = obstacle->drawn.high.at[axis];
  const double cells = obstacle->wrapping.at[axis] > 0 ? MIN(high - low, n->cells[axis])
                                                       : MAX(0, MIN(high, n->cells[axis] - 0.5) - MAX(low, -0.5));
  return axis < n->units.dimensions ? ldexp(cells, setup->body_levels[obstacle - setup->scene->obstacles]) : cells;
}

static bool spans_domain(const Setup *setup, const Obstacle *obstacle) {
  for (int a = 0; a < setup->c->dimensions; a++)
    if (obstacle->bounds.low.at[a] > 0 || obstacle->bounds.high.at[a] < setup->numerics.cells[a] - 1) return false;
  return true;
}

static bool meets_domain(const Setup *setup, const Obstacle *obstacle) {
  const Bounds domain = {vec(-0.5, -0.5, -0.5), vec_sub(vec_of_ints(setup->numerics.cells), vec(0.5, 0.5, 0.5))};
  return bounds_overlap(&domain, &obstacle->bounds);
}

/* A body of a size that suits the domain, but far from it, is most likely in a map's coordinates. */
static bool lies_elsewhere(const Setup *setup, const Obstacle *obstacle) {
  const double diagonal = vec_length(vec_of_ints(setup->numerics.cells));
  return setup->c->dimensions == 3 && vec_length(vec_sub(obstacle->drawn.high, obstacle->drawn.low)) < 10 * diagonal &&
         vec_length(obstacle->drawn.low) > (setup->c->atmosphere ? 10 : 1000) * diagonal;
}

static const char *cure_for_body(const Setup *setup, const Obstacle *obstacle) {
  const Body *body = obstacle->body;
  if (body->image) return "check `voxel_size`, and which value is pore";
  if (lies_elsewhere(setup, obstacle))
    return "if those are a map's coordinates, set domain.origin to the site's lowest corner";
  if (!body->stl) return "check its place and size, in m";
  if (node_given(body->is.node, "scale")) return "check its `scale` and `translate`";
  return "an STL has no units, so for millimetres give scale = 0.001, and place it with `translate`";
}

static bool check_body(const Setup *setup, const Obstacle *obstacle, const uint64_t *links, Error *error) {
  const Units *units = &setup->numerics.units;
  const Body *body = obstacle->body;
  const Vec low = units_to_point(units, obstacle->drawn.low), high = units_to_point(units, obstacle->drawn.high);
  const char *cure = cure_for_body(setup, obstacle);
  uint64_t count = 0;
  for (int i = 0; i < obstacle->surfaces; i++) count += links[obstacle->first_surface + i];
  const ptrdiff_t index = obstacle - setup->scene->obstacles;
  uint64_t solid = 0;
  FOR_EACH_GRID(grid, setup) solid += grid->voxels.body_cells[index];
  const bool fills = setup->grids->voxels.fluid_cells == 0 && (solid > 0 || obstacle->holds_fluid);
  /* An assembly has bolts and handles that the fluid does not touch. */
  if (setup->scene->caps && !fills && !count) return true;
  if (fills || (!count && !solid && !obstacle->holds_fluid && !(body->conducts && meets_domain(setup, obstacle))))
    return node_fail(body->is.node, NULL, error, "it reaches from %s to %s m, and %s; %s",
                     point_text(low, units->dimensions).text, point_text(high, units->dimensions).text,
                     fills ? "leaves no fluid" : "meets no cell or link of the domain", cure);
  double longest = 0;
  for (int a = 0; a < units->dimensions; a++) longest = MAX(longest, (high.at[a] - low.at[a]) / units->spacing);
  if (ldexp(longest, setup->body_levels[index]) < 4 && (count || !body->conducts))
    add_line(setup->warnings, "bodies.%s is only %.2g cells across; use a smaller domain.spacing, or check its size",
             body->is.name, ldexp(longest, setup->body_levels[index]));
  if (body->image && case_measures_permeability(setup->c) && setup->scene->count == 1 && !spans_domain(setup, obstacle))
    add_line(setup->warnings,
             "the domain reaches beyond the scan of bodies.%s, and all there counts as pore; fit domain.size and "
             "domain.origin to the scan",
             body->is.name);
  if (body->stl && longest > 10 * vec_length(vec_of_ints(setup->numerics.cells)))
    add_line(setup->warnings, "bodies.%s is %.3g m across, far larger than the domain; %s", body->is.name,
             longest * units->spacing, cure);
  else if (body->stl && longest * units->spacing < 0.005 * setup->c->reference.length)
    add_line(
        setup->warnings,
        "bodies.%s is %.3g m across, far smaller than reference.length; if it was in metres already, remove `scale`",
        body->is.name, longest * units->spacing);
  return true;
}

/* Slip faces stand for open air, which a narrow domain does not resemble. Walls get no warning, since they may be those
 * of a real tunnel. */
static void check_blockage(Setup *setup) {
  const Case *c = setup->c;
  const bool open_air = case_has_boundary(c, BOUNDARY_SLIP), has_inlet = case_has_boundary(c, BOUNDARY_VELOCITY);
  setup->blockage = blockage_ratio(setup->scene, c, setup->numerics.cells);
  if (open_air && has_inlet && setup->blockage > MOST_BLOCKAGE)
    add_line(setup->warnings,
             "the bodies block %.1f%% of the cross-section, which raises their drag above that in open air; widen the "
             "domain until it is below 5%%",
             100 * setup->blockage);
}

/* Returns the number of links of each surface, on all grids and ranks. The caller frees the array. It also notes the
 * finest level that touches each body. */
static uint64_t *count_links(Setup *setup) {
  const guint surfaces = setup->scene->surfaces->len;
  uint64_t *links = g_new0(uint64_t, surfaces);
  g_autofree uint64_t *here = g_new(uint64_t, surfaces);
  FOR_EACH_GRID(grid, setup) {
    for (guint surface = 0; surface < surfaces; surface++)
      here[surface] = grid->surface_start[surface + 1] - grid->surface_start[surface];
    world_sum(setup->world, here, surfaces);
    for (guint i = 0; i < surfaces; i++) {
      const Surface *surface = scene_surface(setup->scene, (int)i);
      links[i] += here[i];
      if (here[i] && surface->body) setup->body_levels[surface->obstacle] = grid->numerics.level;
    }
  }
  return links;
}

bool geometry_check(Setup *setup, Error *error) {
  const Scene *scene = setup->scene;
  const Case *c = setup->c;
  g_autofree uint64_t *links = count_links(setup);
  for (int i = 0; i < scene->count; i++)
    if (!check_body(setup, &scene->obstacles[i], links, error)) return false;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!links[1 + i] && !b->is.node->is_comment && !(c->needs.solids_conduct && b->type == BOUNDARY_WALL && b->faces))
      return node_fail(
          b->is.node, NULL, error,
          "no fluid cell touches this boundary; check `on`, `where` or `near`, and that no body or patch covers it");
  }
  if (scene->count && !c->atmosphere && !scene->caps) check_blockage(setup);
  sliding_check(setup);
  return true;
}
