#include "models/moving_bodies/window.h"

#include "solver/model_kernels.h"
#include "solver/walls.h"

#define WINDOW_MARGIN 2.5
#define LEAST_HEIGHT_VARIANCE 0.005 /* in cells squared; below it the fit of a load has hardly any slope */
enum { BOUNCING_THREADS = 1 << 17 };

DEFINE_MODEL_KERNELS(BodyKernels, moving_bodies)

/* Bodies are often drawn on round numbers. This shift, in cells, keeps their faces off the cells' centres. */
static const Vec nudge = {{1.41421e-3, 1.23607e-3, 1.14159e-3}};

/* Sets the window to the cells that the body may touch, and returns their number. On a periodic axis it may reach round
 * the domain, and on any other it ends with the block. Without a placement it is the largest. */
static size_t place_window(const Lattice *lattice, MovingBody *body, const Placement *placement, Vec *pivot) {
  const Block *block = &lattice->grid->voxels.block;
  const Bounds reach = bounds_grown(body->plan->rigid.reach, WINDOW_MARGIN);
  BodyArguments *a = &body->arguments;
  size_t cells = 1;
  for (int axis = 0; axis < 3; axis++) {
    const int period = block->periodic[axis] ? block->domain[axis] : 0;
    const double length = ceil(reach.high.at[axis] - reach.low.at[axis]) + 1;
    const bool wraps = period && length < period;
    if (placement)
      pivot->at[axis] = placement->pivot.at[axis] - (wraps ? period * floor(placement->pivot.at[axis] / period) : 0);
    const double low = placement ? floor(pivot->at[axis] + reach.low.at[axis]) : block->first[axis],
                 end = block->first[axis] + block->size[axis];
    a->first[axis] = (int)(wraps ? low : CLAMP(low, block->first[axis], end));
    a->count[axis] = (int)(wraps ? length : CLAMP(low + length, a->first[axis], end) - a->first[axis]);
    cells *= (size_t)a->count[axis];
  }
  return cells;
}

static void upload_samples(Device *device, MovingBody *body) {
  const GArray *samples = body->plan->samples;
  g_autofree SurfaceSample *own = g_new(SurfaceSample, samples->len + 1);
  for (guint i = 0; i < samples->len; i++)
    for (int a = 0; a < 3; a++) {
      own[i].point[a] = (float)(g_array_index(samples, SurfacePoint, i).point.at[a] - body->plan->rigid.pivot.at[a]);
      own[i].normal[a] = (float)g_array_index(samples, SurfacePoint, i).normal.at[a];
    }
  body->arguments.samples = device_upload(device, own, samples->len * sizeof *own);
  body->arguments.fits = device_allocate(device, MEMORY_DEVICE, samples->len * sizeof(LoadFit));
}

void window_create(Lattice *lattice, MovingBody *body) {
  Device *device = lattice->device;
  const BodyPlan *plan = body->plan;
  const size_t window = place_window(lattice, body, NULL, NULL), near = MIN(window, plan->bins.most_near);
  BodyArguments *a = &body->arguments;
  body->most_near = near;
  body->most_listed = MIN(window, plan->bins.most_listed);
  a->bins = plan->bins.shape;
  a->bins.facets = device_upload_array(device, plan->bins.facets);
  a->bins.starts = device_upload_array(device, plan->bins.starts);
  a->bins.lists = device_upload_array(device, plan->bins.lists);
  a->bins.windings = device_upload_array(device, plan->bins.windings);
  a->arm_scale = (float)(1 / (plan->rigid.extent + 2));
  a->law = plan->is_modelled ? walls_upload_law(device) : NULL;
  a->roughness = (float)(plan->rigid.motion->body->law.roughness / lattice->grid->numerics.units.spacing);
  for (int axis = 0; axis < 3; axis++)
    a->stream[axis] = (float)(plan->rigid.motion->stream.at[axis] / units_velocity(&lattice->grid->numerics.units));
  a->counts = device_allocate(device, MEMORY_DEVICE, CELL_LISTS * sizeof(uint32_t));
  a->near = device_allocate(device, MEMORY_DEVICE, near * sizeof(uint32_t));
  a->deep = device_allocate(device, MEMORY_DEVICE, body->most_listed * sizeof(uint32_t));
  a->cells = device_allocate(device, MEMORY_DEVICE, near * sizeof(BodyCell));
  a->shows_sides = lattice->grid->c->needs.sides;
  a->shown =
      device_allocate(device, MEMORY_DEVICE,
                      a->shows_sides || lattice->grid->features & FEATURE_EDDY_FIELD ? near * sizeof(MovingCell) : 0);
  body->wall->cells = (MovingCells){a->shown, a->counts ? a->counts + WALL_CELLS : NULL};
  upload_samples(device, body);
}

