#include "output/pictures/passage_cuts.h"

#include "geometry/passage/passage.h"
#include "io/canvas.h"
#include "render/colour_map.h"
#include "setup/checks/opening.h"

enum { LONGEST_SIDE = 900, MOST_HEIGHT = 1300, LEFT = 90, RIGHT = 60, TOP = 44, BOTTOM = 40, LEGEND = 40, LINE = 20 };

static const Colour black = {0, 0, 0}, metal = {128, 128, 128}, fluid = {120, 175, 225}, hidden_fluid = {222, 235, 247},
                    rim_orange = {230, 97, 1};

/* One cut. Its coordinates are the passage's, so the cut goes through their origin. */
typedef struct {
  Canvas *canvas;
  const Passage *passage;
  Bounds shown;
  double zoom;    /* pixels in a voxel */
  int across, up; /* the horizontal and the vertical axis */
  int top;
} Cut;

static int pixels_along(const Cut *cut, int axis) {
  return (int)ceil(cut->zoom * (cut->shown.high.at[axis] - cut->shown.low.at[axis]));
}
static int column_of(const Cut *cut, Vec point) {
  return LEFT + (int)lround(cut->zoom * (point.at[cut->across] - cut->shown.low.at[cut->across]));
}
static int row_of(const Cut *cut, Vec point) {
  return cut->top + (int)lround(cut->zoom * (cut->shown.high.at[cut->up] - point.at[cut->up]));
}

static bool draw_leaf(Cube cube, void *context) {
  const Cut *cut = context;
  const Bounds box = bounds_grown(cube_bounds(cube), 0.5);
  if (flood_is_wet(&cut->passage->flood, cube))
    canvas_fill(cut->canvas, column_of(cut, box.low), row_of(cut, box.high),
                column_of(cut, box.high) - column_of(cut, box.low), row_of(cut, box.low) - row_of(cut, box.high),
                hidden_fluid);
  return false;
}

/* A row of pixels, whose ray steps from one to the next. */
typedef struct {
  Ray ray;
  int width;
  int *entered; /* for each pixel, the bodies that the ray enters there, less those that it leaves */
  bool *has_wall;
} Row;

static void note_wall(const Triangle *triangle, void *context) {
  const Row *row = context;
  double at;
  if (triangle->kind == TRIANGLE_IGNORED || !triangle_crossing(triangle, row->ray.start, row->ray.step, 0, &at) ||
      at >= row->width)
    return;
  if (at >= 0) row->has_wall[(int)at] = true;
  if (triangle->kind == TRIANGLE_CLOSED)
    row->entered[(int)MAX(at, 0)] += vec_dot(triangle_area(triangle), row->ray.step) < 0 ? 1 : -1;
}

/* The row lies a hair off the cut, in which a regular mesh has edges. */
static void draw_row(const Cut *cut, int y) {
  const int width = pixels_along(cut, cut->across);
  g_autofree int *entered = g_new0(int, width);
  g_autofree bool *has_wall = g_new0(bool, width);
  Row row = {{vec(1e-3, 1e-3, 1e-3), vec(0, 0, 0), -INFINITY, width}, width, entered, has_wall};
  row.ray.start.at[cut->across] = cut->shown.low.at[cut->across];
  row.ray.start.at[cut->up] = cut->shown.high.at[cut->up] - (y + G_SQRT2 - 1) / cut->zoom;
  row.ray.step.at[cut->across] = 1 / cut->zoom;
  mesh_visit_ray(cut->passage->walls, &row.ray, note_wall, &row);
  for (int x = 0, depth = 0; x < width; x++) {
    depth += entered[x];
    if (depth > 0 || has_wall[x])
      canvas_fill(cut->canvas, LEFT + x, cut->top + y, 1, 1, metal);
    else if (passage_holds(cut->passage, vec_along(row.ray.start, row.ray.step, x + 0.5)))
      canvas_fill(cut->canvas, LEFT + x, cut->top + y, 1, 1, fluid);
  }
}

static void draw_axis(const Cut *cut, bool upright) {
  const int axis = upright ? cut->up : cut->across, bottom = cut->top + pixels_along(cut, cut->up);
  const Ticks ticks = ticks_between(passage_to_metres(cut->passage, cut->shown.low).at[axis],
                                    passage_to_metres(cut->passage, cut->shown.high).at[axis],
                                    pixels_along(cut, axis) / (upright ? 40 : 90));
  canvas_fill(cut->canvas, LEFT, upright ? cut->top : bottom, upright ? 1 : pixels_along(cut, axis),
              upright ? pixels_along(cut, axis) : 1, black);
  for (int i = 0; i < ticks.count; i++) {
    const Tick tick = tick_at(ticks, i);
    const Vec point = passage_from_metres(cut->passage, vec(tick.value, tick.value, tick.value));
    const int x = upright ? LEFT - 5 : column_of(cut, point), y = upright ? row_of(cut, point) : bottom;
    canvas_fill(cut->canvas, x, y, upright ? 5 : 1, upright ? 1 : 5, black);
    canvas_text(cut->canvas, upright ? x - 4 : x, upright ? y : y + 17, upright ? 1 : 0.5, tick.text);
  }
}

