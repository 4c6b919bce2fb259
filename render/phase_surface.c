/* Surface nets, as in isosurface.c, in which an edge from the phase to a solid point is crossed too. */
#include "render/phase_surface.h"

#include "render/tile_window.h"

/* What an edge crosses. The first three are the faces of the grid, by axis. Each has vertices of its own, so that the
 * bend from one to another is shaded sharply. */
enum { ON_BODY = 3, IN_FLUID, CROSSINGS, NOT_CROSSED = -1 };

typedef struct {
  const PhaseShape *shape;
  bool on_walls;
} Request;

typedef struct {
  const Window *w;
  const PhaseShape *shape;
  bool is_prepared;
  float blurred[POINTS]; /* the share, smoothed */
  float solid[POINTS];   /* 1 in bodies and 0 in the fluid, smoothed; NaN beyond the grid */
  int32_t vertex[CROSSINGS][POINTS];
} Net;

static bool is_beyond(const Window *w, int point, int axis) {
  return (unsigned)window_coordinate(w, point, axis) >= (unsigned)w->grid->count[axis];
}

static void prepare(Net *net) {
  const Window *w = net->w;
  for (int i = 0; i < POINTS; i++) {
    net->blurred[i] = w->excess[i];
    net->solid[i] = !isnan(w->excess[i]) ? 0 : is_beyond(w, i, 0) || is_beyond(w, i, 1) || is_beyond(w, i, 2) ? NAN : 1;
    for (int kind = 0; kind < CROSSINGS; kind++) net->vertex[kind][i] = NOT_YET;
  }
  for (int pass = 0; pass < 2; pass++) {
    window_smooth(net->blurred);
    window_smooth(net->solid);
  }
  net->is_prepared = true;
}

static int crossing_of(const Window *w, int point, int axis) {
  const int next = point + strides[axis], outer = w->excess[point] > 0 ? next : point;
  if ((w->excess[point] > 0) == (w->excess[next] > 0)) return NOT_CROSSED;
  return !isnan(w->excess[outer]) ? IN_FLUID : is_beyond(w, outer, axis) ? axis : ON_BODY;
}

/* Returns how far the surface lies from a point in the phase towards the next one. A sharp surface lies where it holds
 * the two cells' liquid, and a wall where the smoothed solid is a half, which rounds off the cells' steps. */
static double distance_to_surface(const Net *net, int kind, int inner, int outer) {
  const double near = net->w->excess[inner], far = net->w->excess[outer];
  if (kind == IN_FLUID) return net->shape->is_sharp ? MIN(near, 0.5) + MAX(far, -0.5) + 0.5 : near / (near - far);
  const double rise = net->solid[outer] - net->solid[inner];
  return kind == ON_BODY && rise > 0.15 ? CLAMP((0.5 - net->solid[inner]) / rise, 0.1, 0.9) : 0.5;
}

/* Averages the differences along those edges of a cube that have numbers at both ends. */
static Vec gradient_in(const float *numbers, int cube) {
  Vec gradient = vec(0, 0, 0);
  for (int axis = 0; axis < 3; axis++) {
    int edges = 0;
    for (int k = 0; k < 8; k++) {
      const float rise = numbers[cube_corner(cube, k | 1 << axis)] - numbers[cube_corner(cube, k)];
      if (k >> axis & 1 || isnan(rise)) continue;
      gradient.at[axis] += rise;
      edges++;
    }
    gradient.at[axis] /= MAX(edges, 1);
  }
  return gradient;
}

