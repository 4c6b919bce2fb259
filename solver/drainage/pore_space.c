#include "solver/drainage/pore_space.h"

#include "lattice/stencil.h"

void pore_space_number(PoreSpace *s, const bool *is_pore) {
  const size_t cells = pore_space_cells(s);
  s->count = 0;
  for (size_t cell = 0; cell < cells; cell++) s->count += is_pore[cell];
  s->index = g_new(uint32_t, cells);
  s->cell = g_new(uint32_t, s->count);
  for (uint32_t cell = 0, pore = 0; cell < cells; cell++) {
    s->index[cell] = is_pore[cell] ? pore : PORE_WALL;
    if (is_pore[cell]) s->cell[pore++] = cell;
  }
}

void pore_space_free(PoreSpace *s) {
  g_clear_pointer(&s->index, g_free);
  g_clear_pointer(&s->cell, g_free);
}

uint32_t pore_space_neighbour(const PoreSpace *s, const int at[3], int direction) {
  int c[3], open_faces = 0;
  UNROLLED(a, 3) c[a] = stencil_velocity(PORE_DIRECTIONS, direction, a);
  const uint32_t pore = pore_space_at(s, at[0] + c[0], at[1] + c[1], at[2] + c[2]);
  if (pore == PORE_WALL) return PORE_WALL;
  UNROLLED(a, 3) {
    if (c[a] && !open_faces) open_faces += pore_space_across(s, at, 2 * a + (c[a] > 0)) != PORE_WALL;
  }
  if (!open_faces) return PORE_WALL;
  return (unsigned)(at[2] + c[2]) < (unsigned)s->size[2] ? pore : pore | PORE_MIRRORED;
}

void pore_space_flood(const PoreSpace *s, const bool *is_open, bool *is_reached) {
  g_autofree uint32_t *waiting = g_new(uint32_t, s->count);
  size_t count = 0;
  for (uint32_t pore = 0; pore < s->count; pore++)
    if (is_reached[pore]) waiting[count++] = pore;
  while (count) {
    int at[3];
    pore_space_locate(s, waiting[--count], at);
    UNROLLED(face, 6) {
      const uint32_t next = pore_space_across(s, at, face);
      if (next == PORE_WALL || !is_open[next] || is_reached[next]) continue;
      is_reached[next] = true;
      waiting[count++] = next;
    }
  }
}

size_t pore_space_first_of_slice(const PoreSpace *s, int z) {
  const size_t cell = (size_t)z * (size_t)s->size[0] * (size_t)s->size[1];
  size_t low = 0, high = s->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (s->cell[middle] < cell)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Flags the chosen pores that join the slice `first_slice` to the last. The flags are for the cells from that slice on,
 * after `lead` slices that are left empty. */
static bool *find_spanning(const PoreSpace *s, const bool *is_chosen, int first_slice, size_t lead) {
  const size_t slice = (size_t)s->size[0] * (size_t)s->size[1], cells = pore_space_cells(s),
               skipped = (size_t)first_slice * slice;
  g_autofree bool *is_open = g_new(bool, s->count), *is_reached = g_new0(bool, s->count);
  for (size_t pore = 0; pore < s->count; pore++) {
    is_open[pore] = s->cell[pore] >= skipped && (!is_chosen || is_chosen[pore]);
    is_reached[pore] = is_open[pore] && s->cell[pore] < skipped + slice;
  }
  pore_space_flood(s, is_open, is_reached);
  for (size_t pore = 0; pore < s->count; pore++) {
    is_open[pore] = is_reached[pore];
    is_reached[pore] &= s->cell[pore] >= cells - slice;
  }
  pore_space_flood(s, is_open, is_reached);
  bool *spans = g_new0(bool, lead *slice + cells - skipped);
  for (size_t pore = 0; pore < s->count; pore++)
    if (is_reached[pore]) spans[lead * slice + s->cell[pore] - skipped] = true;
  return spans;
}

PoreSpace pore_space_part(const PoreSpace *whole, const bool *is_chosen, int first_slice) {
  g_autofree bool *spans = find_spanning(whole, is_chosen, first_slice, 0);
  PoreSpace part = *whole;
  part.size[2] -= first_slice;
  part.first_inside = 0;
  pore_space_number(&part, spans);
  return part;
}

static bool *gather_mask(const PoreSpace *s, const GridSetup *grid) {
  const Block *block = &grid->voxels.block;
  size_t stride[3];
  for (size_t a = 0, step = 1; a < 3; step *= (size_t)s->size[a++]) stride[s->scan_axis[a]] = step;
  bool *is_pore = g_new0(bool, pore_space_cells(s));
#pragma omp parallel for
  for (int z = 0; z < block->size[2]; z++)
    for (int y = 0; y < block->size[1]; y++)
      for (int x = 0; x < block->size[0]; x++)
        is_pore[(size_t)(block->first[0] + x) * stride[0] + (size_t)(block->first[1] + y) * stride[1] +
                (size_t)(block->first[2] + z) * stride[2]] =
            mask_is_fluid(grid->voxels.mask[block_index(block, x, y, z)]);
  world_merge(grid->world, is_pore, pore_space_cells(s));
  return is_pore;
}

bool pore_space_create(PoreSpace *s, const GridSetup *grid, int axis, Error *error) {
  const Block *block = &grid->voxels.block;
  *s = (PoreSpace){.dimensions = grid->c->dimensions, .scan_axis = {axis == 0, axis == 2 ? 1 : 2, axis}};
  for (int a = 0; a < 3; a++) s->size[a] = block->domain[s->scan_axis[a]];
  for (int a = 0; a < 2; a++) s->periodic[a] = block->periodic[s->scan_axis[a]] || s->scan_axis[a] >= s->dimensions;
  const size_t slice = (size_t)s->size[0] * (size_t)s->size[1];
  if (pore_space_cells(s) + INLET_SLICES * slice >= PORE_WALL)
    return error_set(error, STATUS_RESOURCES, "drainage takes at most 1,000 million cells; crop the scan");
  g_autofree bool *is_pore = gather_mask(s, grid);
  pore_space_number(s, is_pore);
  g_autofree bool *spans = find_spanning(s, NULL, 0, INLET_SLICES);
  pore_space_free(s);
  for (size_t cell = 0; cell < INLET_SLICES * slice; cell++) {
    spans[cell] = spans[INLET_SLICES * slice + cell % slice];
    s->first_inside += spans[cell];
  }
  s->size[2] += INLET_SLICES;
  pore_space_number(s, spans);
  return true;
}