static void draw_rim(const Cut *cut, const GArray *rim, const Units *units) {
  for (guint k = 0; k < rim->len; k += 2)
    for (int step = 0; step <= (int)cut->zoom; step++) {
      const Vec from = g_array_index(rim, Vec, k), edge = vec_sub(g_array_index(rim, Vec, k + 1), from);
      const Vec point =
          passage_from_metres(cut->passage, units_to_point(units, vec_along(from, edge, step / cut->zoom)));
      canvas_fill(cut->canvas, column_of(cut, point) - 1, row_of(cut, point) - 1, 3, 3, rim_orange);
    }
}

/* Openings that lie behind each other get their names one below the other. */
static void draw_names(const Cut *cut, const GArray *openings) {
  g_autofree Bounds *labels = g_new(Bounds, openings->len);
  for (guint i = 0; i < openings->len; i++) {
    const VesselOpening *o = &g_array_index(openings, VesselOpening, i);
    g_autofree char *name = o->boundary ? g_strdup(o->boundary) : opening_guess_name(i);
    const Vec centre = passage_from_metres(cut->passage, o->centre);
    const int width = canvas_text_width(cut->canvas, name) + 6;
    const int x = MAX(LEFT + 3, column_of(cut, centre) - width / 2), y = row_of(cut, centre) - LINE / 2;
    labels[i] = (Bounds){vec(x, y, 0), vec(x + width, y + LINE - 1, 0)};
    for (guint other = 0; other < i;) {
      const bool overlaps = bounds_overlap(&labels[i], &labels[other]);
      if (overlaps) labels[i] = bounds_moved(labels[i], vec(0, LINE, 0));
      other = overlaps ? 0 : other + 1;
    }
    canvas_veil(cut->canvas, x, (int)labels[i].low.at[1], width, LINE);
    canvas_text(cut->canvas, x + 3, (int)labels[i].low.at[1] + LINE / 2, 0, name);
  }
}

static void draw_cut(Cut *cut, const Setup *setup) {
  const int normal = 3 - cut->across - cut->up;
  g_autofree char *title = g_strdup_printf("%c = %.4g m, with %c across and %c up, in m", 'x' + normal,
                                           cut->passage->start.at[normal], 'x' + cut->across, 'x' + cut->up);
  canvas_text(cut->canvas, LEFT, cut->top - 18, 0, title);
  flood_visit(&cut->passage->flood, cut->shown, draw_leaf, cut);
  for (int y = 0; y < pixels_along(cut, cut->up); y++) draw_row(cut, y);
  for (int upright = 0; upright < 2; upright++) draw_axis(cut, upright);
  g_autoptr(GArray) openings = vessel_openings(setup);
  for (guint i = 0; i < openings->len; i++)
    draw_rim(cut, g_array_index(openings, VesselOpening, i).rim, &setup->numerics.units);
  canvas_fill(cut->canvas, column_of(cut, vec(0, 0, 0)) - 3, row_of(cut, vec(0, 0, 0)) - 3, 7, 7, black);
  draw_names(cut, openings);
}

static void draw_legend(Canvas *canvas) {
  const Colour colours[] = {metal, fluid, hidden_fluid, rim_orange, black};
  const char *const names[] = {"metal", "fluid", "fluid off the cut", "opening", "fluid_at"};
  for (int i = 0, x = LEFT; i < (int)G_N_ELEMENTS(names); x += canvas_text_width(canvas, names[i++]) + 50) {
    canvas_fill(canvas, x, 14, 16, 16, colours[i]);
    canvas_text(canvas, x + 22, 22, 0, names[i]);
  }
}

static void save(const Setup *setup, const char *path, Error *error) {
  const Passage *p = setup->c->passage;
  const Bounds wet = {passage_from_metres(p, p->bounds.low), passage_from_metres(p, p->bounds.high)};
  const Vec extent = vec_sub(wet.high, wet.low);
  Cut cut = {NULL, p, bounds_grown(wet, 0.5 * MIN(extent.at[0], MIN(extent.at[1], extent.at[2])))};
  const Vec size = vec_sub(cut.shown.high, cut.shown.low);
  cut.zoom = MIN(LONGEST_SIDE / MAX(size.at[0], size.at[1]), MOST_HEIGHT / (size.at[1] + 2 * size.at[2]));
  cut.canvas = canvas_create(LEFT + LONGEST_SIDE + RIGHT,
                             LEGEND + 3 * (TOP + BOTTOM) + pixels_along(&cut, 1) + 2 * pixels_along(&cut, 2));
  draw_legend(cut.canvas);
  cut.top = LEGEND + TOP;
  for (int normal = 2; normal >= 0; normal--) {
    cut.across = normal == 0;
    cut.up = normal == 2 ? 1 : 2;
    draw_cut(&cut, setup);
    cut.top += pixels_along(&cut, cut.up) + BOTTOM + TOP;
  }
  canvas_save(cut.canvas, path, error);
  canvas_free(cut.canvas);
}

bool passage_cuts_write(const Setup *setup, const char *folder, Error *error) {
  g_autofree char *path = g_build_filename(folder, "passage.png", NULL);
  if (world_rank(setup->world) == 0) save(setup, path, error);
  return world_agree(setup->world, error);
}
