/* A contact is a conductance so large that it equals a small share of a cell of the poorer conductor. */
#include "models/heat/solids/contacts.h"

#define TOUCHING_GAP 0.02 /* in cells */
#define CONTACT_CELLS 0.01

static double value_at(const Expression *expression, Vec point) {
  if (!expression->text) return expression->value;
  g_autoptr(Formula) formula = formula_create(expression);
  return formula_value(formula, point, 0);
}

/* A patch comes before a boundary of the whole face. */
static const Exchange *wall_at_face(const Case *c, int face, Vec point) {
  const Exchange *found = NULL;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!(b->faces >> face & 1) || boundary_is_open(b)) continue;
    if (b->where.node ? value_at(&b->where, point) != 0 : !found) found = boundary_exchange(c, i);
  }
  return found && (found->fixed.of[0].node || found->flux.of[0].node) ? found : NULL;
}

static bool holds(const Obstacle *obstacle, Vec point, int axis) {
  if (obstacle->holds_fluid) return !obstacle->mesh && obstacle_shape_is_solid(obstacle, point, 0);
  if (obstacle->image || !bounds_overlap(&(Bounds){point, point}, &obstacle->bounds)) return false;
  g_autoptr(GArray) chords = g_array_new(false, false, sizeof(Chord));
  chords_find(obstacle, point, axis, (Chord){point.at[axis] - TOUCHING_GAP / 2, point.at[axis]}, chords);
  return chords->len;
}

void contacts_note(GArray *contacts, const Solids *solids, SurfaceEnd end) {
  const GridSetup *grid = solids->grid;
  const Case *c = grid->c;
  Vec beyond = end.point;
  beyond.at[end.axis] += end.side * TOUCHING_GAP;
  if (beyond.at[end.axis] < -0.5 || beyond.at[end.axis] > grid->numerics.cells[end.axis] - 0.5) {
    const Exchange *wall =
        wall_at_face(c, 2 * end.axis + (end.side > 0), units_to_point(&grid->numerics.units, end.point));
    if (wall) g_array_append_vals(contacts, &(SolidContact){end, NULL, wall}, 1);
    return;
  }
  for (const Obstacle *o = grid->scene->obstacles; o < grid->scene->obstacles + grid->scene->count; o++) {
    const bool conducts = body_conducts(c, o->body);
    const Exchange *exchange = body_exchange(c, o->body);
    if (o != end.obstacle && (conducts || exchange->fixed.of[0].node) && holds(o, beyond, end.axis))
      g_array_append_vals(contacts, &(SolidContact){end, conducts ? o->body : NULL, conducts ? NULL : exchange}, 1);
  }
}

static double least_conductivity(const SolidBody *body, int dimensions) {
  const Vec k = body->conductor->conductivity;
  return fmin(fmin(k.at[0], k.at[1]), dimensions == 3 ? k.at[2] : INFINITY);
}

static void add_product(Solids *solids, const Stencil *rows, const Stencil *columns, double factor) {
  for (int i = 0; i < rows->count; i++)
    for (int j = 0; j < columns->count; j++)
      equations_add(&solids->conduction, rows->unknown[i], columns->unknown[j],
                    factor * rows->share[i] * columns->share[j]);
}

static void add_contact(Solids *solids, const SolidContact *contact, Error *error) {
  const Case *c = solids->grid->c;
  const Units *units = &solids->grid->numerics.units;
  const SolidBody *body = solids_find(solids, contact->end.obstacle->body),
                  *other = solids_find(solids, contact->other);
  const Stencil own = solids_stencil(solids, body, contact->end.point);
  const double area = contact->end.area * units_volume(units) / units->spacing,
               conductance =
                   area / (CONTACT_CELLS * units->spacing) *
                   fmin(least_conductivity(body, c->dimensions), least_conductivity(other ?: body, c->dimensions));
  if (other) {
    const Stencil theirs = solids_stencil(solids, other, contact->end.point), *both[2] = {&own, &theirs};
    for (int k = 0; k < 4 && own.count && theirs.count; k++)
      add_product(solids, both[k / 2], both[k % 2], k / 2 == k % 2 ? conductance : -conductance);
    return;
  }
  const bool is_fixed = contact->imposed->fixed.of[0].node;
  const Expression *imposed = is_fixed ? contact->imposed->fixed.of : contact->imposed->flux.of;
  if (imposed->uses & USES_T)
    node_fail(imposed->node, NULL, error,
              "bodies.%s conducts and touches this surface, so this cannot use t; vary the body's `heat` instead",
              body->obstacle->body->is.name);
  const double value = value_at(imposed, units_to_point(units, contact->end.point)),
               heat = is_fixed ? conductance * (value - heat_settings(c)->reference_temperature) : area * value;
  if (is_fixed) add_product(solids, &own, &own, conductance);
  for (int i = 0; i < own.count; i++) g_array_index(solids->given, double, own.unknown[i]) += own.share[i] * heat;
}

bool contacts_add(Solids *solids, const GArray *contacts, Error *error) {
  for (guint i = 0; i < contacts->len && error_ok(error); i++)
    add_contact(solids, &g_array_index(contacts, SolidContact, i), error);
  return error_ok(error);
}
