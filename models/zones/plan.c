#include "models/zones/plan.h"

#include "base/lines.h"
#include "geometry/distance.h"
#include "geometry/tessellate.h"

enum { RAYS_ACROSS = 8 }; /* a cell, where a flat zone's rim crosses it */
#define WEIGHT_UNIT 0x1p24
#define LEAST_FLATNESS 0.6 /* the share of an STL's area that faces along its normal */

static void complete_axes(Vec axes[3], int dimensions) {
  const bool is_upright = dimensions == 3 && fabs(axes[0].at[2]) > 0.7;
  axes[1] = vec_unit(vec_cross(is_upright ? vec(1, 0, 0) : vec(0, 0, 1), axes[0]));
  axes[2] = vec_cross(axes[0], axes[1]);
}

static double length_along(const GArray *corners, Vec axis, const int cells[3]) {
  double low = INFINITY, high = -INFINITY, least = 0, most = 0;
  for (guint i = 0; i < corners->len; i++) {
    low = fmin(low, vec_dot(g_array_index(corners, Vec, i), axis));
    high = fmax(high, vec_dot(g_array_index(corners, Vec, i), axis));
  }
  for (int a = 0; a < 3; a++) {
    least += axis.at[a] * (axis.at[a] > 0 ? -0.5 : cells[a] - 0.5);
    most += axis.at[a] * (axis.at[a] > 0 ? cells[a] - 0.5 : -0.5);
  }
  return fmin(high, most) - fmax(low, least);
}

/* Returns the direction that most of a surface faces, by the power method. `share` gets how much of its area does. */
static Vec facing_of(const GArray *corners, int dimensions, double *share) {
  Vec rows[3] = {0}, normal = vec(0.6, 0.5, dimensions == 3 ? 0.4 : 0);
  for (guint i = 0; i < corners->len; i += 3) {
    const Vec *corner = &g_array_index(corners, Vec, i);
    Vec area = triangle_area(&(Triangle){{corner[0], corner[1], corner[2]}});
    if (dimensions == 2) area.at[2] = 0;
    for (int a = 0; a < 3; a++) rows[a] = vec_along(rows[a], area, area.at[a] / (vec_length(area) + G_MINDOUBLE));
  }
  for (int round = 0; round < 200; round++) {
    const Vec product = vec(vec_dot(rows[0], normal), vec_dot(rows[1], normal), vec_dot(rows[2], normal));
    *share = vec_length(product) / (rows[0].at[0] + rows[1].at[1] + rows[2].at[2]);
    normal = vec_unit(product);
  }
  return normal;
}

static int steepest_axis(Vec v) {
  const int axis = fabs(v.at[1]) > fabs(v.at[0]);
  return fabs(v.at[2]) > fabs(v.at[axis]) ? 2 : axis;
}

/* A box is thinnest along its normal, and a cylinder's is its axis. */
static bool find_normal(const Body *shape, const GArray *corners, const Units *units, Vec *normal, Error *error) {
  double share = 1;
  if (shape->stl) {
    *normal = facing_of(corners, units->dimensions, &share);
  } else if (shape->shape == SHAPE_BOX) {
    Vec thinness = vec(0, 0, 0);
    for (int a = 0; a < units->dimensions; a++)
      thinness.at[a] = 1 / ((shape->max.at[a] - shape->min.at[a]) * shape->scale.at[a]);
    const int axis = steepest_axis(thinness);
    *normal = body_axis(shape, units, vec(axis == 0, axis == 1, axis == 2));
  } else {
    *normal = body_axis(shape, units, shape->axis);
    share = shape->shape == SHAPE_CYLINDER && shape->length > 0 && units->dimensions == 3;
  }
  if (normal->at[steepest_axis(*normal)] < 0) *normal = vec_scale(*normal, -1);
  return share > LEAST_FLATNESS ||
         node_fail(shape->is.node, "screen", error,
                   "a screen must be flat; give a thin box, a short cylinder, or a plane STL");
}

static bool orient(ZonePlan *plan, const Zone *zone, const Obstacle *obstacle, const Numerics *n, Error *error) {
  const Body *shape = &zone->shape;
  g_autoptr(GArray) corners = g_array_new(false, false, sizeof(Vec));
  tessellate_obstacle(corners, obstacle, &n->units, n->cells);
  for (int a = 0; a < 3; a++) plan->axes[a] = body_axis(shape, &n->units, vec(a == 0, a == 1, a == 2));
  if (zone->kind == ZONE_FAN) plan->axes[0] = zone->direction;
  if (zone->kind == ZONE_SCREEN && !find_normal(shape, corners, &n->units, plan->axes, error)) return false;
  if (zone->kind != ZONE_POROUS) complete_axes(plan->axes, n->units.dimensions);
  for (int a = 0; a < 3; a++) plan->lengths.at[a] = length_along(corners, plan->axes[a], n->cells) * n->units.spacing;
  return true;
}

