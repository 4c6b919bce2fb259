#include "models/heat/solids/contacts.h"

/* These are in cells. */
#define TOUCHING_GAP 0.02
#define ROUNDING 1e-4
#define WIDEST_GAP 2 /* a wider one always holds cells of fluid */
/* A perfect contact has this share of the resistance of a cell of the poorer conductor, or of its thickness. */
#define CONTACT_SHARE 0.01

static double value_at(const Expression *expression, Vec point) {
  if (!expression->text) return expression->value;
  g_autoptr(Formula) formula = formula_create(expression);
  return formula_value(formula, point, 0);
}

static Vec direction_of(SurfaceEnd end) {
  Vec direction = vec(0, 0, 0);
  direction.at[end.axis] = end.side;
  return direction;
}

static double distance_to_face(const Solids *solids, SurfaceEnd end) {
  const double place = end.point.at[end.axis] + 0.5;
  return end.side > 0 ? solids->grid->numerics.cells[end.axis] - place : place;
}

/* Returns the index of the wall or the slip face that a piece faces, or -1. A patch comes before a whole face. */
static int boundary_ahead(const Solids *solids, SurfaceEnd end) {
  const Case *c = solids->grid->c;
  const Vec point = units_to_point(&solids->grid->numerics.units,
                                   vec_along(end.point, direction_of(end), distance_to_face(solids, end)));
  int found = -1;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!(b->faces >> (2 * end.axis + (end.side > 0)) & 1) || boundary_is_open(b)) continue;
    if (b->where.node ? value_at(&b->where, point) != 0 : found < 0) found = (int)i;
  }
  return found;
}

/* A body's own coefficient applies where it reaches out of the domain, or faces away from a passage. */
static bool note_surroundings(GArray *contacts, const Case *c, SurfaceEnd end) {
  const Exchange *own = body_exchange(c, end.obstacle->body);
  if (own->transfer.node) g_array_append_vals(contacts, &(SolidContact){end, NULL, own}, 1);
  return own->transfer.node;
}

static void note_face(GArray *contacts, const Solids *solids, SurfaceEnd end, double gap) {
  const Case *c = solids->grid->c;
  const int index = boundary_ahead(solids, end);
  const bool is_mirror = index >= 0 && case_boundary(c, (guint)index)->type == BOUNDARY_SLIP;
  if (c->domain.periodic >> end.axis & 1 || (gap == 0 && !is_mirror && note_surroundings(contacts, c, end))) return;
  if (index >= 0 && exchange_passes_heat(boundary_exchange(c, (guint)index)))
    g_array_append_vals(contacts, &(SolidContact){end, NULL, boundary_exchange(c, (guint)index), gap}, 1);
}

static bool takes_heat(const Case *c, const Body *body) {
  return body->conducts || exchange_temperature(body_exchange(c, body));
}

static void note_body(GArray *contacts, const Case *c, SurfaceEnd end, const Body *body, double gap) {
  if (!takes_heat(c, body)) return;
  g_array_append_vals(
      contacts, &(SolidContact){end, body->conducts ? body : NULL, body->conducts ? NULL : body_exchange(c, body), gap},
      1);
}

/* Returns how far beyond a piece another body begins, or infinity if they do not touch. */
static double touching_distance(const Obstacle *other, SurfaceEnd end) {
  const Bounds near = bounds_grown((Bounds){end.point, end.point}, TOUCHING_GAP);
  if (other == end.obstacle || other->image || (!other->holds_fluid && !bounds_overlap(&near, &other->bounds)))
    return INFINITY;
  if (other->body->sheet) {
    Hits hits = no_hits();
    obstacle_trace(other, &(Ray){end.point, direction_of(end), -TOUCHING_GAP, TOUCHING_GAP}, &hits);
    return fmax(hits.first, 0);
  }
  const double place = end.point.at[end.axis], from = place + end.side * ROUNDING, to = place + end.side * TOUCHING_GAP;
  g_autoptr(GArray) chords = g_array_new(false, false, sizeof(Chord));
  chords_find(other, end.point, end.axis, (Chord){fmin(from, to), fmax(from, to)}, chords);
  if (!chords->len) return other->holds_fluid ? 0 : INFINITY;
  const Chord nearest = g_array_index(chords, Chord, end.side > 0 ? 0 : chords->len - 1);
  const double enters = end.side > 0 ? nearest.low : nearest.high, leaves = end.side > 0 ? nearest.high : nearest.low;
  if (!other->holds_fluid) return fabs(enters - place);
  return leaves == to ? INFINITY : fabs(leaves - place);
}

