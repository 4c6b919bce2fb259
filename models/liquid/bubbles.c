/* The device lists the gas in runs along x, and every rank joins all runs by union-find. */
#include "models/liquid/bubbles.h"

#define AMBIENT_PRESSURE 101325 /* in Pa */
#define HEAT_RATIO 1.4          /* the modulus of air is this times its pressure, for quick changes */
/* The greatest rise of the excess density as a bubble's wall moves in by one cell. A stiffer one would ring. */
#define MOST_STIFFNESS 0.2

typedef struct {
  GasRun *runs; /* by row, and then along x */
  uint32_t *row_start, *parent;
  uint32_t count;
} Gas;

static void gas_free(Gas *gas) {
  g_free(gas->runs);
  g_free(gas->row_start);
  g_free(gas->parent);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Gas, gas_free)

static Gas gather_gas(Lattice *lattice) {
  const LiquidArguments *a = liquid_arguments(lattice);
  const Block *block = &lattice->grid->voxels.block;
  Device *device = lattice->device;
  uint32_t own_count;
  device->backend->zero(device->main, a->changing_count, sizeof own_count);
  liquid_of(lattice)->kernels->list_runs(device->main, (size_t)block->size[1] * (size_t)block->size[2], a);
  device_download(device, &own_count, a->changing_count, sizeof own_count);
  size_t bytes = MIN(own_count, a->most_runs) * sizeof(GasRun);
  g_autofree GasRun *own = g_malloc(bytes + 1);
  device_download(device, own, a->runs, bytes);
  g_autofree GasRun *all = world_all_gather(lattice->grid->world, own, bytes, &bytes);
  const size_t rows = (size_t)block->domain[1] * (size_t)block->domain[2];
  Gas gas = {g_malloc0(bytes + 1), g_new0(uint32_t, rows + 2), .count = (uint32_t)(bytes / sizeof(GasRun))};
  gas.parent = g_new(uint32_t, gas.count + 1);
  for (uint32_t i = 0; i < gas.count; i++) gas.row_start[all[i].row + 2]++;
  for (size_t row = 2; row < rows + 2; row++) gas.row_start[row] += gas.row_start[row - 1];
  for (uint32_t i = 0; i < gas.count; i++) gas.runs[gas.row_start[all[i].row + 1]++] = all[i];
  for (uint32_t i = 0; i < gas.count; i++) {
    gas.parent[i] = i;
    const GasRun run = gas.runs[i];
    uint32_t k = i;
    for (; k > gas.row_start[run.row] && gas.runs[k - 1].low > run.low; k--) gas.runs[k] = gas.runs[k - 1];
    gas.runs[k] = run;
  }
  return gas;
}

static uint32_t root_of(const Gas *gas, uint32_t run) {
  while (gas->parent[run] != run) run = gas->parent[run] = gas->parent[gas->parent[run]];
  return run;
}

/* A region's root is its first run, so the order of the regions does not depend on the ranks. */
static void join(const Gas *gas, uint32_t one, uint32_t other) {
  one = root_of(gas, one);
  other = root_of(gas, other);
  gas->parent[MAX(one, other)] = MIN(one, other);
}

static void join_rows(const Gas *gas, size_t row, size_t other) {
  for (uint32_t i = gas->row_start[row], k = gas->row_start[other];
       i < gas->row_start[row + 1] && k < gas->row_start[other + 1];) {
    if (gas->runs[i].low < gas->runs[k].high && gas->runs[k].low < gas->runs[i].high) join(gas, i, k);
    *(gas->runs[i].high < gas->runs[k].high ? &i : &k) += 1;
  }
}

static void join_all(const Gas *gas, const Block *block) {
  const size_t ny = (size_t)block->domain[1], nz = (size_t)block->domain[2];
  for (size_t row = 0; row < ny * nz; row++) {
    const uint32_t first = gas->row_start[row], end = gas->row_start[row + 1];
    if (first == end) continue;
    for (uint32_t i = first + 1; i < end; i++)
      if (gas->runs[i].low == gas->runs[i - 1].high) join(gas, i - 1, i);
    if (block->periodic[0] && !gas->runs[first].low && (int)gas->runs[end - 1].high == block->domain[0])
      join(gas, first, end - 1);
    if (row % ny || block->periodic[1]) join_rows(gas, row, row % ny ? row - 1 : row + ny - 1);
    if (row >= ny || block->periodic[2]) join_rows(gas, row, row >= ny ? row - ny : row + (nz - 1) * ny);
  }
}

typedef struct {
  uint64_t cells;
  int64_t excess; /* summed over the cells, in MASS_UNIT */
  bool is_open, is_largest;
  uint16_t bubble;
} Region;

