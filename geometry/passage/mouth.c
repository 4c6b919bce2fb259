#include "geometry/passage/mouth.h"

#define LEAST_PIXEL 0.5
enum { MOST_REACH = 400 }; /* in pixels from the middle of the grid */

/* Where walls cut the line from a pixel to the next, as fractions of it. If none does, first > last. */
typedef struct {
  float first, last;
} Cuts;

typedef struct {
  Mouth *mouth;
  Cuts *cuts[2]; /* for each pixel, along each axis of the grid */
} Section;

static int middle_of(const Mouth *m) { return m->count / 2; }

static Vec point_at(const Mouth *m, double i, double j) {
  return vec_along(vec_along(m->centre, m->along[0], i - middle_of(m)), m->along[1], j - middle_of(m));
}

/* Returns a point's place on the grid, and its height above the cut. */
static Vec on_grid(const Mouth *m, Vec point) {
  const Vec offset = vec_sub(point, m->centre);
  const double squared = vec_dot(m->along[0], m->along[0]);
  return vec(middle_of(m) + vec_dot(offset, m->along[0]) / squared,
             middle_of(m) + vec_dot(offset, m->along[1]) / squared, vec_dot(offset, m->normal) + MOUTH_DEPTH);
}

static void cut_lines(const Section *s, const Vec ends[2], int axis) {
  const int across = 1 - axis, count = s->mouth->count;
  const double from = ends[0].at[across], to = ends[1].at[across];
  for (int line = (int)CLAMP(ceil(MIN(from, to)), 0, count); line < count && line < MAX(from, to); line++) {
    const double at = ends[0].at[axis] + (line - from) / (to - from) * (ends[1].at[axis] - ends[0].at[axis]);
    if (at < 0 || at >= count) continue;
    Cuts *cuts = &s->cuts[axis][axis ? (int)at * count + line : line * count + (int)at];
    cuts->first = MIN(cuts->first, (float)(at - floor(at)));
    cuts->last = MAX(cuts->last, (float)(at - floor(at)));
  }
}

static void cut_triangle(const Triangle *triangle, void *context) {
  const Section *s = context;
  Triangle flat = {0};
  Vec ends[2];
  for (int k = 0; k < 3; k++) flat.corner[k] = on_grid(s->mouth, triangle->corner[k]);
  if (!triangle_section(&flat, ends)) return;
  for (int axis = 0; axis < 2; axis++) cut_lines(s, ends, axis);
}

static Section section_create(Mouth *m, const Mesh *mesh) {
  const size_t pixels = (size_t)m->count * (size_t)m->count;
  Section s = {m, {g_new(Cuts, pixels), g_new(Cuts, pixels)}};
  for (size_t i = 0; i < pixels; i++) s.cuts[0][i] = s.cuts[1][i] = (Cuts){1, 0};
  Bounds box = bounds_empty();
  for (int k = 0; k < 4; k++) bounds_include(&box, point_at(m, (k & 1) * m->count, (k >> 1) * m->count));
  box = bounds_grown(box, 2 * MOUTH_DEPTH);
  mesh_visit(mesh, &box, cut_triangle, &s);
  return s;
}

/* Marks the pixels that are connected to the middle one. Returns whether they keep off the grid's edge. */
static bool fill(const Section *s) {
  Mouth *m = s->mouth;
  const size_t pixels = (size_t)m->count * (size_t)m->count;
  g_free(m->inside);
  m->inside = g_new0(bool, pixels);
  g_autofree int *queue = g_new(int, pixels);
  queue[0] = middle_of(m) * (m->count + 1);
  m->inside[queue[0]] = true;
  for (size_t next = 0, end = 1; next < end; next++) {
    const int here = queue[next], i = here % m->count, j = here / m->count;
    if (MIN(i, j) == 0 || MAX(i, j) == m->count - 1) return false;
    for (int side = 0; side < 4; side++) {
      const int there = here + (side % 2 ? 1 : -1) * (side / 2 ? m->count : 1);
      const Cuts cuts = s->cuts[side / 2][MIN(here, there)];
      if (m->inside[there] || cuts.first <= cuts.last) continue;
      m->inside[there] = true;
      queue[end++] = there;
    }
  }
  return true;
}

/* Returns where the wall lies between a pixel of the hole and its neighbour in the metal. */
static Vec wall_between(const Section *s, int inner, int outer) {
  const int count = s->mouth->count, lower = MIN(inner, outer), axis = abs(outer - inner) > 1, row = lower / count;
  const double share = inner == lower ? s->cuts[axis][lower].first : s->cuts[axis][lower].last;
  return vec_along(point_at(s->mouth, lower % count, row), s->mouth->along[axis], share);
}

