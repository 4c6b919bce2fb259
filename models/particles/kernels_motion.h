/* The kernels that run once for each particle: it moves, finds its neighbours, and responds to the forces. */
#pragma once
#include "models/particles/contact.h"
#include "models/particles/kernels.h"

OPERATOR int size_of(const ParticleArguments *a, float radius) {
  return size_class_of(a->sizes, a->size_count, radius);
}

/* Returns one of the 3^D bins of a size around a cell, or -1 if there is none there. The middle one holds the cell. A
 * periodic axis has either one bin or at least three, so no bin is visited twice. */
enum { BINS_AROUND = D == 2 ? 9 : 27 };
OPERATOR int bin_around(const ParticleArguments *a, int size, const int32_t cell[3], int place) {
  int bin = 0;
  UNROLLED(k, D) {
    const int axis = D - 1 - k, count = a->sizes[size].bins[axis];
    int along = (int)((int64_t)cell[axis] * count / a->view.block.domain[axis]) +
                place /
                    (axis == 0   ? 1
                     : axis == 1 ? 3
                                 : 9) %
                    3 -
                1;
    if (a->view.block.periodic[axis] && count > 1) along = (along + count) % count;
    if (along < 0 || along >= count) return -1;
    bin = bin * count + along;
  }
  return (int)a->sizes[size].first_bin + bin;
}

/* Returns a bit for each of those places whose bin comes within `reach` of the cell. */
OPERATOR uint32_t bins_within(const ParticleArguments *a, int size, const int32_t cell[3], float reach) {
  uint32_t places = 1;
  UNROLLED(axis, D) {
    const int count = a->sizes[size].bins[axis], domain = a->view.block.domain[axis];
    const int stride = axis == 0 ? 1 : axis == 1 ? 3 : 9;
    const float into = (float)((int64_t)cell[axis] * count % domain), span = reach * (float)count;
    places = (into < span ? places : 0) | places << stride | (into + span >= (float)domain ? places << 2 * stride : 0);
  }
  return places;
}

OPERATOR void set_place(const ParticleArguments *a, size_t item, double steps) {
  const Block *block = &a->view.block;
  Particle p = a->particles[item];
  if (a->scale < 1) {
    FOR_EACH_AXIS(axis) p.position[axis] = (p.position[axis] + 0.5) * a->scale - 0.5;
    p.radius *= a->scale;
  }
  if (particle_is_inside(block, &p))
    FOR_EACH_AXIS(axis) {
      p.position[axis] += steps * p.velocity[axis];
      if (block->periodic[axis])
        p.position[axis] -= block->domain[axis] * floor((p.position[axis] + 0.5) / block->domain[axis]);
    }
  ParticleLocation location = {{0}};
  uint32_t key = a->bin_count;
  if (particle_is_inside(block, &p)) {
    location.radius = (float)p.radius;
    FOR_EACH_AXIS(axis) {
      location.cell[axis] = (int)fmin(floor(p.position[axis] + 0.5), block->domain[axis] - 1.0);
      location.offset[axis] = (float)(p.position[axis] - location.cell[axis]);
    }
    key = (uint32_t)bin_around(a, size_of(a, location.radius), location.cell, BINS_AROUND / 2);
  }
  a->moved[item] = p;
  a->locations[item] = location;
  a->keys[item] = key;
  a->order[item] = (uint32_t)item;
  UNROLLED(k, FROM_SMALLER_SUMS) a->from_smaller[item * FROM_SMALLER_SUMS + k] = 0;
}

OPERATOR void move_particle(const ParticleArguments *a, size_t item) { set_place(a, item, 1); }
PARALLEL_FOR(move_particles, ParticleArguments, move_particle)

OPERATOR void place_particle(const ParticleArguments *a, size_t item) { set_place(a, item, 0); }
PARALLEL_FOR(place_particles, ParticleArguments, place_particle)

OPERATOR void find_bin(const ParticleArguments *a, size_t bin) {
  uint32_t low = 0, high = a->count;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (a->keys[middle] < bin)
      low = middle + 1;
    else
      high = middle;
  }
  a->bin_start[bin] = low;
}
PARALLEL_FOR(find_bins, ParticleArguments, find_bin)