/* Only the nearest bodies count, so that heat does not jump over a very thin one. Returns whether any touches. */
static bool note_touching(GArray *contacts, const Solids *solids, SurfaceEnd end) {
  const Case *c = solids->grid->c;
  const Obstacle *first = solids->grid->scene->obstacles, *last = first + solids->grid->scene->count;
  const double to_face = distance_to_face(solids, end);
  double nearest = INFINITY;
  bool touches = to_face < TOUCHING_GAP;
  for (const Obstacle *o = first; o < last; o++) {
    const double distance = touching_distance(o, end);
    touches |= isfinite(distance);
    if (takes_heat(c, o->body)) nearest = fmin(nearest, distance);
    if (o->holds_fluid && isfinite(distance) && to_face >= TOUCHING_GAP && note_surroundings(contacts, c, end))
      return true;
  }
  if (to_face < fmin(TOUCHING_GAP, nearest + ROUNDING)) {
    note_face(contacts, solids, end, 0);
    return true;
  }
  for (const Obstacle *o = first; o < last && isfinite(nearest); o++)
    if (touching_distance(o, end) <= nearest + ROUNDING) note_body(contacts, c, end, o->body, 0);
  return touches;
}

/* Returns the width of the fluid's cells at a point, in the elements' cells. */
static double cell_width_at(const Solids *solids, Vec point) {
  FOR_EACH_GRID(grid, solids->grid->whole) {
    const double width = ldexp(1, solids->grid->numerics.level - grid->numerics.level);
    int at[3] = {0, 0, 0};
    for (int a = 0; a < grid->c->dimensions; a++) at[a] = (int)floor((point.at[a] + 0.5) / width);
    if (grid_has_leaf(grid->voxels.grid, at)) return width;
  }
  return 1;
}

static double nearest_centre(double place, double width) { return (floor((place + 0.5) / width) + 0.5) * width - 0.5; }

typedef struct {
  double length;    /* infinite if nothing is near */
  const Body *body; /* NULL for a face of the domain */
} Gap;

static Gap gap_beyond(const Solids *solids, SurfaceEnd end, double width) {
  const double to_face = distance_to_face(solids, end), reach = WIDEST_GAP * width;
  Hits hits = no_hits();
  Scene bodies = *solids->grid->scene;
  bodies.caps = NULL;
  scene_trace(&bodies, end.point, direction_of(end), ROUNDING, reach, &hits);
  if (hits.first < to_face) return (Gap){hits.first, scene_surface(solids->grid->scene, hits.first_surface)->body};
  return (Gap){to_face < reach ? to_face : INFINITY};
}

/* A centre on either surface is solid. */
static bool holds_centre(SurfaceEnd end, double length, double width) {
  const double middle = end.point.at[end.axis] + end.side * length / 2;
  return fabs(nearest_centre(middle, width) - middle) < length / 2 - 1e-7;
}

/* A cell in the gap conducts across it already. The line through the cells' centres decides that for all its row. */
static bool has_cell(const Solids *solids, SurfaceEnd end, double length, double width) {
  SurfaceEnd central = end;
  for (int a = 0; a < solids->grid->c->dimensions; a++)
    if (a != end.axis) central.point.at[a] = nearest_centre(end.point.at[a], width) + 1.3e-8 * (1 + a);
  const double place = end.point.at[end.axis], reach = WIDEST_GAP * width;
  g_autoptr(GArray) chords = g_array_new(false, false, sizeof(Chord));
  chords_find(end.obstacle, central.point, end.axis, (Chord){place - 2 * reach, place + 2 * reach}, chords);
  double shift = reach;
  for (guint i = 0; i < chords->len; i++) {
    const Chord chord = g_array_index(chords, Chord, i);
    const double offset = (end.side > 0 ? chord.high : chord.low) - place;
    if (fabs(offset) < fabs(shift)) shift = offset;
  }
  central.point.at[end.axis] += shift;
  const double central_length = shift < reach ? gap_beyond(solids, central, width).length : INFINITY;
  return isfinite(central_length) ? holds_centre(central, central_length, width) : holds_centre(end, length, width);
}

