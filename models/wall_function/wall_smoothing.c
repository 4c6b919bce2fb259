/* At an edge or a tight bend, a cell's piece of wall does not quite face along its normal, and the stream would meet a
 * step there. Such errors come in opposite pairs, so Jacobi's sweeps cancel them by apertures between neighbours. */
#include "models/wall_function/draft_cell.h"

enum { SMOOTHING_SWEEPS = 32 };
#define LEAST_AREA 5e-4 /* a smaller aperture is not worth its time */

/* A wall cell at the other end of an open link. */
typedef struct {
  guint patch; /* its first */
  float weight;
} Beside;

/* Returns the first of a cell's patches that lies under it, or NULL if the cell is past the edges of all. */
static const NearPatch *patch_under(const NearPatch *first, const NearPatch *end) {
  while (first < end && first->is_past_edge) first++;
  return first < end ? first : NULL;
}

/* Whether two open links join a cell to its neighbour, as they do round the end of a thin wall. */
static bool has_detour(int stencil, const NearPatch *from, const NearPatch *to, const int offset[3]) {
  for (int i = 0; i < stencil; i++) {
    int back[3], length = 0;
    for (int a = 0; a < 3; a++) {
      back[a] = stencil_velocity(stencil, i, a) - offset[a];
      length += back[a] * back[a];
    }
    if (from->cut >> i & 1 || length > (stencil == 19 ? 2 : 3)) continue;
    if (!(to->cut >> stencil_direction(stencil, back[0], back[1], back[2]) & 1)) return true;
  }
  return false;
}

/* Ghost cells lack some of their apertures, so only leaves are listed. Cells round a corner are left out too,
 * or the stream would be led round it. */
static void list_beside(const NearPatches *near, DraftCell *draft, GArray *beside) {
  const int stencil = near->grid->numerics.variant.directions;
  const NearPatch *own = near_patch(near, draft->cell.first_patch), *end = near_patch(near, draft->cell.end_patch);
  const NearPatch *under = patch_under(own, end);
  draft->first_beside = beside->len;
  for (int i = 0; i < stencil && own->is_leaf; i++) {
    const int offset[3] = {stencil_velocity(stencil, i, 0), stencil_velocity(stencil, i, 1),
                           stencil_velocity(stencil, i, 2)};
    const NearPatch *other = near_patches_at(near, own, offset, &end);
    if (other == end || other == own || !other->is_leaf) continue;
    if (own->cut >> i & 1 && (other->mirrored || !has_detour(stencil, own, other, offset))) continue;
    const NearPatch *under_other = patch_under(other, end);
    if (under && under_other && fabs(vec_dot(under->normal, under_other->normal)) < CORNER_TURN) continue;
    const Beside found = {(guint)(other - near_patch(near, 0)),
                          (float)(stencil_weight(stencil, i) / (1 - stencil_weight(stencil, stencil / 2)))};
    g_array_append_val(beside, found);
  }
  draft->end_beside = beside->len;
}

static Vec area_towards(const DraftCell *draft, Beside other, const Vec *potentials) {
  return vec_scale(vec_sub(potentials[draft->cell.first_patch], potentials[other.patch]), other.weight);
}

void wall_smoothing_apply(const NearPatches *near, GArray *drafts) {
  g_autoptr(GArray) beside = g_array_new(false, false, sizeof(Beside));
  DraftCell *const first = (DraftCell *)(void *)drafts->data, *const end = first + drafts->len;
  g_autofree Vec *potentials = g_new0(Vec, near->patches->len + 1), *errors = g_new0(Vec, drafts->len + 1);
  for (DraftCell *draft = first; draft < end; draft++) list_beside(near, draft, beside);
  for (int sweep = 0; sweep < SMOOTHING_SWEEPS; sweep++) {
#pragma omp parallel for
    for (guint i = 0; i < drafts->len; i++) {
      Vec wall = first[i].wall;
      for (guint k = first[i].first_beside; k < first[i].end_beside; k++)
        wall = vec_sub(wall, area_towards(&first[i], g_array_index(beside, Beside, k), potentials));
      errors[i] = matrix_times(first[i].smoothed, wall);
    }
    for (guint i = 0; i < drafts->len; i++)
      potentials[first[i].cell.first_patch] = vec_add(potentials[first[i].cell.first_patch], errors[i]);
    near_patches_share(near, potentials);
  }
#pragma omp parallel for
  for (DraftCell *draft = first; draft < end; draft++)
    for (guint k = draft->first_beside; k < draft->end_beside; k++) {
      const Beside other = g_array_index(beside, Beside, k);
      if (vec_length(area_towards(draft, other, potentials)) < LEAST_AREA) continue;
      apertures_add(near, draft->apertures,
                    (DraftAperture){near_patch(near, other.patch), area_towards(draft, other, potentials)});
      draft->wall = vec_sub(draft->wall, area_towards(draft, other, potentials));
    }
}
