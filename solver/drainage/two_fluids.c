#include "solver/drainage/two_fluids.h"

#include "solver/drainage/wall_area.h"

/* A lower viscosity moves the menisci faster, but lets them into a throat too soon. */
#define VISCOSITY 0.03
#define EXCHANGE_RATE 0.4f
enum { GRADIENT_COLUMNS = 4, FLUX_COLUMNS = 3 * FLUIDS };

PoreLattice two_fluids_create(const PoreSpace *space, const World *world, const Hardware *hardware, double angle) {
  PoreLattice l = pore_lattice_create(space, world, hardware, VISCOSITY);
  g_autofree float *areas = g_new(float, l.count);
#pragma omp parallel for schedule(dynamic, 4096)
  for (size_t pore = 0; pore < l.count; pore++) areas[pore] = wall_area_of(space, l.first + pore);
  l.a.wall_area = device_upload(l.device, areas, l.count * sizeof *areas);
  l.a.colours = pore_lattice_allocate(&l, FLUIDS);
  l.a.moved_colours = pore_lattice_allocate(&l, FLUIDS);
  l.a.share = pore_lattice_allocate(&l, 1);
  l.a.gradient = pore_lattice_allocate(&l, GRADIENT_COLUMNS);
  l.a.fluxes = pore_lattice_allocate(&l, FLUX_COLUMNS);
  l.a.tension = (float)LATTICE_TENSION;
  l.a.cosine = (float)cos(angle);
  l.a.exchange_rate = EXCHANGE_RATE;
  const size_t first_slice = space->first_inside / INLET_SLICES;
  l.a.inlet_pores = first_slice > l.first ? first_slice - l.first : 0;
  return l;
}

void two_fluids_set(PoreLattice *l, const float *shares) {
  const Backend *backend = l->device->backend;
  const size_t stride = l->a.stride;
  g_autofree float *colours = g_new0(float, FLUIDS *stride);
  for (size_t i = 0; i < l->count + l->halo->len; i++) {
    colours[stride + i] = shares[i < l->count ? l->first + i : g_array_index(l->halo, uint32_t, i - l->count)];
    colours[i] = 1 - colours[stride + i];
  }
  backend->copy(l->device->main, l->a.colours, colours, FLUIDS * stride * sizeof(float));
  backend->copy(l->device->main, l->a.share, colours + stride, stride * sizeof(float));
  backend->zero(l->device->main, l->a.populations, PORE_DIRECTIONS * stride * sizeof(float));
  backend->stream_wait(l->device->main);
}

bool two_fluids_get(const PoreLattice *l, float *shares, Error *error) {
  uint64_t pores;
  world_count_before(l->world, l->count, &pores);
  memset(shares, 0, pores * sizeof *shares);
  if (l->count) device_download(l->device, shares + l->first, l->a.share, l->count * sizeof *shares);
  world_merge(l->world, shares, pores * sizeof *shares);
  return pore_lattice_finish(l, error);
}

void two_fluids_advance(PoreLattice *l, double capillary_pressure, int steps) {
  l->a.capillary_pressure = (float)capillary_pressure;
  for (int step = 0; step < steps; step++) {
    l->kernels->find_gradient(l->device->main, l->count, &l->a);
    pore_lattice_exchange(l, l->a.gradient, GRADIENT_COLUMNS);
    pore_lattice_step(l, l->kernels->step_two_fluids);
    pore_lattice_exchange(l, l->a.fluxes, FLUX_COLUMNS);
    l->kernels->move_colours(l->device->main, l->count, &l->a);
    float *moved = l->a.moved_colours;
    l->a.moved_colours = l->a.colours;
    l->a.colours = moved;
    pore_lattice_exchange(l, moved, FLUIDS);
    pore_lattice_exchange(l, l->a.share, 1);
  }
}
