#include "models/heat/solids/chords.h"

typedef struct {
  double at;
  int entering; /* 1 or -1 */
} Crossing;

typedef struct {
  Ray ray;
  GArray *crossings;
} Search;

static void note_crossing(const Triangle *triangle, void *context) {
  const Search *s = context;
  Crossing crossing = {0, vec_dot(triangle_area(triangle), s->ray.step) < 0 ? 1 : -1};
  if (triangle->kind != TRIANGLE_IGNORED && triangle_crossing(triangle, s->ray.start, s->ray.step, 0, &crossing.at))
    g_array_append_val(s->crossings, crossing);
}

static int by_place(const void *a, const void *b) {
  const Crossing *one = a, *other = b;
  return one->at != other->at ? (one->at > other->at) - (one->at < other->at) : other->entering - one->entering;
}

void chords_find(const Obstacle *obstacle, Vec point, int axis, Chord range, GArray *chords) {
  g_autoptr(GArray) crossings = g_array_new(false, false, sizeof(Crossing));
  point.at[axis] = 0;
  Search s = {{point, vec(axis == 0, axis == 1, axis == 2), -1e12, 1e12}, crossings};
  if (obstacle->mesh) mesh_visit_ray(obstacle->mesh, &s.ray, note_crossing, &s);
  for (guint i = 0; obstacle->shifts && i < obstacle->shifts->len; i++) {
    Crossing ends[2] = {{0, 1}, {0, -1}};
    if (shape_crossing(&obstacle->shape, vec_sub(point, g_array_index(obstacle->shifts, Vec, i)), s.ray.step,
                       &ends[0].at, &ends[1].at))
      g_array_append_vals(crossings, ends, 2);
  }
  g_array_sort(crossings, by_place);
  g_array_set_size(chords, 0);
  int winding = 0;
  Chord chord = range;
  for (guint i = 0; i < crossings->len; i++) {
    const Crossing crossing = g_array_index(crossings, Crossing, i);
    if (!winding) chord.low = fmax(crossing.at, range.low);
    winding += crossing.entering;
    chord.high = fmin(crossing.at, range.high);
    if (!winding && chord.high > chord.low) g_array_append_val(chords, chord);
  }
}