void contacts_note(GArray *contacts, const Solids *solids, SurfaceEnd end) {
  if (note_touching(contacts, solids, end)) return;
  const double width = cell_width_at(solids, end.point);
  const Gap gap = gap_beyond(solids, end, width);
  const Obstacle *caps = solids->grid->scene->caps;
  if (caps && !gap.body && !caps_enclose(caps, vec_along(end.point, direction_of(end), TOUCHING_GAP)) &&
      note_surroundings(contacts, solids->grid->c, end))
    return;
  if (!isfinite(gap.length) || has_cell(solids, end, gap.length, width)) return;
  if (gap.body)
    note_body(contacts, solids->grid->c, end, gap.body, gap.length);
  else
    note_face(contacts, solids, end, gap.length);
}

void contacts_note_within(GArray *contacts, const Solids *solids, SurfaceEnd start, double high) {
  const Case *c = solids->grid->c;
  const Scene *scene = solids->grid->scene;
  const Chord whole = {start.point.at[start.axis], high};
  for (const Obstacle *o = scene->obstacles; o < scene->obstacles + scene->count; o++) {
    if (o->body->conducts || !takes_heat(c, o->body) || o->holds_fluid || o->image || o->body->sheet) continue;
    g_autoptr(GArray) chords = g_array_new(false, false, sizeof(Chord));
    chords_find(o, start.point, start.axis, whole, chords);
    for (guint i = 0; i < 2 * chords->len; i++) {
      const Chord chord = g_array_index(chords, Chord, i / 2);
      SurfaceEnd end = start;
      end.point.at[end.axis] = i % 2 ? chord.high : chord.low;
      end.side = i % 2 ? -1 : 1;
      if (chord.low > whole.low + ROUNDING && chord.high < whole.high - ROUNDING)
        g_array_append_vals(contacts, &(SolidContact){end, NULL, body_exchange(c, o->body), .enclosed = o}, 1);
    }
  }
}

/* In m² K/W, as are the next two. */
static double perfect_resistance(const Solids *solids, const SolidBody *body) {
  const Vec k = body->conductor->conductivity;
  return CONTACT_SHARE * fmin(body->thickness, solids->grid->numerics.units.spacing) /
         fmin(fmin(k.at[0], k.at[1]), solids->grid->c->dimensions == 3 ? k.at[2] : INFINITY);
}

/* An oblique gap is longer along an axis, and the axes' conductances then sum to that along its normal. */
static double gap_resistance(const Solids *solids, double gap) {
  const HeatSettings *heat = heat_settings(solids->grid->c);
  return gap * solids->grid->numerics.units.spacing /
         (solids->grid->c->fluid.density * heat->heat_capacity * heat->diffusivity);
}

/* A piece's area is a projection. Times the normal's component, the pieces of all axes sum to the true area. */
static double outer_resistance(const Solids *solids, const SolidContact *contact, Vec point, Error *error) {
  if (!contact->imposed->transfer.node) return 0;
  const SurfaceEnd end = contact->end;
  double squareness = 1;
  if (distance_to_face(solids, end) > contact->gap + TOUCHING_GAP) {
    const Vec inwards = vec_scale(direction_of(end), contact->enclosed ? 1 : -1),
              normal = scene_normal(solids->grid->scene, (contact->enclosed ?: end.obstacle)->first_surface, end.point,
                                    inwards);
    if (vec_length(normal) > 0) squareness = fabs(normal.at[end.axis]) / vec_length(normal);
  }
  g_autoptr(Formula) transfer = formula_create(&contact->imposed->transfer);
  return 1 / (exchange_transfer_at(contact->imposed, transfer, point, error) * squareness);
}