/* Adds the rim within the square of four pixels above this one, by marching squares. Returns whether any of the four is
 * in the hole. */
static bool add_rim(const Section *s, int pixel) {
  const Mouth *m = s->mouth;
  const int corner[4] = {pixel, pixel + 1, pixel + 1 + m->count, pixel + m->count};
  bool any = false;
  for (int k = 0; k < 4; k++) {
    any |= m->inside[corner[k]];
    if (!m->inside[corner[k]] || m->inside[corner[(k + 1) % 4]]) continue;
    int first = k;
    while (m->inside[corner[(first + 3) % 4]]) first = (first + 3) % 4;
    const Vec ends[] = {wall_between(s, corner[k], corner[(k + 1) % 4]),
                        wall_between(s, corner[first], corner[(first + 3) % 4])};
    g_array_append_vals(m->rim, ends, 2);
  }
  return any;
}

/* Covers the squares of a row from `low` up to `high`, and half a pixel more for the hole's sharp corners. */
static void add_strip(const Mouth *m, int low, int high, int row) {
  const Vec a = point_at(m, low - 0.5, row - 0.5), b = point_at(m, high + 0.5, row - 0.5),
            c = point_at(m, high + 0.5, row + 1.5), d = point_at(m, low - 0.5, row + 1.5);
  const Triangle halves[] = {{{a, b, c}, .kind = TRIANGLE_IGNORED}, {{a, c, d}, .kind = TRIANGLE_IGNORED}};
  g_array_append_vals(m->cover, halves, 2);
}

static void outline(const Section *s) {
  Mouth *m = s->mouth;
  m->rim = g_array_new(false, false, sizeof(Vec));
  m->cover = g_array_new(false, false, sizeof(Triangle));
  for (int row = 0; row + 1 < m->count; row++)
    for (int i = 0, low = 0; i < m->count; i++) {
      if (i + 1 < m->count && add_rim(s, row * m->count + i)) continue;
      if (i > low) add_strip(m, low, i, row);
      low = i + 1;
    }
}

/* The grid is skew, so that none of its lines runs along a crack between two parts. */
Mouth *mouth_trace(const Mesh *mesh, Vec point, Vec normal, double radius) {
  const Vec first =
      vec_unit(vec_cross(normal, fabs(normal.at[0]) < 0.6 ? vec(1, G_SQRT2 / 8, G_E / 8) : vec(0, 1, G_SQRT2)));
  const double whole = vec_length(vec_sub(mesh->tree[1].high, mesh->tree[1].low));
  Mouth *m = g_memdup2(&(Mouth){point, normal}, sizeof *m);
  for (int doublings = 0; !m->rim && (!doublings || ldexp(radius, doublings - 1) < whole); doublings++) {
    const double reach = ldexp(1.2 * radius, doublings), pixel = MAX(LEAST_PIXEL, reach / MOST_REACH);
    m->count = 2 * (int)(reach / pixel) + 5;
    m->along[0] = vec_scale(first, pixel);
    m->along[1] = vec_cross(normal, m->along[0]);
    const Section s = section_create(m, mesh);
    if (fill(&s)) outline(&s);
    for (int axis = 0; axis < 2; axis++) g_free(s.cuts[axis]);
  }
  return m;
}

void mouth_free(Mouth *mouth) {
  g_free(mouth->inside);
  g_clear_pointer(&mouth->rim, g_array_unref);
  g_clear_pointer(&mouth->cover, g_array_unref);
  g_free(mouth);
}

bool mouth_covers(const Mouth *mouth, Vec point) {
  const Vec at = on_grid(mouth, point);
  if (MIN(at.at[0], at.at[1]) < 0 || MAX(at.at[0], at.at[1]) >= mouth->count - 1) return false;
  const bool *square = &mouth->inside[(int)at.at[1] * mouth->count + (int)at.at[0]];
  return square[0] || square[1] || square[mouth->count] || square[mouth->count + 1];
}

void mouth_sample(const Mouth *mouth, Vec *points, int count) {
  int all = 0, passed = 0, taken = 0;
  for (int pixel = 0; pixel < mouth->count * mouth->count; pixel++) all += mouth->inside[pixel];
  for (int j = 0; j < mouth->count; j++)
    for (int i = 0; i < mouth->count; i++)
      for (passed += mouth->inside[j * mouth->count + i]; (taken + 0.5) * all < (double)passed * count; taken++)
        points[taken] = point_at(mouth, i, j);
}