static double share_below(double height) { return CLAMP(0.5 - height, 0, 1); }

/* A shape's flat faces come in opposite pairs, which may both cut one cell. */
static double share_in_shape(const Obstacle *obstacle, Vec point) {
  ShapeFace faces[MAX_SHAPE_FACES];
  const int count = shape_faces(&obstacle->shape, obstacle_unwrap(obstacle, point), faces);
  double share = count % 2 ? share_below(faces[0].height) : 1;
  for (int k = count % 2; k < count; k += 2)
    share *= fmax(0, share_below(faces[k].height) + share_below(faces[k + 1].height) - 1);
  return share;
}

/* Returns the area of the zone's middle plane that falls to a cell. Each piece is shared by the two cells that it lies
 * between, along the axis that is nearest to the normal. The rays of `across` by `across` pieces find that plane. */
static double area_by_rays(const Obstacle *obstacle, Vec normal, Vec centre, int dimensions, int across,
                           bool *is_whole) {
  const int axis = steepest_axis(normal), first = (axis + 1) % dimensions,
            second = dimensions == 3 ? (axis + 2) % 3 : 2, rays = dimensions == 3 ? across * across : across;
  const double depth = vec_length(vec_sub(obstacle->drawn.high, obstacle->drawn.low)) + 2;
  double sum = 0;
  int met = 0;
  for (int ray = 0; ray < rays; ray++) {
    Vec start = centre;
    const int row = ray / across;
    const double spread = across == 2 ? 0.999 : 1.0 / across;
    start.at[first] += (ray % across - 0.5 * (across - 1)) * spread;
    if (dimensions == 3) start.at[second] += (row - 0.5 * (across - 1)) * spread;
    Hits hits = no_hits();
    const double reach = obstacle->wrapping.at[axis] > 0 ? obstacle->wrapping.at[axis] / 2 : fmin(depth, 1e6);
    obstacle_trace(obstacle, &(Ray){start, normal, -reach, reach}, &hits);
    if (hits.first > hits.last) continue;
    const double height = (hits.first + hits.last) / 2 + vec_dot(vec_sub(start, centre), normal);
    met++;
    sum += fmax(0, 1 - fabs(height / normal.at[axis]));
  }
  *is_whole = met == 0 || met == rays;
  return sum / rays / fabs(normal.at[axis]);
}

static double weight_of(const GridSetup *grid, const Zone *zone, const Obstacle *obstacle, Vec normal, Vec centre,
                        bool is_inside) {
  const int dimensions = grid->c->dimensions;
  if (zone->kind != ZONE_POROUS) {
    bool is_whole;
    const double area = area_by_rays(obstacle, normal, centre, dimensions, 2, &is_whole);
    return is_whole || area == 0 ? area : area_by_rays(obstacle, normal, centre, dimensions, RAYS_ACROSS, &is_whole);
  }
  if (!obstacle->mesh) return share_in_shape(obstacle, centre);
  const Bounds everywhere = bounds_grown((Bounds){0}, INFINITY);
  return share_below((is_inside ? -1 : 1) * obstacle_distance(obstacle, centre, &everywhere, dimensions, 0.5, NULL));
}

/* Returns the face of the domain by which a cell lets fluid in or out, or -1. */
static int open_face_of(const GridSetup *grid, const int at[3]) {
  const Voxels *voxels = &grid->voxels;
  const uint32_t cell = block_index_of_global(&voxels->block, at);
  for (int face = 0; face < 2 * grid->c->dimensions; face++) {
    if (at[face / 2] != face % 2 * (grid->numerics.cells[face / 2] - 1) || !mask_is_fluid(voxels->mask[cell])) continue;
    const ListedCell *listed = voxels_linked_cell(voxels, cell);
    if (!listed) continue;
    FOR_EACH_LINK(l, listed) {
      const Boundary *b = scene_surface(grid->scene, voxels->surfaces[l])->boundary;
      const Vec along = link_velocity(grid->numerics.variant.directions, &voxels->links[l]);
      if (b && boundary_is_open(b) && vec_length(along) == 1 && along.at[face / 2] == (face % 2 ? 1 : -1)) return face;
    }
  }
  return -1;
}

/* The rule of an opening takes up a part of any force on its own cells. So the next cell gets their weight, and that of
 * a flat zone which lies in the face itself. */
static double weight_beside_openings(const GridSetup *grid, const Zone *zone, const Obstacle *obstacle, Vec normal,
                                     const int at[3], bool is_inside) {
  if (open_face_of(grid, at) >= 0) return 0;
  double weight = weight_of(grid, zone, obstacle, normal, vec_of_ints(at), is_inside);
  for (int face = 0; face < 2 * grid->c->dimensions; face++) {
    int next[3] = {at[0], at[1], at[2]};
    next[face / 2] += face % 2 ? 1 : -1;
    if (next[face / 2] != face % 2 * (grid->numerics.cells[face / 2] - 1) || open_face_of(grid, next) != face) continue;
    weight += weight_of(grid, zone, obstacle, normal, vec_of_ints(next), is_inside);
    next[face / 2] += face % 2 ? 1 : -1;
    if (zone->kind != ZONE_POROUS && steepest_axis(normal) == face / 2)
      weight += weight_of(grid, zone, obstacle, normal, vec_of_ints(next), false);
  }
  return weight;
}

