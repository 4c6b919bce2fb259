#include "models/heat/solids/elements.h"

#include "models/heat/solids/contacts.h"

#define LEAST_SHARE 1e-4 /* of an element within its body */
#define MOST_CELLS 2e8   /* in the box round one body */
#define MOST_UNKNOWNS 4e6

/* An element's integrals of products of its shape functions. Along each axis the product is (1 - x)², x (1 - x) or x².
 */
enum { MOST_PRODUCTS = 27 };
typedef struct {
  double of[MOST_PRODUCTS];
} Integrals;

typedef struct {
  Solids *solids;
  SolidBody *body;
  int dimensions;
  uint16_t (*crossings)[3];             /* for each cell, how many chords along each axis end in it */
  Integrals stiffness[8][8], volume[8]; /* the factors that turn an element's integrals into those */
  GArray *chords, *contacts;
  double area; /* of its surface, projected along the axes, in cells */
} Builder;

static size_t cell_in(const SolidBody *body, const int at[3]) {
  return ((size_t)at[2] * (size_t)body->count[1] + (size_t)at[1]) * (size_t)body->count[0] + (size_t)at[0];
}

/* Returns the factor of one product in two shape functions of one axis, of which either may be differentiated. */
static double factor_of(int product, int i, int j, bool derives_i, bool derives_j) {
  const int sign = (derives_i && !i ? -1 : 1) * (derives_j && !j ? -1 : 1), kept = derives_i ? j : i;
  if (derives_i && derives_j) return sign * (product == 1 ? 2 : 1);
  return derives_i || derives_j ? sign * (product == kept || product == kept + 1) : product == i + j;
}

/* The same for all axes. `a` and `b` are the axes of the derivatives, or -1. */
static double whole_factor(int dimensions, int products, int i, int j, int a, int b) {
  double factor = 1;
  for (int axis = 0; axis < dimensions; axis++, products /= 3)
    factor *= factor_of(products % 3, i >> axis & 1, j >> axis & 1, axis == a, axis == b);
  return factor;
}

static void tabulate_factors(Builder *b) {
  const Units *units = &b->solids->grid->numerics.units;
  const Body *body = b->body->obstacle->body;
  const int d = b->dimensions, corners = 1 << d;
  double tensor[9] = {0};
  for (int k = 0; k < d; k++) {
    const Vec axis = body_axis(body, units, vec(k == 0, k == 1, k == 2));
    for (int e = 0; e < 9; e++) tensor[e] += b->body->conductor->conductivity.at[k] * axis.at[e / 3] * axis.at[e % 3];
  }
  for (int m = 0; m < (d == 2 ? 9 : 27); m++)
    for (int pair = 0; pair < corners * corners; pair++) {
      const int i = pair / corners, j = pair % corners;
      b->volume[i].of[m] += whole_factor(d, m, i, j, -1, -1);
      for (int e = 0; e < d * d; e++)
        b->stiffness[i][j].of[m] +=
            tensor[e / d * 3 + e % d] * pow(units->spacing, d - 2) * whole_factor(d, m, i, j, e / d, e % d);
    }
}

static double weighted(const Integrals *factors, const Integrals *integrals) {
  double sum = 0;
  for (int m = 0; m < MOST_PRODUCTS; m++) sum += factors->of[m] * integrals->of[m];
  return sum;
}

static uint32_t unknown_at(Builder *b, const int at[3], int corner) {
  Solids *solids = b->solids;
  uint32_t *node = &b->body->nodes[solids_node_of(solids, b->body, at, corner)];
  if (*node) return *node - 1;
  Vec place = vec(0, 0, 0);
  for (int a = 0; a < b->dimensions; a++) place.at[a] = b->body->low[a] + at[a] + (corner >> a & 1) - 0.5;
  place = units_to_point(&solids->grid->numerics.units, place);
  g_array_append_val(solids->places, place);
  g_array_set_size(solids->volumes, solids->places->len);
  *node = equations_add_unknown(&solids->conduction) + 1;
  return *node - 1;
}

