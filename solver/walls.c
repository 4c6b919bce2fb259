#include "solver/walls.h"

#include "lattice/octave_table.h"
#include "operators/registry.h"

static Links upload_links(const GridSetup *grid, Device *device) {
  const Voxels *voxels = &grid->voxels;
  size_t scalar_bytes = 0; /* stays 0 if the sweep bounces every link by itself */
  for (uint32_t l = 0; l < voxels->link_count && !scalar_bytes; l++)
    if (!voxels->links[l].swept) scalar_bytes = voxels->link_count * numerics_scalar_bytes(&grid->numerics);
  return (Links){
      .links = device_upload(device, voxels->links, voxels->link_count * sizeof(Link)),
      .cells = device_upload(device, voxels->cells, voxels->cell_count * sizeof(ListedCell)),
      .link_count = voxels->link_count,
      .cell_count = voxels->cell_count,
      .central = grid->numerics.collision == COLLISION_trt,
      .values = device_upload(device, grid->values.values->data, grid->values.values->len * sizeof(LinkValue)),
      .returned = device_allocate(device, MEMORY_DEVICE, scalar_bytes),
      .sent = device_allocate(device, MEMORY_DEVICE, scalar_bytes),
      .sides = grid->sides.list ? device_upload_array(device, grid->sides.list) : NULL,
      .first_side = grid->sides.list
                        ? device_upload(device, grid->sides.first, (voxels->cell_count + 1) * sizeof(uint32_t))
                        : NULL};
}

void walls_create(Lattice *lattice) {
  const GridSetup *grid = lattice->grid;
  Device *device = lattice->device;
  Walls *walls = &lattice->walls;
  const size_t junctions = grid->junctions.surface_start[grid->scene->surfaces->len];
  const size_t grouped = grid->surface_start[setup_link_groups(grid->whole)];
  lattice->arguments.view.links = upload_links(grid, device);
  walls->junction_links = device_upload(device, grid->junctions.links, junctions * sizeof(uint32_t));
  walls->junction_parts = device_upload(device, grid->junctions.parts, junctions);
  walls->links_by_surface = device_upload(device, grid->links_by_surface, grouped * sizeof(uint32_t));
  walls->gaps = device_upload_array(device, grid->wall_gaps);
  walls->patches.list = device_upload_array(device, grid->walls.patches);
  walls->patches.count = grid->walls.patches->len;
  if (!grid->walls.remote.any) return;
  walls->matching_points = lattice_remote_buffer(lattice, &grid->walls.remote, numerics_moments(&grid->numerics));
  walls->patches.packed = walls->matching_points.packed;
  walls->patches.send_list = walls->matching_points.cells;
}

void walls_free(Lattice *lattice) { remote_buffer_free(&lattice->walls.matching_points); }

void walls_fetch_matching_points(Lattice *lattice) {
  if (!lattice->walls.matching_points.exchange) return;
  const PatchArguments a = {lattice_view(lattice), lattice->walls.patches};
  lattice->kernels->pack_moments(lattice->device->main, lattice->grid->walls.remote.send_list->len, &a);
  remote_buffer_exchange(&lattice->walls.matching_points, lattice->device->main);
}

/* Integrates the profile of operators/wall_law.h outwards, and notes y+ / u+ as u+ y+ passes each knot. */
const float *walls_upload_law(Device *device) {
  float table[TABLE_KNOTS];
  double y = 0.01, u = y, ratio = 1;
  for (uint32_t knot = 0; knot < TABLE_KNOTS; knot++) {
    const double reynolds = table_knot(knot) / LAW_TABLE_SCALE;
    for (double step = 1; u * y < reynolds && step > 1e-9; ratio = y / u) {
      step = MIN(0.01, 0.5 * (reynolds / (u * y) - 1));
      const double mixing = KARMAN * y * (1 + step / 2), cube = mixing * mixing * mixing;
      u += y * step / (1 + mixing * cube / (cube + DAMPING_CUBED));
      y += y * step;
    }
    table[knot] = (float)ratio;
  }
  return device_upload(device, table, sizeof table);
}
