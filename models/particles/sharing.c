#include "models/particles/sharing.h"

#define MOST_SPEED 0.6    /* in cells a step; a faster particle would exceed the speed of sound */
#define MOST_CROWDING 1.5 /* the volume of overlapping particles, over the space that they are in */

/* Returns a rank's box of a grid, in the coordinates of the finest level. */
static Bounds box_of(const GridSetup *grid, int rank) {
  const Box box = decomposition_box(&grid->decomposition, rank);
  const Vec half = vec(0.5, 0.5, 0.5);
  return (Bounds){vec_sub(vec_scale(vec_of_ints(box.low), grid_finest_steps(grid)), half),
                  vec_sub(vec_scale(vec_of_ints(box.high), grid_finest_steps(grid)), half)};
}

/* Returns the largest gap along any axis from a particle's centre to a rank's box, also round periodic faces. */
static double gap_to(const GridSetup *grid, int rank, const Particle *p) {
  const Bounds box = box_of(grid, rank);
  double gap = 0;
  for (int a = 0; a < grid->c->dimensions; a++) {
    double apart = fabs(p->position[a] - (box.low.at[a] + box.high.at[a]) / 2);
    if (grid->voxels.block.periodic[a]) apart = MIN(apart, fabs(setup_finest(grid->whole)->cells[a] - apart));
    gap = MAX(gap, apart - (box.high.at[a] - box.low.at[a]) / 2);
  }
  return gap;
}

/* Two particles are neighbours within twice PARTICLE_REACH, an owner's box may end before its particle's centre, and
 * both particles move until they are shared again. */
static double holding_range(const GridSetup *grid, double radius, double largest) {
  const double steps = MAX(SHARING_STEPS, grid_finest_steps(grid->whole->grids));
  return radius + largest + (2 * PARTICLE_REACH + 2) * (double)grid_finest_steps(grid) + 2 * MOST_SPEED * steps;
}

/* Where boxes of several levels hold the centre, the finest counts. */
int particle_owner(const Setup *setup, const Particle *particle) {
  int owner = 0;
  double least = INFINITY;
  for (int i = setup->hierarchy.count; i-- > 0;)
    for (int rank = 0; rank < world_size(setup->world) && least > 0; rank++) {
      const double gap = gap_to(&setup->grids[i], rank, particle);
      if (gap < least) owner = rank;
      least = MIN(least, gap);
    }
  return owner;
}

double particles_most_held(const Setup *setup, double smallest, double largest) {
  const int dimensions = setup->c->dimensions;
  double space = 0;
  FOR_EACH_GRID(grid, setup) {
    const Bounds box =
        bounds_grown(box_of(grid, world_rank(setup->world)), holding_range(grid, largest, largest) + largest);
    const Vec size = vec_sub(box.high, box.low);
    space += size.at[0] * size.at[1] * (dimensions == 3 ? size.at[2] : 1);
  }
  return MOST_CROWDING * space / (G_PI * pow(smallest, dimensions) * (dimensions == 3 ? 4.0 / 3 : 1));
}

static bool must_hold(const Setup *setup, int rank, const Particle *p, double largest) {
  FOR_EACH_GRID(grid, setup)
    if (gap_to(grid, rank, p) < holding_range(grid, p->radius, largest)) return true;
  return false;
}

static int by_id(const void *a, const void *b) {
  return (((const Particle *)a)->id > ((const Particle *)b)->id) -
         (((const Particle *)a)->id < ((const Particle *)b)->id);
}

void particles_sort_by_id(GArray *particles) { g_array_sort(particles, by_id); }