/* Returns the weight of this rank's leaves, in fixed point. */
static uint64_t list_cells(const GridSetup *grid, const Zone *zone, const Obstacle *obstacle, ZonePlan *plan) {
  const Block *whole = &grid->voxels.block;
  const Block block = block_around(whole, bounds_grown(obstacle->bounds, 2), grid->c->dimensions);
  if (!block_cells(&block)) return 0;
  g_autofree uint8_t *mask =
      obstacle->mesh && zone->kind == ZONE_POROUS ? voxels_mask_of_obstacle(obstacle, &block) : NULL;
  const CellSet all = cell_set_of_block(&block);
  uint64_t leaves = 0;
  for (size_t place = 0; place < block_cells(&block); place++) {
    int at[3];
    cell_set_coordinates(&all, (uint32_t)place, at);
    const bool is_inside = mask && !mask_is_fluid(mask[block_index(&block, at[0], at[1], at[2])]);
    for (int a = 0; a < 3; a++) at[a] += block.first[a];
    ZoneCell found = {block_index_of_global(whole, at)};
    if (!mask_is_fluid(grid->voxels.mask[found.cell])) continue;
    found.weight = (float)weight_beside_openings(grid, zone, obstacle, plan->axes[0], at, is_inside);
    if (found.weight < 1e-5) continue;
    g_array_append_val(plan->cells, found);
    leaves += mask_is_copy(grid->voxels.mask[found.cell]) ? 0 : (uint64_t)(WEIGHT_UNIT * found.weight);
  }
  return leaves;
}

static bool plan_grid(GridSetup *grid, double *sizes, Error *error) {
  Case shapes = *grid->c;
  shapes.bodies = case_zones(grid->c);
  const guint count = shapes.bodies->len;
  ZonePlan *plans = ((ZonesPlan *)grid->model_plans[model_row(&zones_model)])->of = g_new0(ZonePlan, count + 1);
  g_autofree uint64_t *weights = g_new0(uint64_t, count);
  g_autoptr(GPtrArray) ignored = lines_create();
  Scene *scene = scene_create(&shapes, &grid->numerics.units, ignored, error);
  for (guint i = 0; i < count && error_ok(error); i++) {
    plans[i].cells = g_array_new(false, false, sizeof(ZoneCell));
    if (orient(&plans[i], case_zone(grid->c, i), &scene->obstacles[i], &grid->numerics, error))
      weights[i] = list_cells(grid, case_zone(grid->c, i), &scene->obstacles[i], &plans[i]);
  }
  scene_free(scene);
  if (!world_agree(grid->world, error)) return false;
  world_sum(grid->world, weights, count);
  for (guint i = 0; i < count; i++)
    sizes[i] += (double)weights[i] / WEIGHT_UNIT * zone_weight_unit(case_zone(grid->c, i), &grid->numerics.units);
  return true;
}

bool zones_plan(Setup *setup, Error *error) {
  const guint count = case_zones(setup->c)->len;
  g_autofree double *sizes = g_new0(double, count);
  FOR_EACH_GRID(grid, setup)
    if (!plan_grid(grid, sizes, error)) return false;
  for (guint i = 0; i < count; i++) {
    const Zone *zone = case_zone(setup->c, i);
    zone_plans(setup->grids)[i].size = sizes[i];
    if (sizes[i] == 0)
      return node_fail(zone->shape.is.node, NULL, error, "no fluid lies in this; check its place and its `scale`");
    fan_curve_check(&zone->curve, zone->shape.is.name, sizes[i], setup->c->fluid.density, setup->warnings);
  }
  return true;
}

void zones_free_plan(GridSetup *grid) {
  for (ZonePlan *plan = zone_plans(grid); plan && plan->cells; plan++) g_array_unref(plan->cells);
  g_free(zone_plans(grid));
}

void zones_describe(const Setup *setup, GPtrArray *lines) {
  static const char *const kinds[] = {"porous", "a screen", "a fan"}, *const units[] = {"m", "m²", "m³"};
  for (guint i = 0; i < case_zones(setup->c)->len; i++) {
    const Zone *zone = case_zone(setup->c, i);
    g_autofree char *ends = zone->curve.count ? fan_curve_ends(&zone->curve, setup->c->dimensions) : NULL;
    add_line(lines, "zone");
    add_line(lines, "%s: %s, over %.4g %s of the fluid%s%s", zone->shape.is.name, kinds[zone->kind],
             zone_plans(setup->grids)[i].size, units[setup->c->dimensions - 1 - (zone->kind != ZONE_POROUS)],
             ends ? ", " : "", ends ?: "");
  }
}
