#include "solver/inlet_area.h"

#include "solver/inflow.h"

#define MOST_AT_RIM 0.3 /* by which the velocity is changed there, before the other cells help */
enum { TIMES = 24, RIM_POINTS = 16 };

typedef struct {
  Setup *setup;
  int owner, face;
  const Boundary *boundary;
  Vec normal; /* outwards */
  Formula *velocity[3];
  GPtrArray *patches; /* its own formula; or else those of the patches that take from it */
  double time;
} Inlet;

static Vec velocity_at(const Inlet *inlet, Vec lattice) {
  const Units *units = &inlet->setup->numerics.units;
  Vec velocity;
  for (int a = 0; a < 3; a++)
    velocity.at[a] = formula_value(inlet->velocity[a], units_to_point(units, lattice), inlet->time);
  return isfinite(vec_length(velocity)) ? vec_scale(velocity, 1 / units_velocity(units)) : vec(0, 0, 0);
}

static bool covers(const Inlet *inlet, Vec lattice) {
  const Vec point = units_to_point(&inlet->setup->numerics.units, lattice);
  bool in_patch = false;
  for (guint i = 0; i < inlet->patches->len; i++)
    in_patch |= fabs(formula_value(inlet->patches->pdata[i], point, 0)) > 0;
  return in_patch == node_given(inlet->boundary->is.node, "where");
}

/* A cell on the face, and the centres of the fluid cells from which its points may be seen. */
typedef struct {
  Vec middle; /* on the face */
  Vec fluid[9];
  int fluid_count;
  bool is_near_body;
} FaceCell;

static bool is_open(const Inlet *inlet, const FaceCell *cell, Vec point) {
  if (!cell->is_near_body) return true;
  const Vec inside = vec_along(point, inlet->normal, -0.01);
  for (int i = 0; i < cell->fluid_count; i++) {
    Hits hits = no_hits();
    scene_trace(inlet->setup->scene, cell->fluid[i], vec_sub(inside, cell->fluid[i]), 0, 1, &hits);
    if (hits.first > hits.last) return true;
  }
  return false;
}

/* No surface lies between the voxels of an image, so there a cell is open or closed as a whole. */
static FaceCell face_cell(const Inlet *inlet, const int at[3]) {
  const Voxels *voxels = &inlet->setup->voxels;
  const Scene *scene = inlet->setup->scene;
  const Block *block = &voxels->block;
  const Vec first = vec_of_ints(block->first);
  const int u = (inlet->face / 2 + 1) % 3, v = (inlet->face / 2 + 2) % 3;
  FaceCell cell = {vec_along(vec_add(first, vec_of_ints(at)), inlet->normal, 0.5)};
  const Bounds around = bounds_grown((Bounds){cell.middle, cell.middle}, 2);
  bool has_image = false;
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++) {
    if (!o->holds_fluid && !bounds_overlap(&o->bounds, &around)) continue;
    cell.is_near_body = true;
    has_image |= o->image != NULL;
  }
  const uint8_t own = voxels->mask[block_index(block, at[0], at[1], at[2])];
  const int reach = mask_is_wall(own) && !has_image;
  for (int i = -reach * block->halo[u]; i <= reach * block->halo[u]; i++)
    for (int j = -reach * block->halo[v]; j <= reach * block->halo[v]; j++) {
      int next[3] = {at[0], at[1], at[2]};
      next[u] += i;
      next[v] += j;
      if (block_global_coordinate(block, u, next[u]) >= 0 && block_global_coordinate(block, v, next[v]) >= 0 &&
          mask_is_own_fluid(voxels->mask[block_index(block, next[0], next[1], next[2])]))
        cell.fluid[cell.fluid_count++] = vec_add(first, vec_of_ints(next));
    }
  return cell;
}

/* Two Gauss points along each side, unless the rim crosses the cell. */
static double cell_outflow(const Inlet *inlet, const FaceCell *cell) {
  const int axis = inlet->face / 2;
  const bool is_flat = inlet->setup->c->dimensions == 2;
  const int u = is_flat ? 1 - axis : (axis + 1) % 3, v = is_flat ? 2 : (axis + 2) % 3;
  int inside = 0;
  for (int i = 0; i < 9; i++) {
    Vec point = cell->middle;
    const int along_u = i % 3 - 1, along_v = is_flat ? 0 : i / 3 - 1;
    point.at[u] += 0.499 * along_u;
    point.at[v] += 0.499 * along_v;
    inside += covers(inlet, point) && is_open(inlet, cell, point);
  }
  if (!inside) return 0;
  const int count = inside == 9 ? 2 : is_flat ? RIM_POINTS * RIM_POINTS : RIM_POINTS, rows = is_flat ? 1 : count;
  const double pitch = inside == 9 ? 1 / sqrt(3) : 1.0 / count;
  double sum = 0;
  for (int i = 0; i < count; i++)
    for (int j = 0; j < rows; j++) {
      /* The rows are staggered, so that a straight rim is found to a fraction of their pitch. */
      Vec point = cell->middle;
      const bool staggers = inside < 9 && !is_flat;
      point.at[u] += pitch * (i - 0.5 * (count - 1) + staggers * ((j + 0.5) / rows - 0.5));
      point.at[v] += pitch * (j - 0.5 * (rows - 1) + staggers * ((i + 0.5) / count - 0.5));
      if (inside == 9 || (covers(inlet, point) && is_open(inlet, cell, point)))
        sum += vec_dot(velocity_at(inlet, point), inlet->normal);
    }
  return sum / (count * rows);
}