static void add_element(Builder *b, const int at[3], const Integrals *integrals) {
  const int corners = 1 << b->dimensions;
  const double cell = units_volume(&b->solids->grid->numerics.units);
  double share = 0;
  for (int i = 0; i < corners; i++) share += weighted(&b->volume[i], integrals);
  if (share < LEAST_SHARE) return;
  b->body->volume += share * cell;
  uint32_t unknowns[8];
  for (int i = 0; i < corners; i++) unknowns[i] = unknown_at(b, at, i);
  for (int i = 0; i < corners; i++) {
    g_array_index(b->solids->volumes, double, unknowns[i]) += cell * weighted(&b->volume[i], integrals);
    for (int j = 0; j < corners; j++)
      equations_add(&b->solids->conduction, unknowns[i], unknowns[j], weighted(&b->stiffness[i][j], integrals));
  }
}

static int ray_count(int dimensions) { return dimensions == 2 ? 8 : 16; }

/* Finds the chords on one of the lines through a row of cells, in cells from the row's start. Returns a point of it. */
static Vec cast_ray(Builder *b, const int at[3], int axis, int ray, double within[3]) {
  const SolidBody *body = b->body;
  const int d = b->dimensions, across = d == 2 ? ray_count(d) : 4;
  Vec point = vec(0, 0, 0);
  for (int k = 1; k < d; k++, ray /= across) {
    const int a = (axis + k) % d;
    within[a] = (ray % across + 0.5 + 1.3e-5 * k) / across;
    point.at[a] = body->low[a] + at[a] - 0.5 + within[a];
  }
  const double start = body->low[axis] - 0.5;
  chords_find(body->obstacle, point, axis, (Chord){start, start + body->count[axis]}, b->chords);
  for (guint i = 0; i < b->chords->len; i++) {
    Chord *chord = &g_array_index(b->chords, Chord, i);
    *chord = (Chord){chord->low - start, chord->high - start};
  }
  return point;
}

static void note_ends(Builder *b, int at[3], int axis) {
  const SolidBody *body = b->body;
  double within[3];
  for (int ray = 0; ray < ray_count(b->dimensions); ray++) {
    Vec point = cast_ray(b, at, axis, ray, within);
    for (guint end = 0; end < 2 * b->chords->len; end++) {
      const Chord chord = g_array_index(b->chords, Chord, end / 2);
      const double place = end % 2 ? chord.high : chord.low;
      at[axis] = (int)CLAMP(place + (end % 2 ? -LEAST_SHARE : LEAST_SHARE), 0, body->count[axis] - 1);
      b->crossings[cell_in(body, at)][axis]++;
      point.at[axis] = body->low[axis] - 0.5 + place;
      const SurfaceEnd piece = {body->obstacle, point, axis, end % 2 ? 1 : -1, 1.0 / ray_count(b->dimensions),
                                ray % 5 == 0};
      b->area += piece.area;
      contacts_note(b->contacts, b->solids, piece);
      if (piece.side < 0) contacts_note_within(b->contacts, b->solids, piece, point.at[axis] + chord.high - chord.low);
    }
  }
}

static void add_piece(Integrals *integrals, int dimensions, int axis, const double within[3], double low, double high) {
  double products[3][3] = {[2] = {1}};
  for (int a = 0; a < dimensions; a++) {
    const double x = a == axis ? (low + high) / 2 : within[a],
                 spread = a == axis ? (high - low) * (high - low) / 12 : 0;
    products[a][0] = (1 - x) * (1 - x) + spread;
    products[a][1] = x * (1 - x) - spread;
    products[a][2] = x * x + spread;
  }
  for (int m = 0; m < MOST_PRODUCTS; m++)
    integrals->of[m] +=
        (high - low) / ray_count(dimensions) * products[0][m % 3] * products[1][m / 3 % 3] * products[2][m / 9];
}

/* The chords are exact, so an element takes those of the axis that meets its surface most squarely. */
static bool takes_axis(const Builder *b, const int at[3], int axis) {
  const uint16_t *crossings = b->crossings[cell_in(b->body, at)];
  const int best = crossings[1] > crossings[0];
  return axis == (crossings[2] > crossings[best] ? 2 : best);
}

