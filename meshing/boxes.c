#include "meshing/boxes.h"

#define LEAST_SAVING 0.25 /* a cut must save this share of a box's volume */

Bounds box_in_domain(const Case *c, Bounds box) {
  for (int a = 0; a < c->dimensions; a++) {
    box.low.at[a] = MAX(box.low.at[a], c->domain.origin.at[a]);
    box.high.at[a] = MIN(box.high.at[a], c->domain.origin.at[a] + c->domain.size.at[a]);
  }
  if (c->dimensions == 2) box.low.at[2] = box.high.at[2] = 0;
  return box;
}

double volume_in_domain(const Case *c, Bounds box) {
  box = box_in_domain(c, box);
  double volume = 1;
  for (int a = 0; a < c->dimensions; a++) volume *= MAX(0, box.high.at[a] - box.low.at[a]);
  return volume;
}

/* Appends the pieces of `box` that lie outside `other`. */
static void add_pieces_outside(const Case *c, Bounds box, Bounds other, GArray *pieces) {
  for (int a = 0; a < c->dimensions; a++)
    if (box.low.at[a] >= other.high.at[a] || box.high.at[a] <= other.low.at[a]) {
      boxes_add(pieces, box);
      return;
    }
  for (int a = 0; a < c->dimensions; a++) {
    Bounds below = box, above = box;
    below.high.at[a] = box.low.at[a] = MAX(box.low.at[a], other.low.at[a]);
    above.low.at[a] = box.high.at[a] = MIN(box.high.at[a], other.high.at[a]);
    if (below.high.at[a] > below.low.at[a]) boxes_add(pieces, below);
    if (above.high.at[a] > above.low.at[a]) boxes_add(pieces, above);
  }
}

double volume_of_union(const Case *c, const GArray *boxes) {
  double volume = 0;
  g_autoptr(GArray) pieces = boxes_create();
  for (guint i = 0; i < boxes->len; i++) {
    g_array_set_size(pieces, 0);
    boxes_add(pieces, boxes_at(boxes, i));
    for (guint earlier = 0; earlier < i; earlier++) {
      const guint count = pieces->len;
      for (guint k = 0; k < count; k++) add_pieces_outside(c, boxes_at(pieces, k), boxes_at(boxes, earlier), pieces);
      g_array_remove_range(pieces, 0, count);
    }
    for (guint k = 0; k < pieces->len; k++) volume += volume_in_domain(c, boxes_at(pieces, k));
  }
  return volume;
}

/* Consecutive places, and their best cut in two. */
typedef struct {
  Bounds *places;
  guint count, below_cut;
  int axis;
  double saving;
} Cluster;

static int compare_middles(const void *one, const void *other, void *axis) {
  const Bounds *p = one, *q = other;
  const int a = *(int *)axis;
  const double difference = p->low.at[a] + p->high.at[a] - (q->low.at[a] + q->high.at[a]);
  return (difference > 0) - (difference < 0);
}

static void sort_along(Cluster *cluster, int axis) {
  g_qsort_with_data(cluster->places, (int)cluster->count, sizeof(Bounds), compare_middles, &axis);
}

static Cluster cluster_of(const Case *c, Bounds *places, guint count) {
  Cluster cluster = {places, count};
  g_autofree double *above = g_new0(double, count + 1);
  for (int a = 0; a < c->dimensions; a++) {
    sort_along(&cluster, a);
    Bounds upper = bounds_empty(), lower = bounds_empty();
    for (guint i = count; i-- > 0;) above[i] = volume_in_domain(c, upper = bounds_around(upper, places[i]));
    for (guint i = 1; i < count; i++) {
      lower = bounds_around(lower, places[i - 1]);
      const double saving = above[0] - volume_in_domain(c, lower) - above[i];
      if (saving > MAX(cluster.saving, LEAST_SAVING * above[0])) cluster = (Cluster){places, count, i, a, saving};
    }
  }
  return cluster;
}

/* Cuts from the top down, as Berger and Rigoutsos (1991) do, but always where the most volume is saved. */
GArray *boxes_around(const Case *c, GArray *places, guint most) {
  g_autofree Cluster *clusters = g_new0(Cluster, most);
  guint count = places->len > 0;
  clusters[0] = cluster_of(c, (Bounds *)places->data, places->len);
  while (count < most) {
    Cluster *best = clusters;
    for (guint i = 1; i < count; i++) best = clusters[i].saving > best->saving ? &clusters[i] : best;
    if (best->saving == 0) break;
    sort_along(best, best->axis);
    clusters[count++] = cluster_of(c, best->places + best->below_cut, best->count - best->below_cut);
    *best = cluster_of(c, best->places, best->below_cut);
  }
  GArray *boxes = boxes_create();
  for (guint i = 0; i < count; i++) {
    Bounds box = bounds_empty();
    for (guint k = 0; k < clusters[i].count; k++) box = bounds_around(box, clusters[i].places[k]);
    boxes_add(boxes, box);
  }
  return boxes;
}