static double sum_over_ranks(const Inlet *inlet, int64_t sum) {
  world_sum(inlet->setup->world, (uint64_t *)&sum, 1);
  return (double)sum / INFLOW_UNIT;
}

static double true_outflow(const Inlet *inlet) {
  const Opening *opening = scene_owner(inlet->setup->scene, inlet->owner)->opening;
  if (opening) return opening->area * vec_dot(velocity_at(inlet, opening->centre), inlet->normal);
  const Block *block = &inlet->setup->voxels.block;
  const int axis = inlet->face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
  int at[3];
  int64_t sum = 0;
  at[axis] = inlet->face % 2 * (block->domain[axis] - 1) - block->first[axis];
  for (at[v] = 0; at[v] < block->size[v] && at[axis] >= 0 && at[axis] < block->size[axis]; at[v]++)
    for (at[u] = 0; at[u] < block->size[u]; at[u]++) {
      const FaceCell cell = face_cell(inlet, at);
      if (cell.fluid_count) sum += llround(INFLOW_UNIT * cell_outflow(inlet, &cell));
    }
  return sum_over_ranks(inlet, sum);
}

/* A cell of the rim lacks some of the links that cross the face. */
static bool is_on_rim(const Inlet *inlet, const ListedCell *listed) {
  const Voxels *voxels = &inlet->setup->voxels;
  int own = 0;
  FOR_EACH_LINK(l, listed) own += voxels->owners[l] == inlet->owner;
  const int directions = inlet->setup->numerics.variant.directions;
  return inlet->boundary->faces ? own < (directions == 19 ? 5 : directions / 3) : own < count_bits(listed->cut);
}

typedef struct {
  double rim, all, speeds;
} LinkFlows;

static LinkFlows link_outflow(const Inlet *inlet) {
  const Voxels *voxels = &inlet->setup->voxels;
  const int directions = inlet->setup->numerics.variant.directions;
  int64_t rim = 0, all = 0, speeds = 0;
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++)
    FOR_EACH_LINK(l, listed) {
      const Link *link = &voxels->links[l];
      if (voxels->owners[l] != inlet->owner || mask_is_copy(voxels->mask[link->cell])) continue;
      const Vec velocity = vec_scale(velocity_at(inlet, voxels_link_point(voxels, directions, link)),
                                     INFLOW_UNIT * 6 * stencil_weight(directions, link->direction));
      const int64_t flow = llround(vec_dot(velocity, link_velocity(directions, link)));
      all += flow;
      rim += is_on_rim(inlet, listed) ? flow : 0;
      speeds += llround(vec_length(velocity));
    }
  return (LinkFlows){sum_over_ranks(inlet, rim), sum_over_ranks(inlet, all), sum_over_ranks(inlet, speeds)};
}

/* At the time of the greatest flow. A velocity that is mostly along the face, or both in and out, is left as it is. */
static void match(Inlet *inlet, bool changes) {
  LinkFlows links = {0};
  double best_time = 0;
  for (int i = 0; i < (changes ? TIMES : 1); i++) {
    inlet->time = inflow_time_to_look(inlet->setup->c, i, TIMES);
    const LinkFlows now = link_outflow(inlet);
    if (fabs(now.all) > fabs(links.all)) links = now, best_time = inlet->time;
  }
  if (fabs(links.all) <= 0.2 * links.speeds) return;
  inlet->time = best_time;
  const double missing = true_outflow(inlet) - links.all;
  if (fabs(missing) < 1e-6 * fabs(links.all) || missing / links.all < -0.9) return;
  /* A profile that vanishes at the rim lacks nothing there. */
  const double at_rim = links.rim / links.all > 0 ? CLAMP(missing / links.rim, -MOST_AT_RIM, MOST_AT_RIM) : 0,
               everywhere = (missing - at_rim * links.rim) / links.all;
  Voxels *voxels = &inlet->setup->voxels;
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++)
    FOR_EACH_LINK(l, listed) {
      const double surplus = voxels->owners[l] == inlet->owner ? everywhere + at_rim * is_on_rim(inlet, listed) : 0;
      if (fabs(surplus) > 1e-12) boundary_values_scale(&inlet->setup->values, &voxels->links[l], 1 + surplus);
    }
}

void inlet_match_area(Setup *setup, int owner) {
  const Boundary *b = scene_owner(setup->scene, owner)->boundary;
  const unsigned uses = b->velocity[0].uses | b->velocity[1].uses | b->velocity[2].uses;
  if (b->faces ? b->faces & (b->faces - 1) : uses & USES_SPACE) return;
  g_autoptr(Formula) ux = formula_create(&b->velocity[0]), uy = formula_create(&b->velocity[1]),
                     uz = formula_create(&b->velocity[2]);
  g_autoptr(GPtrArray) patches = g_ptr_array_new_with_free_func((GDestroyNotify)formula_free);
  for (guint i = 0; i < setup->c->boundaries->len; i++) {
    const Boundary *other = case_boundary(setup->c, i);
    if (other->faces & b->faces && node_given(other->is.node, "where") &&
        (other == b || !node_given(b->is.node, "where")))
      g_ptr_array_add(patches, formula_create(&other->where));
  }
  Inlet inlet = {
      setup,        owner,  b->faces ? __builtin_ctz(b->faces) : 0, b, owner_normal(scene_owner(setup->scene, owner)),
      {ux, uy, uz}, patches};
  match(&inlet, uses & USES_T);
}