/* A domain without openings has its largest space of gas for the open air. */
static Region *measure_regions(const Gas *gas, const Bubbles *before, bool is_closed) {
  Region *regions = g_new0(Region, gas->count + 1);
  for (uint32_t i = 0; i < gas->count; i++) {
    const GasRun *run = &gas->runs[i];
    Region *region = &regions[root_of(gas, i)];
    region->cells += run->high - run->low;
    region->excess += (int64_t)(before->excess[run->bubble] * MASS_UNIT) * (run->high - run->low);
    region->is_open |= run->is_vented;
  }
  uint32_t largest = 0;
  for (uint32_t i = 0; i < gas->count; i++) {
    if (regions[i].cells > regions[largest].cells) largest = i;
  }
  regions[largest].is_open |= is_closed;
  regions[largest].is_largest = true;
  return regions;
}

/* A bubble under three cells across has no shape that could rise, and would only make a foam. So it collapses. */
static void number_bubbles(const Gas *gas, Region *regions, Bubbles *bubbles, const Units *units) {
  bubbles->count = 1;
  bubbles->largest = 0;
  for (Region *region = regions; region < regions + gas->count && bubbles->count < MOST_BUBBLES; region++) {
    if (region->cells < (units->dimensions == 2 ? 9 : 27) || region->is_open) continue;
    const double cells = (double)region->cells,
                 area = units->dimensions == 2 ? 4 * sqrt(cells) + 4 : 6 * cbrt(cells * cells) + 20;
    region->bubble = (uint16_t)bubbles->count++;
    if (region->is_largest) bubbles->largest = region->bubble;
    bubbles->excess[region->bubble] = (float)((double)region->excess / MASS_UNIT / cells);
    const double modulus =
        HEAT_RATIO * MAX(AMBIENT_PRESSURE / units_pressure(units) + bubbles->excess[region->bubble], 0);
    bubbles->stiffness[region->bubble] = (float)MIN(modulus / cells, MOST_STIFFNESS / area);
  }
}

void bubbles_upload(Lattice *lattice) {
  const Liquid *liquid = liquid_of(lattice);
  lattice->device->backend->copy(lattice->device->main, liquid->bubble_excess, liquid->bubbles.excess,
                                 liquid->bubbles.count * sizeof(float));
}

void bubbles_find(Lattice *lattice) {
  Liquid *liquid = liquid_of(lattice);
  const LiquidArguments *a = liquid_arguments(lattice);
  const Block *block = &lattice->grid->voxels.block;
  Device *device = lattice->device;
  g_auto(Gas) gas = gather_gas(lattice);
  join_all(&gas, block);
  g_autofree Region *regions = measure_regions(&gas, &liquid->bubbles, case_is_closed(lattice->grid->c));
  number_bubbles(&gas, regions, &liquid->bubbles, &lattice->grid->numerics.units);
  uint32_t painted = 0;
  for (uint32_t i = 0; i < gas.count; i++) {
    GasRun run = gas.runs[i];
    const int global[3] = {(int)run.low, (int)run.row % block->domain[1], (int)run.row / block->domain[1]};
    int at[3];
    run.bubble = regions[root_of(&gas, i)].bubble;
    if (run.bubble && block_locate(block, global, at)) gas.runs[painted++] = run;
  }
  device->backend->zero(device->main, a->wet.bubble, block->length * sizeof(uint16_t));
  device->backend->copy(device->main, a->runs, gas.runs, painted * sizeof(GasRun));
  liquid->kernels->paint_runs(device->main, painted, a);
  bubbles_upload(lattice);
  liquid_exchange_surface(lattice);
}

void bubbles_compress(Lattice *lattice) {
  Liquid *liquid = liquid_of(lattice);
  Bubbles *bubbles = &liquid->bubbles;
  if (bubbles->count < 2) return;
  const size_t bytes = bubbles->count * sizeof(uint64_t);
  g_autofree uint64_t *shrinkage = g_malloc(bytes);
  device_download(lattice->device, shrinkage, liquid->arguments.bubble_shrinkage, bytes);
  lattice->device->backend->zero(lattice->device->main, liquid->arguments.bubble_shrinkage, bytes);
  world_sum(lattice->grid->world, shrinkage, bubbles->count);
  /* At the start the largest space has the open air's pressure, and bubbles take that of the liquid around them. */
  if (liquid->arguments.settles) shrinkage[bubbles->largest] = 0;
  for (uint32_t b = 1; b < bubbles->count; b++)
    bubbles->excess[b] += bubbles->stiffness[b] * (float)((double)(int64_t)shrinkage[b] / MASS_UNIT);
  bubbles_upload(lattice);
}
