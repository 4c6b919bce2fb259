#include "models/heat/solids/solids.h"

#define LEAST_SQUARENESS 0.3 /* a piece that a face sees more obliquely is shortened */

/* A body that runs round a periodic axis joins itself. */
size_t solids_node_of(const Solids *solids, const SolidBody *body, const int at[3], int corner) {
  const Block *block = &solids->grid->voxels.block;
  size_t index = 0;
  for (int a = 2; a >= 0; a--) {
    const int along = at[a] + (corner >> a & 1);
    index =
        index * (size_t)(body->count[a] + 1) + (size_t)(block->periodic[a] && along == block->domain[a] ? 0 : along);
  }
  return index;
}

void solids_free(Solids *solids) {
  if (!solids->bodies) return;
  for (guint i = 0; i < solids->bodies->len; i++) g_free(g_array_index(solids->bodies, SolidBody, i).nodes);
  GArray *arrays[] = {solids->bodies, solids->volumes, solids->given, solids->places, solids->samples};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++) g_array_unref(arrays[i]);
  equations_free(&solids->conduction);
}

const SolidBody *solids_find(const Solids *solids, const Body *body) {
  for (guint i = 0; solids->bodies && i < solids->bodies->len; i++)
    if (g_array_index(solids->bodies, SolidBody, i).obstacle->body == body)
      return &g_array_index(solids->bodies, SolidBody, i);
  return NULL;
}

Stencil solids_stencil(const Solids *solids, const SolidBody *body, Vec point) {
  const int dimensions = solids->grid->c->dimensions;
  int at[3] = {0, 0, 0};
  double within[3], total = 0;
  for (int a = 0; a < dimensions; a++) {
    const double place = CLAMP(point.at[a] + 0.5 - body->low[a], 0, body->count[a]);
    at[a] = MIN((int)place, body->count[a] - 1);
    within[a] = place - at[a];
  }
  Stencil stencil = {0};
  for (int corner = 0; corner < 1 << dimensions; corner++) {
    const uint32_t node = body->nodes[solids_node_of(solids, body, at, corner)];
    double share = 1;
    for (int a = 0; a < dimensions; a++) share *= corner >> a & 1 ? within[a] : 1 - within[a];
    if (!node || share < 1e-9) continue;
    stencil.unknown[stencil.count] = node - 1;
    total += stencil.share[stencil.count++] = share;
  }
  for (int k = 0; k < stencil.count; k++) stencil.share[k] /= total;
  return stencil;
}

static double merge_stencil(Stencil *sum, const Stencil *more) {
  double added = 0;
  for (int k = 0; k < more->count; k++) {
    int slot = 0;
    while (slot < sum->count && sum->unknown[slot] != more->unknown[k]) slot++;
    if (slot == STENCIL_UNKNOWNS) continue;
    sum->count = MAX(sum->count, slot + 1);
    sum->unknown[slot] = more->unknown[k];
    sum->share[slot] += more->share[k];
    added += more->share[k];
  }
  return added;
}

/* Heat that left at single points would cool those, which is an error of first order. */
Stencil solids_stencil_of_side(const Solids *solids, const SolidBody *body, SurfacePoint middle, int axis,
                               double width) {
  const int dimensions = solids->grid->c->dimensions;
  const double squareness = copysign(fmax(fabs(middle.normal.at[axis]), LEAST_SQUARENESS), middle.normal.at[axis]);
  Stencil sum = {0};
  double total = 0;
  for (int ray = 0; ray < (dimensions == 2 ? 4 : 16); ray++) {
    Vec offset = vec(0, 0, 0);
    for (int k = 1, rest = ray; k < dimensions; k++, rest /= 4)
      offset.at[(axis + k) % dimensions] = width * (rest % 4 - 1.5) / 4;
    offset = vec_scale(offset, middle.normal.at[axis] / squareness);
    offset.at[axis] = -vec_dot(offset, middle.normal) / (middle.normal.at[axis] + copysign(1e-12, squareness));
    const Stencil one = solids_stencil(solids, body, vec_add(middle.point, offset));
    total += merge_stencil(&sum, &one);
  }
  for (int k = 0; k < sum.count; k++) sum.share[k] /= total;
  return sum;
}
