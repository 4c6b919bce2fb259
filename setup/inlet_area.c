#include "setup/inlet_area.h"

#include "setup/force_correction.h"

#define MOST_AT_RIM 0.3 /* the greatest relative change of velocity at the rim; all cells share the rest */
enum { TIMES = 24, RIM_POINTS = 16 };

typedef struct {
  GridSetup *grid;
  int surface, face;
  const Boundary *boundary;
  Vec normal;           /* outwards */
  Formula *velocity[3]; /* NULL for a unit speed outwards, whose flow is the area */
  GPtrArray *patches;   /* Formula: the inlet's own `where`, or else those of the patches that are cut out of it */
  double time;
} Inlet;

static Vec velocity_at(const Inlet *inlet, Vec lattice) {
  const Units *units = &inlet->grid->numerics.units;
  if (!inlet->velocity[0]) return inlet->normal;
  Vec velocity;
  for (int a = 0; a < 3; a++)
    velocity.at[a] = formula_value(inlet->velocity[a], units_to_point(units, lattice), inlet->time);
  return isfinite(vec_length(velocity)) ? vec_scale(velocity, 1 / units_velocity(units)) : vec(0, 0, 0);
}

/* Returns whether a point of the face belongs to this inlet, according to the `where` formulas. */
static bool covers(const Inlet *inlet, Vec lattice) {
  const Vec point = units_to_point(&inlet->grid->numerics.units, lattice);
  bool in_patch = false;
  for (guint i = 0; i < inlet->patches->len; i++)
    in_patch |= fabs(formula_value(inlet->patches->pdata[i], point, 0)) > 0;
  return in_patch == node_given(inlet->boundary->is.node, "where");
}

/* A fluid cell on the face. The open part of a solid neighbour belongs to the nearest fluid cell. */
typedef struct {
  Vec centre;
  int u, v;            /* the axes along the face; in 2D the second is z */
  bool is_solid[3][3]; /* the cell and its neighbours, along u and v */
  bool is_fluid[3][3];
  bool is_near_body, has_solid_neighbour;
} FaceCell;

/* Returns whether (u, v) lies in a solid neighbour, and no other fluid cell is nearer to it. The coordinates count from
 * the cell's centre. */
static bool is_nearest(const FaceCell *cell, double u, double v) {
  for (int k = 1; k < 4; k++) {
    const int i = (k & 1) * (u > 0 ? 1 : -1), j = (k >> 1) * (v > 0 ? 1 : -1);
    if (cell->is_fluid[1 + i][1 + j] && hypot(u - i, v - j) < hypot(u, v)) return false;
  }
  return cell->is_solid[1 + (int)round(u)][1 + (int)round(v)];
}

static Vec point_of(const Inlet *inlet, const FaceCell *cell, double u, double v) {
  Vec point = vec_along(cell->centre, inlet->normal, 0.5);
  point.at[cell->u] += u;
  point.at[cell->v] += v;
  return point;
}

/* Returns whether the point (u, v) of the face is an open part of the inlet that belongs to this cell. */
static bool lets_in(const Inlet *inlet, const FaceCell *cell, double u, double v) {
  const Vec point = point_of(inlet, cell, u, v);
  if ((fmax(fabs(u), fabs(v)) > 0.5 && !is_nearest(cell, u, v)) || !covers(inlet, point)) return false;
  Hits hits = no_hits();
  if (cell->is_near_body)
    scene_trace(inlet->grid->scene, cell->centre, vec_sub(vec_along(point, inlet->normal, -0.01), cell->centre), 0, 1,
                &hits);
  return hits.first > hits.last;
}

/* Describes a cell on the face. An image has no surface finer than its voxels, so near one a cell is open or closed as
 * a whole. */
