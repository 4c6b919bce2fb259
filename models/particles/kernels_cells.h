/* Couples each particle to the cells around it. A cell belongs to the particle whose surface is nearest. */
#pragma once
#include "kernels/apply_force.h"
#include "kernels/link_rules.h"
#include "models/particles/immersion.h"
#include "models/particles/kernels_motion.h"

/* A particle's motion in the precision of the flow. */
typedef struct {
  ParticleLocation location;
  scalar velocity[3], spin[3];
} Rigid;

/* A fluid cell of this block, within a particle's reach. */
typedef struct {
  uint32_t particle, cell;
  float arm[3], distance; /* `arm` is from the particle's centre, and `distance` from its surface */
  bool is_nearest;        /* no other particle's surface is nearer */
} Covered;

typedef void (*CoveredOperator)(const ParticleArguments *a, const Rigid *rigid, const Covered *covered,
                                uint64_t sums[COUPLED_SUMS]);

OPERATOR bool is_nearer(const ParticleArguments *a, const Covered *covered, const int cell[3], uint32_t other) {
  float arm[3];
  const float distance = surface_distance(&a->view.block, &a->locations[other], cell, arm);
  return distance < covered->distance || (distance == covered->distance && other < covered->particle);
}

/* Smaller particles are not listed, so they are looked up around the cell, unless it lies too deep for any of them. */
OPERATOR bool has_nearer_small_particle(const ParticleArguments *a, const Covered *covered, const int cell[3],
                                        float radius) {
  for (int size = 0; size < size_of(a, radius); size++) {
    if (covered->distance < -a->sizes[size].largest) continue;
    const float reach = a->sizes[size].largest + covered->distance + 1; /* a centre is rounded to its cell */
    uint32_t places = bins_within(a, size, cell, reach);
    for (int place = 0; places; place++, places >>= 1) {
      const int bin = places & 1 ? bin_around(a, size, cell, place) : -1;
      for (uint32_t i = bin < 0 ? 0 : a->bin_start[bin]; bin >= 0 && i < a->bin_start[bin + 1]; i++)
        if (is_nearer(a, covered, cell, a->order[i])) return true;
    }
  }
  return false;
}

/* Returns whether a box of cells may meet the block. */
OPERATOR bool meets_block(const Block *block, const int corner[3], int side) {
  bool meets = true;
  FOR_EACH_AXIS(axis) {
    const int from = corner[axis] - block->first[axis], period = block->periodic[axis] ? block->domain[axis] : 0;
    meets &= (from < block->size[axis] && from + side > 0) ||
             (period && (from + side > period || from + period < block->size[axis]));
  }
  return meets;
}

/* Calls `visit` for one thread's share of the cells of a chunk. */
OPERATOR void visit_covered(const ParticleArguments *a, size_t item, const Particle *particles, CoveredOperator visit,
                            uint64_t sums[COUPLED_SUMS]) {
  const Block *block = &a->view.block;
  const Chunk chunk = a->chunks[item / TEAM];
  Rigid rigid;
  rigid.location = a->locations[chunk.particle];
  const uint32_t side = (uint32_t)particle_box_side(rigid.location.radius), cells = side * side * (D == 2 ? 1 : side);
  const uint32_t end = rigid.location.radius == 0          ? 0
                       : cells < chunk.first + chunk.count ? cells
                                                           : chunk.first + chunk.count;
  const uint32_t first_neighbour = neighbours_start(a, chunk.particle),
                 end_neighbour = neighbours_start(a, chunk.particle + 1);
  int corner[3] = {0, 0, 0};
  FOR_EACH_AXIS(axis)
    corner[axis] =
        rigid.location.cell[axis] + (int)ceilf(rigid.location.offset[axis] - rigid.location.radius - PARTICLE_REACH);
  if (!meets_block(block, corner, (int)side)) return;
  const bool meets_smaller = a->from_smaller[(size_t)chunk.particle * FROM_SMALLER_SUMS + FROM_SMALLER_COUNT];
  UNROLLED(axis, 3) {
    rigid.velocity[axis] = R(particles[chunk.particle].velocity[axis]);
    rigid.spin[axis] = R(particles[chunk.particle].spin[axis] / a->scale);
  }
  for (uint32_t place = chunk.first + (uint32_t)(item % TEAM); place < end; place += TEAM) {
    const uint32_t row = place / side, plane = row / side;
    int cell[3] = {corner[0] + (int)(place - row * side), corner[1] + (int)(row - plane * side),
                   corner[2] + (int)plane},
        at[3];
    if (!block_locate(block, cell, at)) continue;
    UNROLLED(axis, 3) cell[axis] = block->first[axis] + at[axis];
    Covered covered = {chunk.particle, block_index(block, at[0], at[1], at[2])};
    covered.distance = surface_distance(block, &rigid.location, cell, covered.arm);
    if (covered.distance >= PARTICLE_REACH || !mask_is_fluid(a->view.mask[covered.cell])) continue;
    covered.is_nearest = !meets_smaller || !has_nearer_small_particle(a, &covered, cell, rigid.location.radius);
    for (uint32_t i = first_neighbour; i < end_neighbour && covered.is_nearest; i++)
      covered.is_nearest = !is_nearer(a, &covered, cell, a->neighbours[i]);
    visit(a, &rigid, &covered, sums);
  }
}

