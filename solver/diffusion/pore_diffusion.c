/* Conjugate gradients (Hestenes and Stiefel 1952), preconditioned by the diagonal plus a coarse grid's correction.
 *
 * The solution minimises the dissipation, whose minimum per cell is the relative diffusivity. Each iteration lowers the
 * dissipation by a known amount, and the error of that value is of second order in the solution's. All sums over cells
 * are in fixed point, so ranks and threads change no bit. */
#include "solver/diffusion/pore_diffusion.h"

#include "comm/communicator.h"
#include "lattice/diffusion.h"
#include "setup/checks/memory.h"
#include "solver/diffusion/pore_list.h"

#define SUM_SIZE 1e6   /* a sum over the pores is scaled to about this */
#define ROUNDING 1e-20 /* a squared residual below this share of the dissipation is rounding error */
enum { SHORTEST_WINDOW = 8 };

typedef struct {
  const World *world;
  Device *device;
  const DiffusionKernels *kernels;
  DiffusionArguments a;
  BoxLayout boxes;
  CoarseGrid *coarse;
  uint64_t *box_sums;
  double *box_sources, *box_corrections;
  Columns direction;
  Communicator *halo;
} Iteration;

static const DiffusionKernels *kernels_of(const Backend *backend G_GNUC_UNUSED) {
#ifdef WHORL_CUDA
  if (!backend->is_host) return &cuda_diffusion;
#endif
  return &cpu_diffusion;
}

static DiffusionArguments upload(Device *device, const PoreList *pores) {
  const Block *block = &pores->block;
  const size_t count = pores->count, boxes = pores->boxes.boxes;
  return (DiffusionArguments){.pores = count,
                              .cell = device_upload(device, pores->cell, count * sizeof *pores->cell),
                              .box = device_upload(device, pores->box, count * sizeof *pores->box),
                              .conductance = device_upload(device, pores->conductance, count),
                              .stride = {1, block->stride[1], block->halo[2] ? block->stride[2] : 0},
                              .solution = device_allocate(device, MEMORY_DEVICE, count * sizeof(double)),
                              .residual = device_upload(device, pores->source, count * sizeof(double)),
                              .direction = device_allocate(device, MEMORY_DEVICE, block->length * sizeof(double)),
                              .outflow = device_allocate(device, MEMORY_DEVICE, count * sizeof(double)),
                              .box_residual = device_allocate(device, MEMORY_DEVICE, boxes * sizeof(uint64_t)),
                              .box_correction = device_allocate(device, MEMORY_DEVICE, boxes * sizeof(double)),
                              .sum_gain = 1,
                              .totals = device_allocate(device, MEMORY_DEVICE, sizeof(Totals))};
}

static bool fits_memory(const GridSetup *grid, const Hardware *hardware, const PoreList *pores, Error *error) {
  Device *dry = device_create(hardware->backend, hardware->device, true);
  upload(dry, pores);
  const double needed = world_max(grid->world, (double)dry->bytes),
               available = -world_max(grid->world, -(double)hardware->memory);
  device_free(dry);
  return needed <= available ||
         refuse_for_memory(grid->whole, needed, available, hardware_memory_name(hardware), "", error);
}

static Iteration iteration_create(const GridSetup *grid, const Hardware *hardware, const PoreList *pores) {
  const size_t boxes = pores->boxes.boxes;
  Iteration it = {grid->world,
                  device_create(hardware->backend, hardware->device, false),
                  kernels_of(hardware->backend),
                  .boxes = pores->boxes,
                  coarse_grid_create(pores->boxes.count, pores->box_conductances),
                  g_new(uint64_t, boxes),
                  g_new(double, boxes),
                  g_new(double, boxes)};
  it.a = upload(it.device, pores);
  it.direction = (Columns){{(char *)it.a.direction}, {sizeof(double)}, 1};
  Plan plan = plan_halo(&grid->decomposition, world_rank(grid->world), &pores->block, 0, false);
  it.halo = communicator_create(it.device, grid->world, &plan, &it.direction, 1);
  plan_free(&plan);
  return it;
}

static void iteration_free(Iteration *it) {
  communicator_free(it->halo);
  device_free(it->device);
  coarse_grid_free(it->coarse);
  g_free(it->box_sums);
  g_free(it->box_sources);
  g_free(it->box_corrections);
}

static Totals sum_over_pores(const Iteration *it, DiffusionKernel kernel) {
  Totals totals;
  it->device->backend->zero(it->device->main, it->a.totals, sizeof totals);
  kernel(it->device->main, it->a.pores, &it->a);
  device_download(it->device, &totals, it->a.totals, sizeof totals);
  world_sum_totals(it->world, &totals, 1);
  totals_carry(&totals);
  return totals;
}