static FaceCell face_cell(const Inlet *inlet, const int at[3]) {
  const Voxels *voxels = &inlet->grid->voxels;
  const Scene *scene = inlet->grid->scene;
  const Block *block = &voxels->block;
  const int axis = inlet->face / 2;
  FaceCell cell = {vec_add(vec_of_ints(block->first), vec_of_ints(at)), axis == 0, axis == 2 ? 1 : 2};
  const Bounds around = bounds_grown((Bounds){cell.centre, cell.centre}, 2);
  bool has_image = false;
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++) {
    if (!o->holds_fluid && !bounds_overlap(&o->bounds, &around)) continue;
    cell.is_near_body = true;
    has_image |= o->image != NULL;
  }
  const int rows = inlet->grid->c->dimensions - 2;
  for (int i = -1; i <= 1 && cell.is_near_body && !has_image; i++)
    for (int j = -rows; j <= rows; j++) {
      int next[3] = {at[0], at[1], at[2]};
      next[cell.u] += i;
      next[cell.v] += j;
      if (block_global_coordinate(block, cell.u, next[cell.u]) < 0 ||
          block_global_coordinate(block, cell.v, next[cell.v]) < 0)
        continue;
      cell.is_solid[1 + i][1 + j] = mask_is_wall(voxels->mask[block_index(block, next[0], next[1], next[2])]);
      cell.is_fluid[1 + i][1 + j] = !cell.is_solid[1 + i][1 + j];
      cell.has_solid_neighbour |= cell.is_solid[1 + i][1 + j];
    }
  return cell;
}

/* Integrates the outward velocity over a cell's part of the inlet. It uses two Gauss points along each side, unless the
 * rim crosses the cell. Then it uses many points in staggered rows, which locate a straight rim to a fraction of their
 * pitch. */
static double cell_outflow(const Inlet *inlet, const FaceCell *cell) {
  const bool is_flat = inlet->grid->c->dimensions == 2;
  int inside = 0;
  for (int i = -1; i <= 1; i++)
    for (int j = -1; j <= 1; j++) inside += lets_in(inlet, cell, 0.499 * i, 0.499 * j * !is_flat);
  if (!inside && !cell->has_solid_neighbour) return 0;
  const bool is_whole = inside == 9 && !cell->has_solid_neighbour, staggers = !is_whole && !is_flat;
  const int rim_points = is_flat ? RIM_POINTS * RIM_POINTS : RIM_POINTS, per_cell = is_whole ? 2 : rim_points;
  const int count = per_cell << cell->has_solid_neighbour, rows = is_flat ? 1 : count;
  const double pitch = is_whole ? 1 / sqrt(3) : 1.0 / per_cell;
  double sum = 0;
  for (int i = 0; i < count; i++)
    for (int j = 0; j < rows; j++) {
      const double u = pitch * (i - 0.5 * (count - 1) + staggers * ((j % per_cell + 0.5) / per_cell - 0.5)),
                   v = pitch * (j - 0.5 * (rows - 1) + staggers * ((i % per_cell + 0.4) / per_cell - 0.5));
      if (is_whole || lets_in(inlet, cell, u, v))
        sum += vec_dot(velocity_at(inlet, point_of(inlet, cell, u, v)), inlet->normal);
    }
  return sum / pow(per_cell, is_flat ? 1 : 2);
}

/* Returns the factor by which a cell's area grows, because the last cell of an axis reaches to a wall that does not fit
 * the cells. */
static double stretch_of(const Inlet *inlet, const FaceCell *cell) {
  double stretch = 1;
  for (int a = 0; a < 3; a++)
    if (a != inlet->face / 2 && cell->centre.at[a] == inlet->grid->numerics.cells[a] - 1)
      stretch *= 1 + case_wall_offset(inlet->grid->c, a);
  return stretch;
}

static double sum_over_ranks(const Inlet *inlet, int64_t sum) {
  world_sum(inlet->grid->world, (uint64_t *)&sum, 1);
  return (double)sum / INFLOW_UNIT;
}

