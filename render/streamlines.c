#include "render/streamlines.h"

/* These count in the diagonal of the box. */
enum { SEGMENTS = 160, STEPS_EACH = 5, RADII = 800, TUBE_SIDES = 5, LEAST_SEGMENTS = 4 };
#define MOST_LENGTH 2.5 /* each way from the seed */
enum { TRIES_EACH = 300, SQUARES = 200, LINGERING_STEPS = 12 };

static bool is_flat(const Streamlines *lines) { return lines->within.low.at[2] == lines->within.high.at[2]; }

static bool direction_at(const Streamlines *lines, Vec point, Vec *direction) {
  if (!bounds_overlap(&lines->within, &(Bounds){point, point}) || sampler_at(lines->velocity, point, direction) < 0.3 ||
      !(vec_length(*direction) > lines->least_speed))
    return false;
  if (is_flat(lines)) direction->at[2] = 0;
  *direction = vec_unit(*direction);
  return true;
}

/* In a plane, lines would crowd into a white patch. So each ends where another has been (Jobard and Lefer 1997), or
 * where it has been itself. `visits` has the step at which each square was first entered, counted over all lines. */
typedef struct {
  int visits[SQUARES][SQUARES], steps;
} Squares;

static bool may_enter(const Streamlines *lines, Squares *squares, Vec point, int seed_step) {
  if (!squares) return true;
  const Vec at = vec_scale(vec_sub(point, lines->within.low),
                           (SQUARES - 1) / vec_length(vec_sub(lines->within.high, lines->within.low)));
  int *visit = &squares->visits[(int)CLAMP(at.at[1], 0, SQUARES - 1)][(int)CLAMP(at.at[0], 0, SQUARES - 1)];
  if (!*visit) *visit = squares->steps + 1;
  squares->steps++;
  return *visit > seed_step && (squares->steps - *visit < LINGERING_STEPS || *visit - seed_step < LINGERING_STEPS);
}

/* Appends the points after the seed, by the midpoint rule. A negative step goes upstream. Returns whether the line has
 * closed. */
static bool follow(const Streamlines *lines, Vec seed, double step, Squares *squares, int seed_step, GArray *points) {
  Vec point = seed;
  for (int i = 1; i <= MOST_LENGTH * SEGMENTS * STEPS_EACH; i++) {
    Vec first, middle;
    if (!direction_at(lines, point, &first) || !direction_at(lines, vec_along(point, first, step / 2), &middle) ||
        vec_dot(first, middle) < 0 || !may_enter(lines, squares, point, seed_step))
      return false;
    point = vec_along(point, middle, step);
    const bool closes = i > 3 * STEPS_EACH && vec_length(vec_sub(point, seed)) < 2 * fabs(step);
    if (closes || i % STEPS_EACH == 0) g_array_append_vals(points, closes ? &seed : &point, 1);
    if (closes) return true;
  }
  return false;
}

/* The additive recurrence of Roberts (2018) spreads any number of points evenly. */
static Vec seed_at(Bounds box, int index) {
  static const double steps[3] = {0.8191725134, 0.6710436067, 0.5497004779};
  Vec point;
  for (int a = 0; a < 3; a++)
    point.at[a] = box.low.at[a] + fmod(0.5 + index * steps[a], 1) * (box.high.at[a] - box.low.at[a]);
  return point;
}

Facets streamlines_trace(const Streamlines *lines) {
  const double size = vec_length(vec_sub(lines->within.high, lines->within.low)), step = size / SEGMENTS / STEPS_EACH;
  g_autofree Vec *seeds = g_new(Vec, lines->count);
  int found = 0;
  for (int tried = 0; found < lines->count && tried < TRIES_EACH * lines->count; tried++) {
    seeds[found] = seed_at(lines->seeds, tried);
    found += direction_at(lines, seeds[found], &(Vec){0});
  }
  g_autofree Facets *tubes = g_new0(Facets, found + 1);
  g_autofree Squares *squares = is_flat(lines) ? g_new0(Squares, 1) : NULL;
#pragma omp parallel for schedule(dynamic) if (!squares)
  for (int i = 0; i < found; i++) {
    const int seed_step = squares ? squares->steps : 0;
    g_autoptr(GArray) upstream = g_array_new(false, false, sizeof(Vec)), line = g_array_new(false, false, sizeof(Vec));
    const bool is_closed = follow(lines, seeds[i], -step, squares, seed_step, upstream);
    for (guint k = upstream->len; k-- > 0;) g_array_append_val(line, g_array_index(upstream, Vec, k));
    g_array_append_val(line, seeds[i]);
    if (!is_closed) follow(lines, seeds[i], step, squares, seed_step, line);
    tubes[i] = facets_create();
    if (line->len > LEAST_SEGMENTS)
      facets_add_tube(&tubes[i], (const Vec *)(void *)line->data, line->len, size / RADII / (1 + is_flat(lines)),
                      TUBE_SIDES);
  }
  return facets_join(tubes, (size_t)found);
}
