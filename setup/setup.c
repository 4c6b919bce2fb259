#include "setup/setup.h"

void setup_declare_field(Setup *setup, ModelField field) {
  g_assert(field.index < MAX_MODEL_FIELDS);
  for (int k = 0; k < setup->field_count; k++) g_assert(setup->fields[k].index != field.index);
  int place = setup->field_count++;
  for (; place > 0 && field.is_transported && !setup->fields[place - 1].is_transported; place--)
    setup->fields[place] = setup->fields[place - 1];
  setup->fields[place] = field;
}

int setup_transported_fields(const Setup *setup) {
  int count = 0;
  while (count < setup->field_count && setup->fields[count].is_transported) count++;
  return count;
}

CellCounts setup_cell_counts(const Setup *setup) {
  CellCounts counts = {0};
  FOR_EACH_GRID(grid, setup) {
    const double fluid = (double)grid->voxels.fluid_cells;
    counts.cells += grid_leaf_count(grid->voxels.grid);
    counts.fluid_cells += fluid;
    counts.fluid_volume += fluid * numerics_cell_share(&grid->numerics);
    counts.updates += ldexp(fluid, grid->numerics.level);
  }
  counts.true_volume = counts.fluid_volume;
  for (int a = 0; a < 3; a++) counts.true_volume *= 1 + case_wall_offset(setup->c, a) / setup->grids->numerics.cells[a];
  return counts;
}

double setup_imbalance(const Setup *setup) {
  double most = 0, mean = 0;
  FOR_EACH_GRID(grid, setup) {
    most += ldexp(grid->most_work, grid->numerics.level);
    mean += ldexp(grid->mean_work, grid->numerics.level);
  }
  return mean > 0 ? MAX(most / mean - 1, 0) : 0;
}

/* The weights of the links that cross a unit area add up to 1/6. */
double setup_link_area(const Setup *setup, bool (*counts)(const Surface *surface)) {
  double area = 0;
  FOR_EACH_GRID(grid, setup) {
    const Voxels *voxels = &grid->voxels;
    uint64_t weights = 0; /* in 216ths, so that the sum does not depend on the ranks */
    for (uint32_t l = 0; l < voxels->link_count; l++)
      if (counts(scene_surface(grid->scene, voxels->surfaces[l])) && !mask_is_copy(voxels->mask[voxels->links[l].cell]))
        weights +=
            (uint64_t)lround(216 * stencil_weight(grid->numerics.variant.directions, voxels->links[l].direction));
    world_sum(setup->world, &weights, 1);
    area += ldexp((double)weights / 36, -grid->numerics.level * (setup->c->dimensions - 1));
  }
  return area;
}

double setup_host_bytes(const Setup *setup) {
  size_t bytes = 0;
  FOR_EACH_GRID(grid, setup) {
    const Voxels *voxels = &grid->voxels;
    bytes += voxels->block.length + voxels->link_count * (sizeof(Link) + sizeof(uint16_t) + sizeof(uint32_t)) +
             grid->listed_count * (sizeof(ListedCell) + sizeof(uint32_t)) +
             grid->values.values->len * sizeof(LinkValue) +
             grid->walls.patches->len * (sizeof(Patch) + sizeof(PatchPlace));
  }
  return (double)bytes;
}