/* Finds the coarse grid's correction, and returns its product with the residual. */
static double correct_boxes(Iteration *it, double largest_residual) {
  const Backend *backend = it->device->backend;
  const size_t boxes = it->boxes.boxes;
  const double width = it->boxes.width;
  it->a.box_gain = 0x1p62 / (largest_residual * width * width * width);
  backend->zero(it->device->main, it->a.box_residual, boxes * sizeof(uint64_t));
  it->kernels->collect(it->device->main, divide_up(it->a.pores, COLLECTED_PORES), &it->a);
  device_download(it->device, it->box_sums, it->a.box_residual, boxes * sizeof(uint64_t));
  world_sum(it->world, it->box_sums, boxes);
  for (size_t box = 0; box < boxes; box++) it->box_sources[box] = (double)(int64_t)it->box_sums[box] / it->a.box_gain;
  coarse_grid_solve(it->coarse, it->box_sources, it->box_corrections);
  double product = 0;
  for (size_t box = 0; box < boxes; box++) product += it->box_sources[box] * it->box_corrections[box];
  backend->copy(it->device->main, it->a.box_correction, it->box_corrections, boxes * sizeof(double));
  return product;
}

/* Takes the step along the direction. Returns the new residual's product with its preconditioned self. */
static double advance(Iteration *it) {
  const Totals totals = sum_over_pores(it, it->kernels->advance);
  const double product = totals_wide(&totals, 0) / it->a.sum_gain;
  return product > 0 ? product + correct_boxes(it, totals_peak(&totals)) : 0;
}

/* Finds the next direction, and the length of the best step along it. */
static void turn(Iteration *it, double product, double product_before) {
  it->a.kept = product / product_before;
  it->a.sum_gain = SUM_SIZE / product;
  it->kernels->turn(it->device->main, it->a.pores, &it->a);
  communicator_exchange(it->halo, it->device->main, &it->direction);
  const Totals totals = sum_over_pores(it, it->kernels->apply);
  it->a.step = SUM_SIZE / totals_wide(&totals, 0);
}

static void iterate(Iteration *it, PoreDiffusion *result, const PoreList *pores, double tolerance,
                    DiffusionWatcher watcher, void *context, Error *error) {
  const double cells = box_cells(box_of_domain(pores->block.domain));
  g_autoptr(GArray) history = g_array_new(false, false, sizeof(double));
  double dissipation = pores->dissipation, product = advance(it), product_before = INFINITY;
  for (int n = 0;; n++) {
    g_array_append_val(history, dissipation);
    const int window = MAX(n / 3, SHORTEST_WINDOW);
    const bool is_exact = product <= ROUNDING * dissipation;
    result->iterations = n;
    result->relative_diffusivity = dissipation / cells;
    result->change = is_exact ? 0 : n < window ? 1 : g_array_index(history, double, n - window) / dissipation - 1;
    result->has_converged = result->change < tolerance / 3;
    if (world_any(it->world, !device_finish(it->device, error) || result->has_converged || !watcher(result, context)))
      return;
    turn(it, product, product_before);
    dissipation -= it->a.step * product;
    product_before = product;
    product = advance(it);
  }
}

static float *fetch_concentration(const Iteration *it, PoreList *pores, int axis) {
  const Block *block = &pores->block;
  double *deviation = pores->source; /* the device has its own copy */
  float *concentration = g_new0(float, block_cells(block));
  if (pores->count) device_download(it->device, deviation, it->a.solution, pores->count * sizeof *deviation);
#pragma omp parallel for
  for (size_t pore = 0; pore < pores->count; pore++) {
    int at[3];
    block_coordinates(block, pores->cell[pore], at);
    concentration[box_place(box_of_domain(block->size), at)] =
        (float)(1 + (deviation[pore] - (block->first[axis] + at[axis] + 0.5)) / block->domain[axis]);
  }
  return concentration;
}

bool pore_diffusion_solve(PoreDiffusion *result, const GridSetup *grid, const Hardware *hardware, int axis,
                          double tolerance, DiffusionWatcher watcher, void *context, Error *error) {
  *result = (PoreDiffusion){0};
  PoreList pores = pore_list_create(grid, axis);
  if (fits_memory(grid, hardware, &pores, error)) {
    Iteration it = iteration_create(grid, hardware, &pores);
    device_finish(it.device, error);
    if (world_agree(grid->world, error)) iterate(&it, result, &pores, tolerance, watcher, context, error);
    if (world_agree(grid->world, error)) result->concentration = fetch_concentration(&it, &pores, axis);
    iteration_free(&it);
  }
  pore_list_free(&pores);
  return error_ok(error);
}