/* Sets `arm` from a particle's centre to a global cell, by the shortest way round periodic faces. Returns the cell's
 * distance from the surface. Every thread gets the same bits for the same particle and cell. */
OPERATOR float surface_distance(const Block *block, const ParticleLocation *location, const int cell[3], float arm[3]) {
  arm[2] = 0;
  FOR_EACH_AXIS(axis) {
    const int count = block->periodic[axis] ? block->domain[axis] : 0, apart = cell[axis] - location->cell[axis];
    arm[axis] = (float)(apart + (2 * apart < -count   ? count
                                 : 2 * apart >= count ? -count
                                                      : 0)) -
                location->offset[axis];
  }
  return sqrtf(arm[0] * arm[0] + arm[1] * arm[1] + arm[2] * arm[2]) - location->radius;
}

/* Sets `apart` from the second particle's centre to the first's, and returns its length. Swapping the particles changes
 * only the sign. */
OPERATOR double separation(const Block *block, const Particle *first, const Particle *second, double apart[3]) {
  UNROLLED(axis, 3) {
    const double count = block->periodic[axis] ? block->domain[axis] : 0;
    apart[axis] = first->position[axis] - second->position[axis];
    apart[axis] += 2 * apart[axis] < -count ? count : 2 * apart[axis] > count ? -count : 0;
  }
  return sqrt(apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2]);
}

/* Counts, and lists if `list` is set, the particles of its own or a larger size that may reach the same cell. Their
 * order depends only on their positions and numbers. */
OPERATOR uint32_t find_neighbours(const ParticleArguments *a, size_t item, uint32_t *list, uint32_t room) {
  const ParticleLocation location = a->locations[item];
  uint32_t count = 0;
  const int own_size = size_of(a, location.radius);
  for (int place = own_size * BINS_AROUND; place < a->size_count * BINS_AROUND && location.radius > 0; place++) {
    const int size = place / BINS_AROUND, bin = bin_around(a, size, location.cell, place % BINS_AROUND);
    if (bin < 0) continue;
    for (uint32_t i = a->bin_start[bin]; i < a->bin_start[bin + 1] && count < room; i++) {
      const uint32_t other = a->order[i];
      double apart[3];
      const double gap = separation(&a->view.block, &a->moved[item], &a->moved[other], apart) -
                         (a->moved[item].radius + a->moved[other].radius);
      if (other == item || gap > 2.001 * PARTICLE_REACH) continue;
      if (list) list[count] = other;
      if (!list && size > own_size)
        atomic_add(&a->from_smaller[(size_t)other * FROM_SMALLER_SUMS + FROM_SMALLER_COUNT], 1);
      count++;
    }
  }
  return count;
}

OPERATOR void count_particle_neighbours(const ParticleArguments *a, size_t item) {
  a->neighbour_counts[item] = find_neighbours(a, item, NULL, UINT32_MAX);
}
PARALLEL_FOR_HEAVY(count_neighbours, ParticleArguments, count_particle_neighbours)

/* Only particles that have been crushed into one another can overfill the list. */
OPERATOR uint32_t neighbours_start(const ParticleArguments *a, size_t item) {
  return a->first_neighbour[item] < a->neighbour_capacity ? a->first_neighbour[item] : a->neighbour_capacity;
}

OPERATOR void list_particle_neighbours(const ParticleArguments *a, size_t item) {
  const uint32_t first = neighbours_start(a, item), count = neighbours_start(a, item + 1) - first;
  if (count) find_neighbours(a, item, a->neighbours + first, count);
  a->crowds[item] = a->neighbour_counts[item] + a->from_smaller[item * FROM_SMALLER_SUMS + FROM_SMALLER_COUNT];
}
PARALLEL_FOR_HEAVY(list_neighbours, ParticleArguments, list_particle_neighbours)

/* Packs a wall near a particle so that the nearest wall has the greatest word. There are 25 bits of closeness, and 13
 * for each component of the normal. */
OPERATOR uint64_t pack_wall(float gap, const float normal[3]) {
  uint64_t packed = (uint64_t)(fminf((float)LUBRICATION_GAP - gap, 15) * 2097152) + 1;
  UNROLLED(axis, 3) packed = packed << 13 | (uint64_t)(4096.5F + 4095 * normal[axis]);
  return packed;
}