uint32_t particles_first_from(const GArray *sorted, uint32_t id) {
  uint32_t low = 0, high = sorted->len;
  while (low < high) {
    const uint32_t middle = low + (high - low) / 2;
    if (g_array_index(sorted, Particle, middle).id < id)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static size_t total_of(const int *counts, const World *world) {
  size_t total = 0;
  for (int rank = 0; rank < world_size(world); rank++) total += (size_t)counts[rank];
  return total;
}

static GArray *send_to_holders(const Setup *setup, const GArray *own, double largest) {
  const int ranks = world_size(setup->world);
  g_autofree int *owners = g_new(int, own->len + 1), *out = g_new0(int, ranks), *in = g_new0(int, ranks);
  for (guint i = 0; i < own->len; i++) owners[i] = particle_owner(setup, &g_array_index(own, Particle, i));
  g_autoptr(GArray) sent = g_array_new(false, false, sizeof(Particle));
  for (int rank = 0; rank < ranks; rank++)
    for (guint i = 0; i < own->len; i++) {
      Particle p = g_array_index(own, Particle, i);
      if (rank != owners[i] && !must_hold(setup, rank, &p, largest)) continue;
      p.lender = rank == owners[i] ? 0 : 1 + owners[i];
      g_array_append_val(sent, p);
      out[rank]++;
    }
  g_autofree Particle *arrived = world_all_to_all(setup->world, sent->data, sizeof(Particle), out, in);
  GArray *held = g_array_new(false, false, sizeof(Particle));
  g_array_append_vals(held, arrived, (guint)total_of(in, setup->world));
  particles_sort_by_id(held);
  return held;
}

/* Each rank tells the owners which of their particles it has. */
static void find_routes(Sharing *s, const World *world) {
  const int ranks = world_size(world);
  const Particle *held = (const Particle *)(void *)s->held->data;
  s->borrowed = (Routes){g_new(uint32_t, s->held->len + 1), g_new0(int, ranks)};
  g_autofree int *next = g_new0(int, ranks + 1);
  g_autofree uint32_t *ids = g_new(uint32_t, s->held->len + 1);
  for (guint i = 0; i < s->held->len; i++)
    if (held[i].lender) s->borrowed.counts[held[i].lender - 1]++;
  for (int rank = 0; rank < ranks; rank++) next[rank + 1] = next[rank] + s->borrowed.counts[rank];
  for (guint i = 0; i < s->held->len; i++) {
    if (!held[i].lender) continue;
    const int entry = next[held[i].lender - 1]++;
    s->borrowed.places[entry] = i;
    ids[entry] = held[i].id;
  }
  s->lent.counts = g_new0(int, ranks);
  s->lent.places = world_all_to_all(world, ids, sizeof *ids, s->borrowed.counts, s->lent.counts);
  for (size_t k = total_of(s->lent.counts, world); k-- > 0;)
    s->lent.places[k] = particles_first_from(s->held, s->lent.places[k]);
}

void sharing_renew(Sharing *sharing, const Setup *setup, const GArray *own, double largest) {
  sharing_free(sharing);
  sharing->held = send_to_holders(setup, own, largest);
  find_routes(sharing, setup->world);
}

void sharing_free(Sharing *sharing) {
  if (sharing->held) g_array_unref(sharing->held);
  g_free(sharing->borrowed.places);
  g_free(sharing->borrowed.counts);
  g_free(sharing->lent.places);
  g_free(sharing->lent.counts);
}

/* Sends the entries along some routes. Returns those that arrive along the opposite ones, which the caller frees. */
static void *pass(const Routes *routes, const World *world, const char *values, size_t bytes) {
  const size_t count = total_of(routes->counts, world);
  g_autofree char *sent = g_malloc(count * bytes + 1);
  g_autofree int *in = g_new(int, world_size(world));
  for (size_t k = 0; k < count; k++) memcpy(sent + k * bytes, values + routes->places[k] * bytes, bytes);
  return world_all_to_all(world, sent, bytes, routes->counts, in);
}

void sharing_copy(const Sharing *sharing, const World *world, void *values, size_t bytes) {
  g_autofree char *arrived = pass(&sharing->lent, world, values, bytes);
  for (size_t k = total_of(sharing->borrowed.counts, world); k-- > 0;)
    memcpy((char *)values + sharing->borrowed.places[k] * bytes, arrived + k * bytes, bytes);
}

void sharing_combine(const Sharing *sharing, const World *world, uint64_t *values, size_t words, bool adds) {
  g_autofree uint64_t *arrived = pass(&sharing->borrowed, world, (const char *)values, words * sizeof *values);
  for (size_t k = total_of(sharing->lent.counts, world) * words; k-- > 0;) {
    uint64_t *own = &values[sharing->lent.places[k / words] * words + k % words];
    *own = adds ? *own + arrived[k] : MAX(*own, arrived[k]);
  }
  sharing_copy(sharing, world, values, words * sizeof *values);
}
