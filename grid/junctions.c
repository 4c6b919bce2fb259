#include "grid/junctions.h"

#include "cpu/host_arrays.h"

int junction_surface(const Voxels *voxels, const Scene *scene, int directions, const ListedCell *listed, uint32_t link,
                     int axis) {
  const int own = voxels->surfaces[link];
  /* A link that a symmetry plane reflects past the wall does not push on it. */
  if (voxels->links[link].rule == RULE_SLIP && voxels->links[link].across != 7) return own;
  int surface = own;
  for (int a = 0; a < 3; a++) {
    int c[3] = {0, 0, 0};
    c[a] = stencil_velocity(directions, voxels->links[link].direction, a);
    if (!c[a]) continue;
    const int along = stencil_direction(directions, c[0], c[1], c[2]);
    g_assert(along >= 0);
    if (!(listed->cut >> along & 1)) {
      if (directions < 27 || a == axis) return own;
      continue;
    }
    const int met =
        voxels->surfaces[listed->first_link + (uint32_t)__builtin_popcount(listed->cut & ((1U << along) - 1))];
    const Boundary *boundary = scene_surface(scene, met)->boundary;
    if (boundary && boundary_is_open(boundary)) return own;
    if (a == axis) surface = met;
  }
  return surface;
}

typedef struct {
  uint32_t link;
  int surface, parts;
} Transfer;

static int by_surface(const void *a, const void *b) {
  return ((const Transfer *)a)->surface - ((const Transfer *)b)->surface;
}

Junctions junctions_find(const Voxels *voxels, const Scene *scene, int directions) {
  g_autoptr(GArray) transfers = g_array_new(false, false, sizeof(Transfer));
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++) {
    bool is_shared = false;
    FOR_EACH_LINK(l, listed) is_shared |= voxels->surfaces[l] != voxels->surfaces[listed->first_link];
    if (!is_shared || mask_is_copy(voxels->mask[listed->cell])) continue;
    FOR_EACH_LINK(l, listed)
      for (int axis = 0; axis < 3; axis++) {
        const int surface = junction_surface(voxels, scene, directions, listed, l, axis);
        const Transfer pair[] = {{l, surface, 1 << axis}, {l, voxels->surfaces[l], -(1 << axis)}};
        if (surface != voxels->surfaces[l]) g_array_append_vals(transfers, pair, 2);
      }
  }
  g_array_sort(transfers, by_surface);
  g_autofree uint32_t *counts = g_new0(uint32_t, scene->surfaces->len);
  Junctions junctions = {g_new(uint32_t, transfers->len + 1), NULL, g_new(int8_t, transfers->len + 1)};
  for (guint i = 0; i < transfers->len; i++) {
    const Transfer *transfer = &g_array_index(transfers, Transfer, i);
    junctions.links[i] = transfer->link;
    junctions.parts[i] = (int8_t)transfer->parts;
    counts[transfer->surface]++;
  }
  junctions.surface_start = host_scan(counts, scene->surfaces->len);
  return junctions;
}

void junctions_free(Junctions *junctions) {
  g_free(junctions->links);
  g_free(junctions->surface_start);
  g_free(junctions->parts);
}