/* Defines the kernel `name`, which calls `visit` for each of `particles` and each cell around it. The first `sum_count`
 * of the sums that `visit` makes are added to that particle's. */
#define COUPLE_PARTICLES(name, visit, particles, sum_count)                                                            \
  OPERATOR void name##_thread(const ParticleArguments *a, size_t item) {                                               \
    uint64_t sums[COUPLED_SUMS] = {0};                                                                                 \
    visit_covered(a, item, a->particles, visit, sums);                                                                 \
    UNROLLED(k, sum_count) team_add(a->sums + (size_t)a->chunks[item / TEAM].particle * COUPLED_SUMS + k, sums[k]);    \
  }                                                                                                                    \
  PARALLEL_FOR_WIDE(name##_threads, ParticleArguments, name##_thread)                                                  \
  static void name(Stream stream, size_t chunks, const ParticleArguments *a) {                                         \
    name##_threads(stream, chunks *TEAM, a);                                                                           \
  }

/* Finds the slip: the fluid's velocity less that of the particle's rigid motion. */
OPERATOR void slip_at(const LatticeView *view, const Rigid *rigid, const Covered *covered, const Flow *flow,
                      scalar slip[3]) {
  const Relaxation r = relaxation_of(view, &view->bulk, view->features & FEATURE_FORCE);
  slip[2] = 0;
  FOR_EACH_AXIS(axis) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    const scalar turning = rigid->spin[u] * R(covered->arm[v]) - rigid->spin[v] * R(covered->arm[u]);
    slip[axis] = fluid_velocity(flow, &r, axis) - (rigid->velocity[axis] + turning);
  }
}

/* To find the nearest wall, each side is taken as a disc of this radius in cells. That is exact for planes, and rounds
 * off edges. */
#define SIDE_RADIUS 0.87F
OPERATOR void look_for_walls(const ParticleArguments *a, const Rigid *rigid, const Covered *covered) {
  const Links *links = &a->view.links;
  const uint32_t linked = linked_index(links, covered->cell);
  for (const Side *side = links->sides + links->first_side[linked]; side < links->sides + links->first_side[linked + 1];
       side++) {
    const Link link = links->links[side->link];
    if (side->kind == SIDE_PRESSURE || (side->kind == SIDE_IMPOSED && wall_speed(&a->view, link) > 0)) continue;
    float away[3], height = 0, lateral = 0;
    UNROLLED(axis, 3) {
      away[axis] = -covered->arm[axis] - (float)(link_distance(link) * R(velocity(link.direction, axis)));
      height += away[axis] * side->normal[axis];
    }
    if (height <= 0) continue;
    UNROLLED(axis, 3) {
      away[axis] -= height * side->normal[axis];
      lateral += away[axis] * away[axis];
    }
    const float overhang = lateral > SIDE_RADIUS * SIDE_RADIUS ? 1 - SIDE_RADIUS / sqrtf(lateral) : 0;
    const float distance = sqrtf(height * height + overhang * overhang * lateral);
    if (distance - rigid->location.radius >= (float)LUBRICATION_GAP) continue;
    int sector = 0;
    float most = 0;
    UNROLLED(axis, 3) {
      away[axis] = (height * side->normal[axis] + overhang * away[axis]) / distance;
      if (fabsf(away[axis]) > most) sector = 2 * axis + (away[axis] < 0);
      most = fmaxf(most, fabsf(away[axis]));
    }
    atomic_max(a->walls + (size_t)covered->particle * WALL_SECTORS + sector,
               pack_wall(distance - rigid->location.radius, away));
  }
}