static Pose pose_of(const BodyArguments *a, const Placement *placement, Vec pivot, int dimensions) {
  Pose pose;
  for (int axis = 0; axis < 3; axis++) {
    pose.pivot[axis] = axis < dimensions ? (float)(pivot.at[axis] + nudge.at[axis] - a->anchor[axis]) : 0;
    for (int k = 0; k < 3; k++) pose.axes[axis][k] = (float)placement->axes[axis].at[k];
  }
  return pose;
}

static void list_others(const Lattice *lattice, MovingBody *body, Vec pivot) {
  BodyArguments *a = &body->arguments;
  const Bounds reach = bounds_grown(body->plan->rigid.reach, WINDOW_MARGIN);
  a->other_count = 0;
  FOR_EACH_MOVING_BODY(other, lattice) {
    const Vec shift =
        nearest_image(lattice, vec_sub(other->saved.rigid.now.pivot, body->saved.rigid.now.pivot), vec(0, 0, 0));
    const Bounds theirs = bounds_moved(other->plan->rigid.reach, shift);
    if (other == body || a->other_count == MOST_OTHER_BODIES || !bounds_overlap(&reach, &theirs) ||
        vec_length(shift) > body->plan->rigid.extent + other->plan->rigid.extent + WINDOW_MARGIN)
      continue;
    OtherBody *listed = &a->others[a->other_count++];
    *listed = (OtherBody){other->arguments.bins,
                          pose_of(a, &other->saved.rigid.now, vec_add(pivot, shift), lattice->grid->c->dimensions)};
    for (int axis = 0; axis < 3; axis++) {
      listed->velocity[axis] = (float)other->saved.rigid.now.velocity.at[axis];
      listed->spin[axis] = (float)other->saved.rigid.now.spin.at[axis];
    }
  }
}

/* Sets the arguments to the body's present place, and returns the number of cells in its window. */
static size_t set_arguments(const Lattice *lattice, MovingBody *body) {
  const RigidState *state = &body->saved.rigid;
  const Numerics *n = &lattice->grid->numerics;
  BodyArguments *a = &body->arguments;
  Vec pivot;
  const size_t cells = place_window(lattice, body, &state->now, &pivot);
  for (int axis = 0; axis < 3; axis++) a->anchor[axis] = (int)CLAMP(floor(pivot.at[axis]), -1e9, 1e9);
  a->now = pose_of(a, &state->now, pivot, n->units.dimensions);
  a->next = pose_of(a, &state->next, vec_add(pivot, vec_sub(state->next.pivot, state->now.pivot)), n->units.dimensions);
  for (int axis = 0; axis < 3; axis++) {
    a->velocity[axis] = (float)state->now.velocity.at[axis];
    a->spin[axis] = (float)state->now.spin.at[axis];
  }
  a->most_travel = (float)(rigid_travel(&body->plan->rigid, state) + 0.01);
  list_others(lattice, body, pivot);
  a->wet = lattice->wet;
  a->transpiration = a->wet.kind ? 0 : (float)body->saved.transpiration; /* a free surface keeps its own account */
  a->view = lattice_view(lattice);
  return cells;
}