static void add_row(Builder *b, int at[3], int axis) {
  const int length = b->body->count[axis];
  g_autofree Integrals *row = g_new0(Integrals, length);
  double within[3];
  for (int ray = 0; ray < ray_count(b->dimensions); ray++) {
    cast_ray(b, at, axis, ray, within);
    for (guint i = 0; i < b->chords->len; i++) {
      const Chord chord = g_array_index(b->chords, Chord, i);
      for (at[axis] = (int)chord.low; at[axis] < length && at[axis] < chord.high; at[axis]++)
        if (takes_axis(b, at, axis))
          add_piece(&row[at[axis]], b->dimensions, axis, within, fmax(chord.low - at[axis], 0),
                    fmin(chord.high - at[axis], 1));
    }
  }
  for (at[axis] = 0; at[axis] < length; at[axis]++)
    if (row[at[axis]].of[0] > 0) add_element(b, at, &row[at[axis]]);
}

static void for_each_row(Builder *b, void (*visit)(Builder *, int at[3], int axis)) {
  for (int axis = 0; axis < b->dimensions; axis++) {
    const int first = (axis + 1) % 3, second = (axis + 2) % 3;
    int at[3];
    for (at[second] = 0; at[second] < b->body->count[second]; at[second]++)
      for (at[first] = 0; at[first] < b->body->count[first] && b->solids->conduction.count < MOST_UNKNOWNS; at[first]++)
        visit(b, at, axis);
  }
}

static bool add_body(Solids *solids, const Obstacle *obstacle, GArray *contacts, Error *error) {
  const GridSetup *grid = solids->grid;
  const Node *node = obstacle->body->is.node;
  SolidBody body = {obstacle, body_conductor(grid->c, obstacle->body), .count = {1, 1, 1},
                    .first = solids->conduction.count};
  double corners = 1;
  for (int a = 0; a < 3; a++) {
    const int cells = grid->numerics.cells[a];
    if (a < grid->c->dimensions) {
      body.low[a] = (int)CLAMP(floor(obstacle->bounds.low.at[a] + 0.5), 0, cells - 1);
      body.count[a] = (int)CLAMP(ceil(obstacle->bounds.high.at[a] + 0.5), body.low[a] + 1, cells) - body.low[a];
    }
    corners *= body.count[a] + 1;
  }
  if (corners > MOST_CELLS)
    return node_fail(node, NULL, error,
                     "the box round this has over 2e8 cells, too many to conduct in; use wider cells");
  body.nodes = g_new0(uint32_t, (size_t)corners);
  g_autoptr(GArray) chords = g_array_new(false, false, sizeof(Chord));
  g_autofree void *crossings = g_malloc0_n((size_t)corners, sizeof(uint16_t[3]));
  Builder b = {solids, &body, grid->c->dimensions, crossings, .chords = chords, .contacts = contacts};
  tabulate_factors(&b);
  for_each_row(&b, note_ends);
  for_each_row(&b, add_row);
  body.thickness = 2 * body.volume / (b.area * pow(grid->numerics.units.spacing, grid->c->dimensions - 1));
  body.end = solids->conduction.count;
  g_array_append_val(solids->bodies, body);
  if (body.end >= MOST_UNKNOWNS)
    return node_fail(node, NULL, error, "the bodies that conduct have over 4 million cells; use wider cells");
  return body.volume > 0 ||
         node_fail(node, NULL, error,
                   "this has no volume in the domain to conduct in; close its surface, or check its size");
}

bool solids_create(Solids *solids, const Setup *setup, Error *error) {
  const Case *c = setup->c;
  int level = 0;
  for (guint i = 0; i < c->bodies->len; i++)
    if (case_body(c, i)->conducts) level = MAX(level, setup->body_levels[i]);
  *solids = (Solids){setup->grids,
                     g_array_new(false, false, sizeof(SolidBody)),
                     .volumes = g_array_new(false, true, sizeof(double)),
                     .given = g_array_new(false, true, sizeof(double)),
                     .places = g_array_new(false, false, sizeof(Vec)),
                     .samples = g_array_new(false, false, sizeof(ContactSample))};
  while (solids->grid->numerics.level < level) solids->grid++;
  g_autoptr(GArray) contacts = g_array_new(false, false, sizeof(SolidContact));
  for (guint i = 0; i < c->bodies->len && error_ok(error); i++)
    if (case_body(c, i)->conducts) add_body(solids, &solids->grid->scene->obstacles[i], contacts, error);
  g_array_set_size(solids->given, solids->conduction.count);
  if (error_ok(error) && contacts_add(solids, contacts, error)) equations_finish(&solids->conduction);
  return error_ok(error);
}
