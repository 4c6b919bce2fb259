/* Cells that come and go do not quite conserve what they hold. On a wall of fixed value that counts as its flow. Any
 * other wall gives it back, by drawing its cells towards their highest or their lowest neighbours. So no value passes
 * its bounds, and nothing crosses the wall. */
#include "models/heat/moving_walls.h"

#define RETURN_STEPS 64.0
#define MOST_GIVEN_BACK 0.05    /* of a cell's distance from that neighbour, in one step */
#define FORGETTING_STEPS 8192.0 /* where all values are equal, there is nothing to give back */
#define SMOOTHING_STEPS 48.0

static int quantities(const Lattice *lattice) { return advection_of(lattice)->view.count; }
static size_t account_count(const Lattice *lattice) {
  return (size_t)lattice->moving_wall_count * (size_t)quantities(lattice);
}

static size_t account_index(const Lattice *lattice, const MovingWall *wall, int quantity) {
  return (size_t)(wall - lattice->moving_walls) * (size_t)quantities(lattice) + (size_t)quantity;
}

static Totals *step_totals(const Lattice *lattice, int64_t step) {
  return advection_of(lattice)->moving_totals + (size_t)(step % BATCH_STEPS) * account_count(lattice);
}

void moving_walls_create(Lattice *lattice) {
  advection_of(lattice)->accounts = g_new0(WallAccount, account_count(lattice) + 1);
  advection_of(lattice)->moving_totals =
      device_allocate(lattice->device, MEMORY_DEVICE, BATCH_STEPS * account_count(lattice) * sizeof(Totals));
}

void moving_walls_free(Lattice *lattice) { g_free(advection_of(lattice)->accounts); }

void moving_walls_start(Lattice *lattice, bool resumed) {
  advection_of(lattice)->read_until = lattice->step;
  if (!resumed) memset(advection_of(lattice)->accounts, 0, account_count(lattice) * sizeof(WallAccount));
}

static void take_sums(WallAccount *w, const double sums[MOVING_SUMS], bool is_fixed) {
  w->conducted = sums[MOVING_CONDUCTED];
  w->area = sums[MOVING_AREA];
  w->surface = sums[MOVING_SURFACE];
  w->carried[0] += ((is_fixed ? sums[MOVING_CARRIED] : 0) - w->carried[0]) / SMOOTHING_STEPS;
  w->carried[1] += (w->carried[0] - w->carried[1]) / SMOOTHING_STEPS;
}

/* The slivers of fluid between the cells and the true wall count too, or the amount would jump with each new cell. */
static void balance(WallAccount *w, const double sums[MOVING_SUMS], int64_t step) {
  w->gained += sums[MOVING_CARRIED] + w->reference * sums[MOVING_CARRIER];
  w->carrier += sums[MOVING_CARRIER];
  const double slivers[2] = {sums[MOVING_SLIVER_AMOUNT] + w->reference * sums[MOVING_SLIVER], sums[MOVING_SLIVER]};
  if (!step) memcpy(w->first_slivers, slivers, sizeof slivers);
  if ((step + 1) % BATCH_STEPS) return;
  const double carrier = w->carrier + slivers[1] - w->first_slivers[1],
               per_area = sums[MOVING_AREA] > 0 ? 1 / sums[MOVING_AREA] : 0;
  w->transpiration = -carrier * per_area / (4 * RETURN_STEPS);
  w->reference = sums[MOVING_VALUE] * per_area;
  const double excess = w->gained + slivers[0] - w->first_slivers[0] - carrier * w->reference,
               rate = -excess / (RETURN_STEPS * sums[MOVING_SPREAD] + G_MINDOUBLE);
  w->gained -= excess * BATCH_STEPS / FORGETTING_STEPS;
  w->give_back = CLAMP(rate, -MOST_GIVEN_BACK, MOST_GIVEN_BACK);
}

static const Condition *conditions_of(const Lattice *lattice, const MovingWall *wall) {
  return heat_plan_of(lattice->grid)->moving_conditions + (size_t)wall->body->index * MAX_ADVECTED;
}