/* Returns the flow that the velocity gives over the inlet's true area, in lattice units. Collective. */
static double true_outflow(const Inlet *inlet) {
  const Opening *opening = scene_surface(inlet->grid->scene, inlet->surface)->opening;
  if (opening) return opening->area * vec_dot(velocity_at(inlet, opening->centre), inlet->normal);
  const Block *block = &inlet->grid->voxels.block;
  const int axis = inlet->face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
  int at[3];
  int64_t sum = 0;
  at[axis] = inlet->face % 2 * (block->domain[axis] - 1) - block->first[axis];
  for (at[v] = 0; at[v] < block->size[v] && at[axis] >= 0 && at[axis] < block->size[axis]; at[v]++)
    for (at[u] = 0; at[u] < block->size[u]; at[u]++) {
      if (!mask_is_own_fluid(inlet->grid->voxels.mask[block_index(block, at[0], at[1], at[2])])) continue;
      const FaceCell cell = face_cell(inlet, at);
      sum += llround(INFLOW_UNIT * cell_outflow(inlet, &cell) * stretch_of(inlet, &cell));
    }
  return sum_over_ranks(inlet, sum);
}

/* Returns whether a cell is on the inlet's rim, where it lacks some of the links that cross the inlet. */
static bool is_on_rim(const Inlet *inlet, const ListedCell *listed) {
  const Voxels *voxels = &inlet->grid->voxels;
  int own = 0;
  FOR_EACH_LINK(l, listed) own += voxels->surfaces[l] == inlet->surface;
  const int directions = inlet->grid->numerics.variant.directions;
  return inlet->boundary->faces ? own < (directions == 19 ? 5 : directions / 3) : own < count_bits(listed->cut);
}

/* The outflow through the links of the rim and through all links, and the same sum over their speeds. */
typedef struct {
  double rim, all, speeds;
} LinkFlows;

static LinkFlows outflow_on_grid(const Inlet *inlet) {
  const Voxels *voxels = &inlet->grid->voxels;
  const int directions = inlet->grid->numerics.variant.directions;
  int64_t rim = 0, all = 0, speeds = 0;
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++)
    FOR_EACH_LINK(l, listed) {
      const Link *link = &voxels->links[l];
      if (voxels->surfaces[l] != inlet->surface || mask_is_copy(voxels->mask[link->cell])) continue;
      const Vec velocity = vec_scale(velocity_at(inlet, voxels_link_point(voxels, directions, link)),
                                     INFLOW_UNIT * 6 * stencil_weight(directions, link->direction));
      const int64_t flow = llround(vec_dot(velocity, link_velocity(directions, link)));
      all += flow;
      rim += is_on_rim(inlet, listed) ? flow : 0;
      speeds += llround(vec_length(velocity));
    }
  return (LinkFlows){sum_over_ranks(inlet, rim), sum_over_ranks(inlet, all), sum_over_ranks(inlet, speeds)};
}

/* A face's true flow is measured on each grid apart, but an opening's is that of all grids. */
static LinkFlows link_outflow(const Inlet *inlet) {
  if (inlet->boundary->faces) return outflow_on_grid(inlet);
  LinkFlows sum = {0};
  Inlet part = *inlet;
  FOR_EACH_GRID(grid, inlet->grid->whole) {
    part.grid = grid;
    const LinkFlows flows = outflow_on_grid(&part);
    const double area = link_area_share(grid) / link_area_share(inlet->grid);
    sum = (LinkFlows){sum.rim + area * flows.rim, sum.all + area * flows.all, sum.speeds + area * flows.speeds};
  }
  return sum;
}

/* Scales the links' velocities to give the true flow, as measured at the time of the greatest flow. A velocity that is
 * mostly along the face, or that points both in and out, is left as it is. */
