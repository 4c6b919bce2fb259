#include "output/pictures/wall_samples.h"

#include "output/surface_output.h"

static void cell_of(const Output *part, const SurfacePatch *patch, int at[3]) {
  uint64_t place = patch->key / MAX_DIRECTIONS;
  if (patch->key & MOVING_PATCH) {
    const Block *block = output_block(part);
    for (int a = 0; a < 3; a++) {
      const double ahead = round(patch->point.at[a] + 0.7 * patch->normal.at[a]);
      at[a] = (int)CLAMP(ahead, block->extent.low[a] - 1, block->extent.high[a]);
    }
    return;
  }
  for (int a = 0; a < 3; a++) {
    at[a] = (int)(place % (uint64_t)output_numerics(part)->cells[a]);
    place /= (uint64_t)output_numerics(part)->cells[a];
  }
}

/* The grid has a margin of empty points, so that the outermost samples do not reach beyond their cells. */
static void point_of(const Output *part, const SurfacePatch *patch, int at[3]) {
  cell_of(part, patch, at);
  for (int a = 0; a < 3; a++) at[a] += 1 - output_block(part)->extent.low[a];
}

static SampleGrid create_grid(const Output *part, int channels) {
  const GridPatches patches = surface_output_patches(part);
  const Units *units = &output_numerics(part)->units;
  const Box extent = output_block(part)->extent;
  int count[3], at[3];
  for (int a = 0; a < 3; a++) count[a] = patches.count ? extent.high[a] - extent.low[a] + 2 : 0;
  const Vec origin = vec_sub(units_to_point(units, vec_sub(vec_of_ints(extent.low), vec(1, 1, 1))), units->origin);
  SampleGrid grid = sample_grid_create(origin, units->spacing, count, channels);
  for (size_t i = 0; i < patches.count; i++) {
    point_of(part, &patches.patches[i], at);
    sample_grid_claim(&grid, at, 1);
  }
  sample_grid_allocate(&grid);
  return grid;
}

void wall_samples_update(SampledField *field, const Output *walls) {
  int channels = 0, at[3];
  for (int q = 0; q < walls->quantity_count; q++) channels += walls->quantities[q].channels.count;
  if (!field->grids || output_setup(walls)->c->moving_bodies->len) {
    sampled_field_free(field);
    *field = (SampledField){g_new(SampleGrid, output_setup(walls)->hierarchy.count)};
    FOR_EACH_PART(part, walls) field->grids[field->count++] = create_grid(part, channels);
  }
  const double *value = surface_output_rows(walls);
  FOR_EACH_PART(part, walls) {
    const GridPatches patches = surface_output_patches(part);
    for (size_t i = 0; i < patches.count; i++) {
      point_of(part, &patches.patches[i], at);
      float *to = sample_grid_at(&field->grids[output_grid(part)], at[0], at[1], at[2]);
      for (const Quantity *q = part->quantities; q < part->quantities + part->quantity_count; q++)
        for (int c = 0; c < q->channels.count; c++, to += TILE_POINTS) *to = (float)(*value++ - q->offset);
    }
  }
}
