#include "numerics/dynamics.h"

#include "operators/registry.h"

static Dynamics dynamics_with(double tau, int collision) {
  return (Dynamics){number(tau), number(1 / tau), MIN(collision, COLLISION_added)};
}

int dynamics_choose(Dynamics table[DYNAMICS_COUNT], const Case *c, const Numerics *n) {
  table[DYNAMICS_SOLID] = table[DYNAMICS_BULK] = dynamics_with(n->tau, n->collision);
  /* In a sponge the viscosity rises as the square of the depth, until the cell Reynolds number is 1/2. */
  const double deepest = MAX(n->tau, MIN(1, 0.5 + 6 * n->flow_speed));
  const int in_sponge = collision_stores_moments(n->collision) ? n->collision : COLLISION_regularized;
  for (int layer = 0; layer < SPONGE_LAYERS; layer++) {
    const double depth = (layer + 0.5) / SPONGE_LAYERS;
    table[DYNAMICS_SPONGE + layer] = dynamics_with(n->tau + (deepest - n->tau) * depth * depth, in_sponge);
  }
  int features =
      (n->turbulence ? FEATURE_EDDIES : 0) |
      (hypot(hypot(n->acceleration[0], n->acceleration[1]), n->acceleration[2]) + vec_length(c->mean_velocity) > 0
           ? FEATURE_FORCE
           : 0);
  if (c->needs.phase) features |= FEATURE_FORCE;
  if (case_has_rheology(c)) features |= FEATURE_RHEOLOGY;
  for (guint i = 0; i < c->boundaries->len; i++) features |= case_boundary(c, i)->sponge > 0 ? FEATURE_DISPATCH : 0;
  return features;
}

/* Applies `change` to the mask of each fluid cell whose local coordinate along an axis is `at`. */
static void for_layer(Voxels *voxels, int axis, int at, bool with_halo, uint8_t (*change)(uint8_t mask, int value),
                      int value) {
  const Block *block = &voxels->block;
  int low[3], high[3];
  for (int a = 0; a < 3; a++) {
    low[a] = a == axis ? at : -with_halo * block->halo[a];
    high[a] = a == axis ? at + 1 : block->size[a] + with_halo * block->halo[a];
  }
  for (int z = low[2]; z < high[2]; z++)
    for (int y = low[1]; y < high[1]; y++)
      for (int x = low[0]; x < high[0]; x++) {
        uint8_t *mask = &voxels->mask[block_index(block, x, y, z)];
        if (mask_is_fluid(*mask)) *mask = change(*mask, value);
      }
}

/* Raises a mask's dynamics, so that the more viscous layer wins where sponges overlap. */
static uint8_t deepen(uint8_t mask, int dynamics) {
  return (uint8_t)((mask & ~MASK_DYNAMICS) | MAX(mask & MASK_DYNAMICS, dynamics));
}
static uint8_t add_flag(uint8_t mask, int flag) { return (uint8_t)(mask | flag); }

void dynamics_mark_sponges(Voxels *voxels, const Case *c, double spacing) {
  const Block *block = &voxels->block;
  for (guint i = 0; i < c->boundaries->len; i++)
    for (int face = 0; face < 6; face++) {
      const double thickness = case_boundary(c, i)->sponge / spacing;
      if (thickness == 0 || !(case_boundary(c, i)->faces >> face & 1)) continue;
      const int axis = face / 2;
      for (int at = -block->halo[axis]; at < block->size[axis] + block->halo[axis]; at++) {
        const double centre = block->first[axis] + at + 0.5,
                     distance = face % 2 ? block->domain[axis] - centre : centre;
        if (distance > 0 && distance < thickness)
          for_layer(voxels, axis, at, true, deepen,
                    DYNAMICS_SPONGE + MIN(SPONGE_LAYERS - 1, (int)((1 - distance / thickness) * SPONGE_LAYERS)));
      }
    }
}

/* An outflow that is imposed on a staircase of cells feeds an oscillation in its corners, unless the fluid there is
 * viscous. */
void dynamics_mark_outflow(Voxels *voxels, const Opening *opening) {
  const Block *block = &voxels->block;
  const double depth = 1.5;
  double reach = 0;
  for (guint i = 0; i < opening->rim->len; i++)
    reach = MAX(reach, vec_length(vec_sub(g_array_index(opening->rim, Vec, i), opening->centre)) + depth);
  int low[3], high[3];
  for (int a = 0; a < 3; a++) {
    low[a] = (int)MAX(-block->halo[a], opening->centre.at[a] - reach - block->first[a] - 1);
    high[a] = (int)MIN(block->size[a] + block->halo[a], opening->centre.at[a] + reach - block->first[a] + 2);
  }
  for (int z = low[2]; z < high[2]; z++)
    for (int y = low[1]; y < high[1]; y++)
      for (int x = low[0]; x < high[0]; x++) {
        const Vec offset = vec_sub(vec_add(vec_of_ints(block->first), vec(x, y, z)), opening->centre);
        uint8_t *mask = &voxels->mask[block_index(block, x, y, z)];
        if (mask_is_fluid(*mask) && fabs(vec_dot(offset, opening->normal)) < depth && vec_length(offset) < reach)
          *mask = deepen(*mask, DYNAMICS_SPONGE + SPONGE_LAYERS / 2);
      }
}

