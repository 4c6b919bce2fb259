#include "grid/pores.h"

#include "cpu/backend.h"
#include "cpu/host_arrays.h"
#include "grid/components.h"
#include "lattice/bricks.h"

/* This block's fluid cells, labelled by their connected group within the block. */
typedef struct {
  uint32_t *places, *label; /* each fluid cell's place in the block, and its group */
  uint8_t *on_border;
  uint32_t count, groups; /* the numbers of fluid cells and of groups */
} Labels;

static Labels label_fluid(const Voxels *voxels) {
  const Block *block = &voxels->block;
  const Labelling *labelling = cpu_backend.labelling;
  g_autofree uint8_t *flags = g_malloc0(block_cells(block));
#pragma omp parallel for collapse(2)
  for (int z = 0; z < block->size[2]; z++)
    for (int y = 0; y < block->size[1]; y++) {
      uint8_t *row = flags + ((size_t)z * (size_t)block->size[1] + (size_t)y) * (size_t)block->size[0];
      FOR_EACH_SEGMENT(segment, block, 0, block->size[0], y, z)
        for (int x = 0; x < segment.count; x++)
          row[segment.x + x] = mask_is_fluid(voxels->mask[segment.cell + (uint32_t)x]);
    }
  Labels labels;
  labels.places = host_compact(flags, 1, block_cells(block), &labels.count);
  const size_t count = labels.count;
  g_autofree uint32_t *parent = g_new(uint32_t, count), *order = g_new(uint32_t, count),
                      *is_root = g_new(uint32_t, count);
  LabelArguments a = {.block = *block,
                      .flags = flags,
                      .list = labels.places,
                      .count = labels.count,
                      .parent = parent,
                      .order = order,
                      .is_root = is_root};
  labels.label = g_new(uint32_t, count);
  labels.on_border = g_malloc(count);
  a.label = labels.label;
  a.on_border = labels.on_border;
  labelling->start(NULL, count, &a);
  labelling->join(NULL, count, &a);
  labelling->find_roots(NULL, count, &a);
  g_autofree uint32_t *roots_before = host_scan(is_root, count);
  a.roots_before = roots_before;
  labelling->number(NULL, count, &a);
  labels.groups = roots_before[count];
  return labels;
}

/* Returns a new array of the domain's faces that each group touches, a bit each. Also appends the block's border cells
 * to `borders`. */
static uint8_t *find_touches(const Labels *labels, const Block *block, const Frame *frame, uint64_t first_group,
                             GArray *borders) {
  const CellSet all = cell_set_of_block(block);
  uint8_t *touches = g_malloc0((size_t)labels->groups + 1);
  for (uint32_t i = 0; i < labels->count; i++) {
    int at[3];
    cell_set_coordinates(&all, labels->places[i], at);
    for (int a = 0; a < frame->dimensions; a++)
      touches[labels->label[i]] |=
          (uint8_t)(((block->first[a] + at[a] == 0) | (block->first[a] + at[a] == block->domain[a] - 1) << 1) << 2 * a);
    if (!labels->on_border[i]) continue;
    const Border border = cluster_border(frame, block, 1, labels->places[i], first_group + labels->label[i]);
    g_array_append_val(borders, border);
  }
  return touches;
}

/* Overwrites the faces that each group touches with the axes that its cluster spans. */
static void find_spans(uint8_t *touches, size_t groups, Border *borders, size_t border_count, const Frame *frame) {
  g_autofree Member *members = groups_join(groups, borders, border_count, frame);
  g_autofree uint8_t *of_root = g_malloc0(groups + 1);
  int periods[3];
  for (uint32_t g = 0; g < groups; g++) of_root[group_root(members, g, periods)] |= touches[g];
  for (uint32_t g = 0; g < groups; g++) {
    const uint32_t root = group_root(members, g, periods);
    touches[g] = (uint8_t)members[root].endless;
    for (int a = 0; a < 3; a++)
      touches[g] |= (uint8_t)((!frame->periodic[a] && (of_root[root] >> 2 * a & 3) == 3) << a);
  }
}

static void make_solid(uint8_t *mask) { *mask = (*mask & MASK_COPY) | DYNAMICS_SOLID | MASK_SKIP; }

/* Makes solid the halo cells whose cluster spans none of `axes`. Each fluid cell of the halo is a border cell of some
 * block, so `borders` gives its group. */
