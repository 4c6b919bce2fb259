#include "solver/diffusion/pore_list.h"

#include "cpu/host_arrays.h"

typedef struct {
  int conductance, source;
  int of_box[BOX_CONDUCTANCES];
  int half_faces; /* its share of the faces across the axis */
} Equation;

/* The conductance is 0 for a solid cell. */
static Equation equation_of(const GridSetup *grid, const BoxLayout *boxes, int axis, const int at[3]) {
  const Block *block = &grid->voxels.block;
  const uint32_t cell = block_index(block, at[0], at[1], at[2]);
  Equation e = {0};
  if (!mask_is_fluid(grid->voxels.mask[cell])) return e;
  const Neighbours around = block_neighbours(block, cell);
  UNROLLED(face, 6) {
    const int a = face / 2, side = face % 2 ? 1 : -1;
    if (a >= grid->c->dimensions) continue;
    const int beyond = block_global_coordinate(block, a, at[a] + side);
    const bool is_end = beyond < 0 && a == axis,
               is_open = beyond >= 0 && mask_is_fluid(grid->voxels.mask[neighbour_across(&around, face)]);
    e.conductance += is_open + 2 * is_end;
    e.of_box[TO_ENDS] += 2 * is_end;
    e.of_box[a] += is_open && side > 0 && !(beyond & (boxes->width - 1));
    if (a != axis) continue;
    e.source -= side * (is_open || is_end);
    e.half_faces += is_open || is_end;
  }
  return e;
}

static uint32_t *find_row_starts(const GridSetup *grid, const BoxLayout *boxes, int axis) {
  const int *size = grid->voxels.block.size, rows = size[1] * size[2];
  g_autofree uint32_t *counts = g_new0(uint32_t, rows);
#pragma omp parallel for
  for (int row = 0; row < rows; row++)
    for (int x = 0; x < size[0]; x++)
      counts[row] += equation_of(grid, boxes, axis, (int[]){x, row % size[1], row / size[1]}).conductance > 0;
  return host_scan(counts, (size_t)rows);
}

PoreList pore_list_create(const GridSetup *grid, int axis) {
  PoreList p = {grid->voxels.block};
  p.block.halo[0] = 1;
  block_lay_out(&p.block, 1);
  p.boxes = box_layout(&p.block);
  const int *size = p.block.size, *first = p.block.first, rows = size[1] * size[2];
  const size_t entries = p.boxes.boxes * BOX_CONDUCTANCES;
  g_autofree uint32_t *starts = find_row_starts(grid, &p.boxes, axis);
  g_autofree uint64_t *of_boxes = g_new0(uint64_t, entries);
  p.count = starts[rows];
  p.cell = g_new(uint32_t, p.count);
  p.box = g_new(uint16_t, p.count);
  p.conductance = g_new(uint8_t, p.count);
  p.source = g_new(double, p.count);
  uint64_t half_faces = 0;
#pragma omp parallel for reduction(+ : half_faces)
  for (int row = 0; row < rows; row++) {
    size_t pore = starts[row];
    for (int at[3] = {0, row % size[1], row / size[1]}; at[0] < size[0]; at[0]++) {
      const Equation e = equation_of(grid, &p.boxes, axis, at);
      if (!e.conductance) continue;
      const uint16_t box = box_of_cell(&p.boxes, (int[]){first[0] + at[0], first[1] + at[1], first[2] + at[2]});
      p.cell[pore] = block_index(&p.block, at[0], at[1], at[2]);
      p.box[pore] = box;
      p.conductance[pore] = (uint8_t)e.conductance;
      p.source[pore++] = e.source;
      half_faces += (uint64_t)e.half_faces;
      for (size_t k = 0; k < BOX_CONDUCTANCES; k++)
        if (e.of_box[k])
          __atomic_fetch_add(&of_boxes[(size_t)box * BOX_CONDUCTANCES + k], (uint64_t)e.of_box[k], __ATOMIC_RELAXED);
    }
  }
  world_sum(grid->world, &half_faces, 1);
  world_sum(grid->world, of_boxes, entries);
  p.dissipation = (double)half_faces / 2;
  p.box_conductances = g_new(double, entries);
  for (size_t i = 0; i < entries; i++) p.box_conductances[i] = (double)of_boxes[i];
  return p;
}

void pore_list_free(PoreList *p) {
  void *arrays[] = {p->cell, p->box, p->conductance, p->source, p->box_conductances};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_free(arrays[i]);
}