OPERATOR double unpack_wall(uint64_t packed, double normal[3]) {
  UNROLLED(axis, 3) normal[axis] = ((double)(packed >> 13 * (2 - axis) & 8191) - 4096) / 4095;
  return LUBRICATION_GAP - (double)(packed >> 39) / 2097152;
}

OPERATOR double particle_volume(const Particle *p) {
  return 3.141592653589793 * p->radius * p->radius * (D == 2 ? 1 : p->radius * (4.0 / 3));
}

OPERATOR double particle_mass(const Particle *p) { return p->density * particle_volume(p); }

OPERATOR double coupled_sum(const ParticleArguments *a, size_t item, int sum) {
  return (double)(int64_t)a->sums[item * COUPLED_SUMS + (size_t)sum] * (1 / COUPLED_UNIT);
}

/* The fluid fills the particle too, so the particle itself has only the excess mass. That mass and the coupled fluid
 * merge as in an inelastic collision (Sharma and Patankar 2005), which conserves momentum and is stable at equal
 * densities. */
typedef struct {
  double mass, velocity[3];
} Merged;

/* The mass has a lower limit, since a light particle that is half out of an opening could be left with none. */
OPERATOR Merged merge_with_fluid(const ParticleArguments *a, size_t item) {
  const Particle *p = &a->moved[item];
  const double excess = (p->density - 1) * particle_volume(p);
  Merged merged = {fmax(excess + coupled_sum(a, item, COUPLED_MASS), 0.5 * particle_mass(p))};
  UNROLLED(axis, 3)
    merged.velocity[axis] =
        p->velocity[axis] + (coupled_sum(a, item, COUPLED_SLIP + axis) + excess * a->gravity[axis]) / merged.mass;
  return merged;
}

OPERATOR double crowd_of(const ParticleArguments *a, size_t item) { return 1 + (double)a->crowds[item]; }

OPERATOR void add_contact_force(const ParticleArguments *a, size_t item, const Merged *own, uint32_t neighbour,
                                double force[3]) {
  const Particle *p = &a->moved[item], *other = &a->moved[neighbour];
  double apart[3];
  const double distance = separation(&a->view.block, p, other, apart);
  const Merged its = merge_with_fluid(a, neighbour);
  Approach approach = {distance - (p->radius + other->radius), 0,
                       p->radius * other->radius / (p->radius + other->radius),
                       own->mass * its.mass / (own->mass + its.mass), fmax(crowd_of(a, item), crowd_of(a, neighbour))};
  if (approach.gap >= LUBRICATION_GAP || distance == 0) return;
  FOR_EACH_AXIS(axis) approach.closing += (its.velocity[axis] - own->velocity[axis]) * apart[axis] / distance;
  const double push = repulsion(&approach, a->viscosity) / distance;
  FOR_EACH_AXIS(axis) force[axis] += push * apart[axis];
}

OPERATOR void press_on_larger_ones(const ParticleArguments *a, size_t item) {
  const float largest = a->sizes[size_of(a, a->locations[item].radius)].largest;
  for (uint32_t i = neighbours_start(a, item); i < neighbours_start(a, item + 1); i++) {
    const uint32_t other = a->neighbours[i];
    if (a->locations[other].radius <= largest) continue;
    const Merged own = merge_with_fluid(a, item);
    double force[3] = {0, 0, 0};
    add_contact_force(a, item, &own, other, force);
    FOR_EACH_AXIS(axis)
      atomic_add(&a->from_smaller[(size_t)other * FROM_SMALLER_SUMS + FROM_SMALLER_FORCE + axis],
                 (uint64_t)llrint(-force[axis] * COUPLED_UNIT));
  }
}
PARALLEL_FOR_BULKY(press_on_larger, ParticleArguments, press_on_larger_ones)

/* A coarser grid's cells merge with the particle once in their own step, and move with it until that has ended. So no
 * momentum is lost. The gaps to its walls were measured where the particle was expected to be by then. */