static void add_product(Solids *solids, const Stencil *rows, const Stencil *columns, double factor) {
  for (int i = 0; i < rows->count; i++)
    for (int j = 0; j < columns->count; j++)
      equations_add(&solids->conduction, rows->unknown[i], columns->unknown[j],
                    factor * rows->share[i] * columns->share[j]);
}

static double area_of(const Solids *solids, SurfaceEnd end) {
  return end.area * units_volume(&solids->grid->numerics.units) / solids->grid->numerics.units.spacing;
}

/* Each of the two bodies finds a gap, so each adds half of it. */
static void join_bodies(Solids *solids, const SolidContact *contact, const SolidBody *body, const Stencil *own) {
  const SolidBody *other = solids_find(solids, contact->other);
  const Stencil theirs =
      solids_stencil(solids, other, vec_along(contact->end.point, direction_of(contact->end), contact->gap));
  const Stencil *both[2] = {own, &theirs};
  const double conductance =
      area_of(solids, contact->end) / fmax(2 * gap_resistance(solids, contact->gap),
                                           fmax(perfect_resistance(solids, body), perfect_resistance(solids, other)));
  for (int k = 0; k < 4 && own->count && theirs.count; k++)
    add_product(solids, both[k / 2], both[k % 2], k / 2 == k % 2 ? conductance : -conductance);
}

/* Returns the temperature of the other surface in K if that is fixed, and otherwise NaN. */
static double impose(Solids *solids, const SolidContact *contact, const SolidBody *body, const Stencil *own,
                     Error *error) {
  const Case *c = solids->grid->c;
  const Expression *temperature = exchange_temperature(contact->imposed),
                   *imposed = temperature ?: contact->imposed->flux.of;
  if (imposed->uses & USES_T)
    node_fail(imposed->node, NULL, error,
              "bodies.%s conducts and touches this surface, or nearly does, so this cannot use t; vary the body's "
              "`heat` instead",
              body->obstacle->body->is.name);
  const Vec point = units_to_point(&solids->grid->numerics.units,
                                   vec_along(contact->end.point, direction_of(contact->end), contact->gap));
  const double area = area_of(solids, contact->end), value = value_at(imposed, point),
               conductance =
                   area / fmax(perfect_resistance(solids, body),
                               gap_resistance(solids, contact->gap) + outer_resistance(solids, contact, point, error)),
               heat = temperature ? conductance * (value - heat_settings(c)->reference_temperature) : area * value;
  if (temperature) add_product(solids, own, own, conductance);
  for (int i = 0; i < own->count; i++) g_array_index(solids->given, double, own->unknown[i]) += own->share[i] * heat;
  return contact->imposed->fixed.of[0].node ? value : NAN;
}

static void add_contact(Solids *solids, const SolidContact *contact, Error *error) {
  const SolidBody *body = solids_find(solids, contact->end.obstacle->body);
  const Stencil own = solids_stencil(solids, body, contact->end.point);
  ContactSample sample = {body, contact->end.point, contact->imposed, NAN};
  if (contact->other)
    join_bodies(solids, contact, body, &own);
  else
    sample.fixed = impose(solids, contact, body, &own, error);
  if (contact->end.is_sampled && own.count) g_array_append_val(solids->samples, sample);
}

static void check_reaches_out(const Case *c, const Body *body, const GArray *contacts, Error *error) {
  const Exchange *own = body_exchange(c, body);
  bool reaches = !own->transfer.node;
  for (guint i = 0; i < contacts->len && !reaches; i++)
    reaches = g_array_index(contacts, SolidContact, i).imposed == own;
  if (!reaches)
    node_fail(own->transfer.node, NULL, error,
              "on a body that conducts this applies where the body reaches out of the domain, and it does not; remove "
              "this, since Whorl computes what the fluid takes");
}

bool contacts_add(Solids *solids, const GArray *contacts, Error *error) {
  for (guint i = 0; i < contacts->len && error_ok(error); i++)
    add_contact(solids, &g_array_index(contacts, SolidContact, i), error);
  for (guint i = 0; i < solids->bodies->len && error_ok(error); i++)
    check_reaches_out(solids->grid->c, g_array_index(solids->bodies, SolidBody, i).obstacle->body, contacts, error);
  return error_ok(error);
}