static void prune_halo(Voxels *voxels, const Frame *frame, const Border *borders, size_t count, const uint8_t *spans,
                       int axes) {
  const Block *block = &voxels->block;
#pragma omp parallel for
  for (int z = -block->halo[2]; z < block->size[2] + block->halo[2]; z++)
    for (int y = -1; y <= block->size[1]; y++) {
      const bool in_face = y < 0 || y == block->size[1] || z < 0 || z == block->size[2];
      for (int x = -1; x <= block->size[0]; x += in_face ? 1 : block->size[0] + 1) {
        int at[3] = {block->first[0] + x, block->first[1] + y, block->first[2] + z};
        const Border *border = block_wrap(block, at) ? border_at(borders, count, frame, at, 1) : NULL;
        if (border && !(spans[border->group] & axes)) make_solid(&voxels->mask[block_index(block, x, y, z)]);
      }
    }
}

static Frame frame_of(const Block *block) {
  return (Frame){{block->domain[0], block->domain[1], block->domain[2]},
                 {block->periodic[0], block->periodic[1], block->periodic[2]},
                 2 + block->halo[2]};
}

static void labels_free(const Labels *labels) {
  g_free(labels->places);
  g_free(labels->label);
  g_free(labels->on_border);
}

static int by_place(const void *a, const void *b) {
  return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

void pores_spread_flags(const Voxels *voxels, const World *world, bool *flags) {
  const Block *block = &voxels->block;
  const Frame frame = frame_of(block);
  const Labels labels = label_fluid(voxels);
  uint64_t groups;
  const uint64_t first_group = world_count_before(world, labels.groups, &groups);
  g_autoptr(GArray) own_borders = g_array_new(false, false, sizeof(Border));
  g_free(find_touches(&labels, block, &frame, first_group, own_borders));
  size_t bytes;
  g_autofree Border *borders = world_all_gather(world, own_borders->data, own_borders->len * sizeof(Border), &bytes);
  g_autofree Member *members = groups_join(groups, borders, bytes / sizeof(Border), &frame);
  g_autofree uint32_t *roots = g_new0(uint32_t, voxels->cell_count + 1);
  g_autofree uint64_t *flagged = g_new0(uint64_t, groups + 1);
  for (uint32_t listed = 0; listed < voxels->cell_count; listed++) {
    int at[3], periods[3];
    block_coordinates(block, voxels->cells[listed].cell, at);
    const uint32_t place = (uint32_t)box_place(box_of_domain(block->size), at);
    const uint32_t *found = bsearch(&place, labels.places, labels.count, sizeof place, by_place);
    roots[listed] = group_root(members, (uint32_t)(first_group + labels.label[found - labels.places]), periods);
    flagged[roots[listed]] |= flags[listed];
  }
  world_max_words(world, flagged, groups);
  for (uint32_t i = 0; i < voxels->cell_count; i++) flags[i] = flagged[roots[i]];
  labels_free(&labels);
}

Pores pores_find(Voxels *voxels, const World *world, int axes) {
  const Block *block = &voxels->block;
  const Frame frame = frame_of(block);
  const Labels labels = label_fluid(voxels);
  uint64_t groups;
  const uint64_t first_group = world_count_before(world, labels.groups, &groups);
  g_autoptr(GArray) own_borders = g_array_new(false, false, sizeof(Border));
  g_autofree uint8_t *touches = find_touches(&labels, block, &frame, first_group, own_borders);
  size_t bytes;
  g_autofree uint8_t *spans = world_all_gather(world, touches, labels.groups, &bytes);
  g_autofree Border *borders = world_all_gather(world, own_borders->data, own_borders->len * sizeof(Border), &bytes);
  find_spans(spans, groups, borders, bytes / sizeof(Border), &frame);

  Pores pores = {0};
  const CellSet all = cell_set_of_block(block);
  for (uint32_t i = 0; i < labels.count; i++) {
    const uint8_t spanned = spans[first_group + labels.label[i]];
    pores.cells[spanned]++;
    if (!axes || spanned & axes) continue;
    int at[3];
    cell_set_coordinates(&all, labels.places[i], at);
    make_solid(&voxels->mask[block_index(block, at[0], at[1], at[2])]);
  }
  if (axes) prune_halo(voxels, &frame, borders, bytes / sizeof(Border), spans, axes);
  world_sum(world, pores.cells, G_N_ELEMENTS(pores.cells));
  voxels->fluid_cells = pores_spanning(&pores, axes);
  labels_free(&labels);
  return pores;
}