/* Where bodies touch, one gains the cells that the other loses. So all share the balance of the first. */
static void take_step(Lattice *lattice, int quantity, const Totals *totals) {
  const Advection *a = advection_of(lattice);
  const double gain = heat_plan_of(lattice->grid)->advected.of[quantity].gain;
  double all[MOVING_SUMS] = {0}, sums[MOVING_SUMS];
  FOR_EACH_MOVING_WALL(wall, lattice) {
    const size_t index = account_index(lattice, wall, quantity);
    const bool is_fixed = conditions_of(lattice, wall)[quantity].kind == CONDITION_FIXED;
    for (int s = 0; s < MOVING_SUMS; s++) {
      sums[s] = totals_value(&totals[index], s) * (s < MOVING_CARRIER ? 1 / gain : MOVING_GEOMETRY_SCALE);
      all[s] += is_fixed && (s == MOVING_CARRIED || s == MOVING_SLIVER_AMOUNT) ? 0 : sums[s];
    }
    take_sums(&a->accounts[index], sums, is_fixed);
  }
  balance(&a->accounts[quantity], all, a->read_until);
}

static void read_sums(Lattice *lattice, int64_t steps) {
  Advection *a = advection_of(lattice);
  const size_t count = (size_t)(steps - a->read_until) * account_count(lattice);
  if (!count) return;
  g_autofree Totals *totals = g_new(Totals, count);
  device_download(lattice->device, totals, step_totals(lattice, a->read_until), count * sizeof *totals);
  world_sum_totals(lattice->grid->world, totals, count);
  for (const Totals *next = totals; a->read_until < steps; a->read_until++, next += account_count(lattice))
    for (int k = 0; k < quantities(lattice); k++) take_step(lattice, k, next);
}

static MovingArguments arguments_of(const Lattice *lattice, const AdvectionArguments *advection,
                                    const MovingWall *wall) {
  MovingArguments a = {*advection, wall->cells,
                       .transpiration = number(advection_of(lattice)->accounts->transpiration)};
  memcpy(a.conditions, conditions_of(lattice, wall), sizeof a.conditions);
  return a;
}

void moving_walls_step(Lattice *lattice, const AdvectionArguments *advection) {
  if (!lattice->moving_wall_count) return;
  const Advection *state = advection_of(lattice);
  Stream stream = lattice->device->main;
  Totals *totals = step_totals(lattice, lattice->step);
  lattice->device->backend->zero(stream, totals, account_count(lattice) * sizeof *totals);
  /* All updates come first, since a cell between two walls gets one from each. */
  FOR_EACH_MOVING_WALL(wall, lattice) {
    const MovingArguments a = arguments_of(lattice, advection, wall);
    state->kernels->update_moving(stream, wall->most_cells, &a);
  }
  FOR_EACH_MOVING_WALL(wall, lattice) {
    MovingArguments a = arguments_of(lattice, advection, wall);
    for (int k = 0; k < quantities(lattice); k++) {
      a.advection.quantity = k;
      a.reference = number(state->accounts[k].reference);
      a.give_back = number(state->accounts[k].give_back);
      a.totals = totals++;
      state->kernels->settle_moving(stream, wall->most_cells, &a);
    }
  }
  if ((lattice->step + 1) % BATCH_STEPS == 0) read_sums(lattice, lattice->step + 1);
}

const WallAccount *moving_walls_account(Lattice *lattice, const MovingWall *wall, int quantity) {
  read_sums(lattice, lattice->step);
  return &advection_of(lattice)->accounts[account_index(lattice, wall, quantity)];
}

void moving_walls_serialise(Lattice *lattice, Archive *archive) {
  if (!lattice->moving_wall_count) return;
  if (!archive_loads(archive)) read_sums(lattice, lattice->step);
  archive_replicated(archive, "moving walls", sizeof(WallAccount), account_count(lattice),
                     advection_of(lattice)->accounts);
}