static void match(Inlet *inlet, bool changes) {
  LinkFlows links = {0};
  double best_time = 0;
  for (int i = 0; i < (changes ? TIMES : 1); i++) {
    inlet->time = inflow_sampling_time(inlet->grid->c, i, TIMES);
    const LinkFlows now = link_outflow(inlet);
    if (fabs(now.all) > fabs(links.all)) {
      links = now;
      best_time = inlet->time;
    }
  }
  if (fabs(links.all) <= 0.2 * links.speeds) return;
  inlet->time = best_time;
  const double missing = true_outflow(inlet) - links.all;
  if (fabs(missing) < 1e-6 * fabs(links.all) || missing / links.all < -0.9) return;
  /* A profile that vanishes at the rim needs no correction there. */
  const double at_rim = links.rim / links.all > 0 ? CLAMP(missing / links.rim, -MOST_AT_RIM, MOST_AT_RIM) : 0,
               everywhere = (missing - at_rim * links.rim) / links.all;
  Voxels *voxels = &inlet->grid->voxels;
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++)
    FOR_EACH_LINK(l, listed) {
      const double area_correction =
          voxels->surfaces[l] == inlet->surface ? everywhere + at_rim * is_on_rim(inlet, listed) : 0;
      if (fabs(area_correction) > 1e-12)
        boundary_values_scale(&inlet->grid->values, &voxels->links[l], 1 + area_correction);
    }
}

/* The caller frees Inlet.patches. */
static Inlet inlet_of(GridSetup *grid, int surface) {
  const Boundary *b = scene_surface(grid->scene, surface)->boundary;
  GPtrArray *patches = g_ptr_array_new_with_free_func((GDestroyNotify)formula_free);
  for (guint i = 0; i < grid->c->boundaries->len; i++) {
    const Boundary *other = case_boundary(grid->c, i);
    if (other->faces & b->faces && node_given(other->is.node, "where") &&
        (other == b || !node_given(b->is.node, "where")))
      g_ptr_array_add(patches, formula_create(&other->where));
  }
  return (Inlet){grid,
                 surface,
                 b->faces ? __builtin_ctz(b->faces) : 0,
                 b,
                 surface_normal(scene_surface(grid->scene, surface)),
                 .patches = patches};
}

/* In m². It is 0 for a boundary on several faces. */
static double true_area(Setup *setup, int surface) {
  const unsigned faces = (unsigned)scene_surface(setup->scene, surface)->boundary->faces;
  double area = 0;
  FOR_EACH_GRID(grid, setup) {
    if (count_bits(faces) > 1 || (!faces && grid_index(grid))) break;
    const Inlet inlet = inlet_of(grid, surface);
    area += true_outflow(&inlet) * units_volume(&grid->numerics.units) / grid->numerics.units.spacing;
    g_ptr_array_unref(inlet.patches);
  }
  return area;
}

bool inlet_find_passage(const Case *c, int ends[2]) {
  int count = 0;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (boundary_is_open(case_boundary(c, i))) ends[count++ % 2] = 1 + (int)i;
  return count == 2;
}

void inlet_measure_passage(Setup *setup) {
  const Case *c = setup->c;
  int ends[2] = {0, 0};
  if (!inlet_find_passage(c, ends) || setup->grids->values.pulsates || case_measures_permeability(c) || c->atmosphere)
    return;
  for (int k = 0; k < 2; k++) setup->passage_areas[k] = true_area(setup, ends[k]);
}

void inlet_match_area(GridSetup *grid, int surface) {
  const Boundary *b = scene_surface(grid->scene, surface)->boundary;
  const unsigned uses = b->velocity[0].uses | b->velocity[1].uses | b->velocity[2].uses;
  if (b->faces ? b->faces & (b->faces - 1) : uses & USES_SPACE) return;
  g_autoptr(Formula) ux = formula_create(&b->velocity[0]), uy = formula_create(&b->velocity[1]),
                     uz = formula_create(&b->velocity[2]);
  Inlet inlet = inlet_of(grid, surface);
  memcpy(inlet.velocity, (Formula *[]){ux, uy, uz}, sizeof inlet.velocity);
  match(&inlet, uses & USES_T);
  g_ptr_array_unref(inlet.patches);
}