/* The host must not wait for a GPU's lists, so there a kernel gets the most items that its list can have. */
static size_t items_of(const Lattice *lattice, const MovingBody *body, int list, size_t most) {
  return lattice->device->backend->is_host ? body->arguments.counts[list] : most;
}

void window_bounce(Lattice *lattice, MovingBody *body) {
  const BodyKernels *kernels = kernels_of(lattice);
  const size_t window = set_arguments(lattice, body);
  Stream stream = lattice->device->main;
  BodyArguments *a = &body->arguments;
  a->totals = step_totals(body, lattice->step);
  lattice->device->backend->zero(stream, a->totals, STEP_TOTALS * sizeof(Totals));
  lattice->device->backend->zero(stream, a->counts, CELL_LISTS * sizeof(uint32_t));
  kernels->find(stream, window, a);
  kernels->cast(stream, items_of(lattice, body, NEAR_CELLS, body->most_near), a);
  body->wall->most_cells = items_of(lattice, body, WALL_CELLS, body->most_near);
  a->threads = (uint32_t)items_of(lattice, body, WALL_CELLS, MIN(body->most_near, BOUNCING_THREADS));
  kernels->bounce(stream, a->threads, a);
}

void window_apply(Lattice *lattice, MovingBody *body) {
  const size_t items = items_of(lattice, body, WALL_CELLS, 0) + items_of(lattice, body, DEEP_CELLS, body->most_listed);
  body->arguments.view = lattice_view(lattice);
  body->arguments.totals = step_totals(body, lattice->step) + OF_APPLY;
  kernels_of(lattice)->apply(lattice->device->main, items, &body->arguments);
}

void window_mark_covered(Lattice *lattice, MovingBody *body) {
  const size_t window = set_arguments(lattice, body);
  kernels_of(lattice)->mark_covered(lattice->device->main, window, &body->arguments);
}

static float fitted(const LoadFit *fit, int value, bool extrapolates) {
  const double weight = (double)(int64_t)fit->sum[FIT_ONE];
  if (weight <= 0) return 0;
  const double height = (double)(int64_t)fit->sum[FIT_HEIGHTS] / weight,
               mean = (double)(int64_t)fit->sum[value] / weight,
               variance = (double)(int64_t)fit->by_height[FIT_HEIGHTS] / weight - height * height,
               covariance = (double)(int64_t)fit->by_height[value] / weight - height * mean;
  return (float)(extrapolates ? mean - height * covariance / (variance + LEAST_HEIGHT_VARIANCE) : mean);
}

void window_find_loads(Lattice *lattice, const MovingWall *wall) {
  MovingBody *body = &moving_bodies_of(lattice)->bodies[wall - lattice->moving_walls];
  const size_t count = wall->samples->len;
  g_autofree LoadFit *fits = g_new(LoadFit, count + 1);
  g_autofree MovingLoad *loads = g_new(MovingLoad, count + 1);
  set_arguments(lattice, body);
  kernels_of(lattice)->fit_loads(lattice->device->main, count, &body->arguments);
  device_download(lattice->device, fits, body->arguments.fits, count * sizeof *fits);
  world_sum(lattice->grid->world, fits->sum, count * sizeof *fits / sizeof(uint64_t));
  for (size_t i = 0; i < count; i++) {
    loads[i].excess = fitted(&fits[i], FIT_EXCESS, true);
    for (int a = 0; a < 3; a++) loads[i].stress[a] = fitted(&fits[i], FIT_STRESS + a, !body->plan->is_modelled);
  }
  lattice->device->backend->copy(lattice->device->main, lattice->walls.patches.moving + wall->first_load, loads,
                                 count * sizeof *loads);
  lattice->device->backend->stream_wait(lattice->device->main);
}