OPERATOR scalar coupling_weight_of(const ParticleArguments *a, const Covered *covered) {
  return R(coupling_weight_at(covered->distance + a->retraction, (float)a->viscosity, a->weight_offset));
}

OPERATOR uint64_t to_coupled_sum(scalar value) { return (uint64_t)SCALAR_FUNCTION(llrint)(value * R(COUPLED_UNIT)); }

OPERATOR void gather_cell(const ParticleArguments *a, const Rigid *rigid, const Covered *covered,
                          uint64_t sums[COUPLED_SUMS]) {
  if (mask_is_copy(a->view.mask[covered->cell])) return;
  if (a->view.mask[covered->cell] & MASK_LINKED) look_for_walls(a, rigid, covered);
  if (!covered->is_nearest || coupling_weight_of(a, covered) == 0) return;
  const Flow flow = flow_of(load_moments(&a->view, covered->cell));
  const scalar mass = coupling_weight_of(a, covered), per_radius = reciprocal(R(rigid->location.radius));
  scalar slip[3], arm[3];
  slip_at(&a->view, rigid, covered, &flow, slip);
  UNROLLED(axis, 3) arm[axis] = R(covered->arm[axis]) * per_radius;
  sums[COUPLED_MASS] += to_coupled_sum(mass);
  sums[COUPLED_INERTIA] += to_coupled_sum(mass * dot(arm, arm));
  UNROLLED(axis, 3) {
    const int u = (axis + 1) % 3, v = (axis + 2) % 3;
    sums[COUPLED_CENTRE + axis] += to_coupled_sum(mass * arm[axis]);
    sums[COUPLED_SLIP + axis] += to_coupled_sum(mass * slip[axis]);
    sums[COUPLED_TORQUE + axis] += to_coupled_sum(mass * (arm[u] * slip[v] - arm[v] * slip[u]));
  }
}
COUPLE_PARTICLES(gather_particles, gather_cell, moved, COUPLED_SUMS)

OPERATOR void remove_slip(const ParticleArguments *a, const Rigid *rigid, const Covered *covered, scalar share) {
  if (!covered->is_nearest || share == 0) return;
  const Flow flow = flow_of(load_moments(&a->view, covered->cell));
  scalar change[3];
  slip_at(&a->view, rigid, covered, &flow, change);
  FOR_EACH_AXIS(axis) change[axis] *= -share;
  push_cell(&a->view, covered->cell, &flow, change);
}

// NOLINTBEGIN(readability-non-const-parameter): they are CoveredOperators
OPERATOR void couple_cell(const ParticleArguments *a, const Rigid *rigid, const Covered *covered,
                          uint64_t sums[COUPLED_SUMS] __attribute__((unused))) {
  remove_slip(a, rigid, covered, coupling_weight_of(a, covered));
}
COUPLE_PARTICLES(push_particles, couple_cell, particles, 0)

/* Sets the fluid's initial motion in proportion to the covered volume, so that a particle starts with its own
 * momentum. */
OPERATOR void fill_cell(const ParticleArguments *a, const Rigid *rigid, const Covered *covered,
                        uint64_t sums[COUPLED_SUMS] __attribute__((unused))) {
  remove_slip(a, rigid, covered, R(fminf(fmaxf(0.5F - covered->distance, 0), 1)));
}
COUPLE_PARTICLES(fill_particles, fill_cell, particles, 0)
// NOLINTEND(readability-non-const-parameter)
