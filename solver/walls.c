#include "solver/walls.h"

#include "operators/registry.h"

static Links upload_links(const GridSetup *setup, Device *device) {
  const Voxels *voxels = &setup->voxels;
  size_t scalar_bytes = 0; /* none, if all of them bounce by themselves */
  for (uint32_t l = 0; l < voxels->link_count && !scalar_bytes; l++)
    if (!voxels->links[l].swept) scalar_bytes = voxels->link_count * numerics_scalar_bytes(&setup->numerics);
  return (Links){
      .links = device_upload(device, voxels->links, voxels->link_count * sizeof(Link)),
      .cells = device_upload(device, voxels->cells, voxels->cell_count * sizeof(ListedCell)),
      .link_count = voxels->link_count,
      .cell_count = voxels->cell_count,
      .central = setup->numerics.collision == COLLISION_trt,
      .values = device_upload(device, setup->values.values->data, setup->values.values->len * sizeof(LinkValue)),
      .returned = device_allocate(device, MEMORY_DEVICE, scalar_bytes),
      .sent = device_allocate(device, MEMORY_DEVICE, scalar_bytes),
      .sides = setup->sides.list ? device_upload_array(device, setup->sides.list) : NULL,
      .first_side = setup->sides.list
                        ? device_upload(device, setup->sides.first, (voxels->cell_count + 1) * sizeof(uint32_t))
                        : NULL};
}

void walls_create(Lattice *lattice) {
  const GridSetup *setup = lattice->setup;
  Device *device = lattice->device;
  Walls *walls = &lattice->walls;
  const size_t junctions = setup->junctions.surface_start[setup->scene->surfaces->len];
  const size_t grouped = setup->surface_start[setup_link_groups(setup->whole)];
  lattice->arguments.view.links = upload_links(setup, device);
  walls->junction_links = device_upload(device, setup->junctions.links, junctions * sizeof(uint32_t));
  walls->junction_parts = device_upload(device, setup->junctions.parts, junctions);
  walls->links_by_surface = device_upload(device, setup->links_by_surface, grouped * sizeof(uint32_t));
  walls->patches.list = device_upload_array(device, setup->walls.patches);
  if (!setup->walls.remote.any) return;
  walls->matching_points = lattice_remote_buffer(lattice, &setup->walls.remote, numerics_moments(&setup->numerics));
  walls->patches.packed = walls->matching_points.packed;
  walls->patches.send_list = walls->matching_points.cells;
}

void walls_free(Lattice *lattice) { remote_buffer_free(&lattice->walls.matching_points); }

void walls_fetch_matching_points(Lattice *lattice) {
  if (!lattice->walls.matching_points.exchange) return;
  const PatchArguments a = {lattice_view(lattice), lattice->walls.patches};
  lattice->kernels->pack_moments(lattice->device->main, lattice->setup->walls.remote.send_list->len, &a);
  remote_buffer_exchange(&lattice->walls.matching_points, lattice->device->main);
}