/* Where the free surface meets a wall, the vertex goes from the first straight on to the second. */
static Vec place_in_cube(const Net *net, int cube) {
  Vec sum[CROSSINGS] = {0};
  int count[CROSSINGS] = {0};
  for (int k = 0; k < 8; k++)
    for (int axis = 0; axis < 3; axis++) {
      const int point = cube_corner(cube, k), next = point + strides[axis],
                kind = k >> axis & 1 ? NOT_CROSSED : crossing_of(net->w, point, axis);
      if (kind == NOT_CROSSED) continue;
      sum[kind] = vec_add(sum[kind], vec(k & 1, k >> 1 & 1, k >> 2));
      sum[kind].at[axis] += net->w->excess[point] > 0 ? distance_to_surface(net, kind, point, next)
                                                      : 1 - distance_to_surface(net, kind, next, point);
      count[kind]++;
    }
  const int first = count[IN_FLUID] ? IN_FLUID : ON_BODY;
  Vec place = count[first] ? vec_scale(sum[first], 1.0 / count[first]) : vec(0.5, 0.5, 0.5);
  const Vec inwards = gradient_in(net->solid, cube);
  if (count[IN_FLUID] && count[ON_BODY] && vec_length(inwards) > 0) {
    const Vec to_wall = vec_sub(vec_scale(sum[ON_BODY], 1.0 / count[ON_BODY]), place);
    place = vec_along(place, inwards, vec_dot(to_wall, inwards) / vec_dot(inwards, inwards));
  }
  for (int a = 0; a < 3; a++) place.at[a] = count[a] ? 0.5 : CLAMP(place.at[a], 0.001, 0.999);
  return place;
}

static int32_t add_vertex(const Net *net, int kind, int cube, Vec along_edge, Facets *facets) {
  Vec position = window_position(net->w, cube, place_in_cube(net, cube));
  for (int a = 0; a < net->shape->dimensions; a++)
    position.at[a] = CLAMP(position.at[a], net->shape->within.low.at[a], net->shape->within.high.at[a]);
  const Vec normal = kind == IN_FLUID  ? vec_scale(gradient_in(net->blurred, cube), -1)
                     : kind == ON_BODY ? gradient_in(net->solid, cube)
                                       : along_edge;
  return (int32_t)facets_add_vertex(facets, position, vec_length(normal) > 0 ? normal : along_edge);
}

static void add_edge(Net *net, int kind, int point, int axis, Facets *facets) {
  if (!net->is_prepared) prepare(net);
  const bool faces_ahead = net->w->excess[point] > 0;
  Vec outwards = vec(0, 0, 0);
  outwards.at[axis] = faces_ahead ? 1 : -1;
  uint32_t quad[4];
  for (int k = 0; k < 4; k++) {
    const int cube = cube_round_edge(point, axis, faces_ahead ? k : 3 - k);
    if (net->vertex[kind][cube] == NOT_YET) net->vertex[kind][cube] = add_vertex(net, kind, cube, outwards, facets);
    quad[k] = (uint32_t)net->vertex[kind][cube];
  }
  facets_add_quad(facets, quad);
}

static void add_tile(Window *w, const void *context, Facets *facets) {
  const Request *request = context;
  Net net; /* most tiles have no surface, so its arrays are filled only when it is met */
  net.w = w;
  net.shape = request->shape;
  net.is_prepared = false;
  for (int i = 0; i < TILE_POINTS; i++)
    for (int axis = 0; axis < request->shape->dimensions; axis++) {
      const int point = window_tile_point(i), kind = crossing_of(w, point, axis);
      if (kind != NOT_CROSSED && (kind != IN_FLUID) == request->on_walls) add_edge(&net, kind, point, axis, facets);
    }
}

Facets phase_surface_find(const PhaseShape *shape, bool on_walls) {
  return windows_triangulate(shape->share, (WindowWork){shape->value, on_walls, add_tile, &(Request){shape, on_walls}});
}

GArray *phase_surface_lines(const Facets *band) {
  GArray *ends = g_array_new(false, false, sizeof(uint32_t));
  for (size_t t = 0; t < facets_count(band); t++)
    for (int k = 0; k < 3; k++) {
      const int next = (k + 1) % 3;
      if (facets_corner(band, t, k)->at[2] > 0 || facets_corner(band, t, next)->at[2] > 0) continue;
      g_array_append_val(ends, g_array_index(band->corners, uint32_t, 3 * t + (size_t)k));
      g_array_append_val(ends, g_array_index(band->corners, uint32_t, 3 * t + (size_t)next));
    }
  return ends;
}