void dynamics_mark_outflow_face(Voxels *voxels, const Boundary *b, int face, const Units *units) {
  const Block *block = &voxels->block;
  const int axis = face / 2, u = (axis + 1) % 3, v = (axis + 2) % 3;
  g_autoptr(Formula) where = formula_create(&b->where);
  int at[3];
  at[axis] = face % 2 * (block->domain[axis] - 1) - block->first[axis];
  if (at[axis] < -block->halo[axis] || at[axis] >= block->size[axis] + block->halo[axis]) return;
  for (at[v] = -block->halo[v]; at[v] < block->size[v] + block->halo[v]; at[v]++)
    for (at[u] = -block->halo[u]; at[u] < block->size[u] + block->halo[u]; at[u]++) {
      Vec middle;
      middle.at[axis] = face % 2 * block->domain[axis] - 0.5;
      middle.at[u] = block_global_coordinate(block, u, at[u]);
      middle.at[v] = block_global_coordinate(block, v, at[v]);
      uint8_t *mask = &voxels->mask[block_index(block, at[0], at[1], at[2])];
      if (mask_is_fluid(*mask) &&
          (!node_given(b->is.node, "where") || fabs(formula_value(where, units_to_point(units, middle), 0)) > 0))
        *mask = deepen(*mask, DYNAMICS_SPONGE + SPONGE_LAYERS / 2);
    }
}

/* Returns the mask of the cell that a link ends in, if that cell is solid or can be made so, and otherwise NULL. Beyond
 * the domain only the halo along y and z can, since rows may have none. */
static uint8_t *solid_beyond(Voxels *voxels, int directions, const Link *link) {
  const Block *block = &voxels->block;
  int at[3];
  bool is_outside[3];
  block_coordinates(block, link->cell, at);
  for (int a = 0; a < 3; a++) {
    at[a] += stencil_velocity(directions, link->direction, a);
    is_outside[a] = block_global_coordinate(block, a, at[a]) < 0;
  }
  uint8_t *mask = &voxels->mask[block_index(block, at[0], at[1], at[2])];
  return !is_outside[0] && (is_outside[1] || is_outside[2] || !mask_is_fluid(*mask)) ? mask : NULL;
}

/* A listed cell is slow, since it collides all its neighbours again. So the sweep takes a cell whose links are all
 * modelled and end in solid cells, and the wall function adds what those links return. */
static void leave_to_sweep(Voxels *voxels, Variant variant, const ListedCell *listed) {
  bool can = true;
  FOR_EACH_LINK(l, listed)
    can = can && voxels->links[l].modelled && solid_beyond(voxels, variant.directions, &voxels->links[l]);
  if (!can) {
    voxels->mask[listed->cell] |= MASK_SKIP;
    return;
  }
  FOR_EACH_LINK(l, listed) {
    voxels->links[l].swept = true;
    *solid_beyond(voxels, variant.directions, &voxels->links[l]) &= ~MASK_DYNAMICS;
  }
}

void dynamics_mark_listed(Voxels *voxels, Variant variant) {
  const Block *block = &voxels->block;
  for (int face = 0; face < 6; face++)
    if (block_borders_rank(block, face / 2, face % 2 ? 1 : -1))
      for_layer(voxels, face / 2, face % 2 ? block->size[face / 2] - 1 : 0, false, add_flag, MASK_SKIP);
  if (variant.storage == STORAGE_MOMENTS) {
    for (uint32_t i = 0; i < voxels->cell_count; i++) leave_to_sweep(voxels, variant, &voxels->cells[i]);
    return;
  }
#pragma omp parallel for
  for (size_t cell = 0; cell < block->length; cell++)
    if ((voxels->mask[cell] & MASK_DYNAMICS) > DYNAMICS_BULK) voxels->mask[cell] |= MASK_SKIP;
}

bool is_border_cell(const Block *block, uint32_t cell) {
  int at[3];
  block_coordinates(block, cell, at);
  for (int a = 0; a < 3; a++)
    if ((at[a] == 0 && block_borders_rank(block, a, -1)) ||
        (at[a] == block->size[a] - 1 && block_borders_rank(block, a, 1)))
      return true;
  return false;
}

/* A population that the sweep bounces changes its column from step to step, so no exchange can fetch it. Slip and
 * pressure links fetch from their own cell, or from the next one on their face. The links of such cells are therefore
 * not left to the sweep. */
void dynamics_mark_swept(Voxels *voxels, const Case *c) {
  const Block *block = &voxels->block;
  unsigned faces = case_measures_permeability(c) ? 3U << 2 * c->sample.axis : 0;
  for (guint i = 0; i < c->boundaries->len; i++)
    if (case_boundary(c, i)->type == BOUNDARY_SLIP || case_boundary(c, i)->type == BOUNDARY_PRESSURE)
      faces |= case_boundary(c, i)->faces;
#pragma omp parallel for
  for (uint32_t i = 0; i < voxels->cell_count; i++) {
    Link *first = voxels->links + voxels->cells[i].first_link, *end = first + count_bits(voxels->cells[i].cut);
    int at[3];
    block_coordinates(block, first->cell, at);
    bool is_fetched = false;
    for (int face = 0; face < 6; face++)
      is_fetched |=
          faces >> face & 1 && block_global_coordinate(block, face / 2, at[face / 2] + (face % 2 ? 1 : -1)) < 0;
    for (const Link *link = first; link < end; link++) is_fetched |= link->rule != RULE_WALL;
    for (Link *link = first; link < end; link++) link->swept = !is_fetched && link_is_plain(link);
  }
}