OPERATOR void add_other_grid(const ParticleArguments *a, size_t item) {
  const OtherGrid *other = &a->other;
  for (int k = 0; k < (other->is_new ? COUPLED_SUMS : COUPLED_SLIP); k++)
    a->sums[item * COUPLED_SUMS + (size_t)k] += other->sums[item * COUPLED_SUMS + (size_t)k] << D * other->coarser;
  const double ratio = 1 << other->coarser;
  Particle expected = other->moved[item];
  FOR_EACH_AXIS(axis) expected.position[axis] = (expected.position[axis] + 0.5) * ratio - 0.5;
  double away[3], normal[3];
  separation(&a->view.block, &a->moved[item], &expected, away);
  for (size_t sector = item * WALL_SECTORS; sector < (item + 1) * WALL_SECTORS; sector++) {
    if (!other->walls[sector]) continue;
    double gap = ratio * unpack_wall(other->walls[sector], normal);
    FOR_EACH_AXIS(axis) gap += away[axis] * normal[axis];
    const float direction[3] = {(float)normal[0], (float)normal[1], (float)normal[2]};
    if ((float)gap < (float)LUBRICATION_GAP) atomic_max(&a->walls[sector], pack_wall((float)gap, direction));
  }
}
PARALLEL_FOR_BULKY(add_other_grids, ParticleArguments, add_other_grid)

/* One wall may appear in several sectors. It counts only in the sector where it is nearest. */
OPERATOR void add_wall_forces(const ParticleArguments *a, size_t item, const Particle *p, const Merged *own,
                              double force[3]) {
  const uint64_t *walls = a->walls + item * WALL_SECTORS;
  for (int sector = 0; sector < 2 * D; sector++) {
    if (!walls[sector]) continue;
    double normal[3], other[3];
    Approach approach = {unpack_wall(walls[sector], normal), 0, p->radius, own->mass, crowd_of(a, item)};
    bool is_nearest = true;
    for (int k = 0; k < 2 * D; k++) {
      unpack_wall(walls[k], other);
      is_nearest &=
          walls[k] <= walls[sector] || normal[0] * other[0] + normal[1] * other[1] + normal[2] * other[2] < 0.7;
    }
    FOR_EACH_AXIS(axis) approach.closing -= own->velocity[axis] * normal[axis];
    const double push = is_nearest ? repulsion(&approach, a->viscosity) : 0;
    FOR_EACH_AXIS(axis) force[axis] += push * normal[axis];
  }
}

OPERATOR void respond_particle(const ParticleArguments *a, size_t item) {
  Particle p = a->moved[item];
  if (a->locations[item].radius > 0) {
    const Merged own = merge_with_fluid(a, item);
    double force[3], turn[3];
    UNROLLED(axis, 3)
      force[axis] =
          (double)(int64_t)a->from_smaller[item * FROM_SMALLER_SUMS + FROM_SMALLER_FORCE + axis] / COUPLED_UNIT;
    for (uint32_t i = neighbours_start(a, item); i < neighbours_start(a, item + 1); i++)
      add_contact_force(a, item, &own, a->neighbours[i], force);
    add_wall_forces(a, item, &p, &own, force);
    const double excess = (p.density - 1) * particle_volume(&p), coupled = coupled_sum(a, item, COUPLED_INERTIA);
    const double inertia = D == 2 ? 0.5 * excess + coupled : 0.4 * excess + coupled * (2.0 / 3);
    UNROLLED(axis, 3) turn[axis] = coupled_sum(a, item, COUPLED_TORQUE + axis) / fmax(inertia, 0.2 * particle_mass(&p));
    UNROLLED(axis, 3) {
      const int u = (axis + 1) % 3, v = (axis + 2) % 3;
      const double swing =
          turn[u] * coupled_sum(a, item, COUPLED_CENTRE + v) - turn[v] * coupled_sum(a, item, COUPLED_CENTRE + u);
      p.velocity[axis] = own.velocity[axis] + (force[axis] - swing) / own.mass;
      p.spin[axis] += turn[axis] / p.radius;
    }
  }
  a->particles[item] = p;
}
PARALLEL_FOR_BULKY(respond_particles, ParticleArguments, respond_particle)
