#include "boundaries/boundary_values.h"

#include "base/text.h"
#include "case/waveform.h"
#include "numerics/case_ranges.h"

/* A velocity, a pressure or another number, ready to evaluate. */
typedef struct {
  Formula *component[3];
  const Node *node; /* NULL where the case gives none */
  bool is_pressure;
  unsigned uses;
  Vec gradient;      /* the gradient of the hydrostatic pressure that is subtracted from a pressure, in Pa/m */
  bool is_at_centre; /* that hydrostatic pressure is taken at `centre` for all links, as on the cut end of a vessel */
  Vec centre;
  double level, scale; /* for an ImposedNumber; the scale is 0 for a velocity or a pressure */
  Signal signal;
  bool is_factor; /* only the signal depends on time, so the table holds just that factor */
} Imposed;

/* A value that depends on time, and the first of its three columns in the table. */
typedef struct {
  Vec point;
  int imposed;
  int32_t column;
} Changing;

/* The formula that a LinkValue comes from, and the point that it was taken at. */
typedef struct {
  int imposed; /* 0 for none, since that is the initial velocity */
  Vec point;
} Origin;

#define BACKFLOW_LOSS 0.2F /* the share of rho u^2 that backflow through an opening loses */

enum { INITIAL_VELOCITY, INITIAL_PRESSURE, FIRST_BOUNDARY };

static Imposed *add_imposed(BoundaryValues *values, const Expression *expressions, bool is_pressure, const Node *group,
                            const Boundary *with_signal) {
  Imposed imposed = {.node = node_find(group, is_pressure ? "pressure" : "velocity"), .is_pressure = is_pressure};
  for (int k = 0; k < (is_pressure ? 1 : 3); k++) {
    imposed.component[k] = formula_create(&expressions[k]);
    imposed.uses |= expressions[k].uses;
  }
  imposed.signal = signal_create(with_signal);
  imposed.is_factor = with_signal && !is_pressure && !(imposed.uses & USES_T);
  if (with_signal) imposed.uses |= USES_T;
  g_array_append_val(values->formulas, imposed);
  return &g_array_index(values->formulas, Imposed, values->formulas->len - 1);
}

static const Imposed *imposed_at(const BoundaryValues *values, int index) {
  return &g_array_index(values->formulas, Imposed, index);
}

/* Evaluates a formula at a point in m and a time in s. The result is in lattice units. */
static void evaluate_imposed(const BoundaryValues *values, const Imposed *imposed, Vec point, double time,
                             double out[3], Error *error) {
  const Units *units = &values->numerics->units;
  const double factor = imposed->is_factor ? 1 : signal_at(&imposed->signal, time);
  const double head =
      vec_dot(imposed->gradient, vec_sub(imposed->is_at_centre ? imposed->centre : point, units->datum));
  for (int k = 0; k < 3; k++) {
    out[k] = 0;
    if (!imposed->node || !imposed->component[k]) continue;
    const double value = formula_value(imposed->component[k], point, time) * factor;
    if (imposed->scale != 0)
      out[k] = (value - imposed->level) * imposed->scale;
    else if (imposed->is_pressure)
      out[k] = units_excess_density(units, value - head);
    else
      out[k] = value / units_velocity(units);
    if (!isfinite(value))
      node_fail(imposed->node, NULL, error, "this is not a number at %s, t = %g; guard the formula with a ? b : c",
                point_text(point, units->dimensions).text, time);
  }
}

static void evaluate(const BoundaryValues *values, int index, Vec point, double time, double out[3], Error *error) {
  evaluate_imposed(values, imposed_at(values, index), point, time, out, error);
}

#define BERNOULLI_LOSS 0.5F /* the share of rho u^2 by which the static pressure lies below the total one */

/* Sets the face and the initial state of an outlet's link. On an absorbing outlet, the drift follows the outflow with a
 * time constant of 3.6 times the time that sound takes to cross the domain. That damps the slowest echo fastest (Rudy
 * and Strikwerda's 0.278). */
static void prepare_outlet(LinkValue *value, const BoundaryValues *values, const Surface *surface, const Link *link,
                           Vec point, Error *error) {
  const Numerics *n = values->numerics;
  const Boundary *boundary = surface->boundary;
  if (surface->opening) {
    value->axis = (int8_t)opening_axis(surface->opening);
    value->side = surface->opening->normal.at[value->axis] > 0 ? 1 : -1;
  }
  for (int a = 2; a >= 0; a--) {
    const int side = stencil_velocity(n->variant.directions, link->direction, a);
    const double face = n->units.origin.at[a] + (side > 0) * n->cells[a] * n->units.spacing;
    if (!side || fabs(point.at[a] - face) > 0.1 * n->units.spacing || !(boundary->faces >> (2 * a + (side > 0)) & 1))
      continue;
    value->axis = (int8_t)a;
    value->side = (int8_t)side;
  }
  double initial[3];
  evaluate(values, INITIAL_VELOCITY, point, 0, initial, error);
  value->drift = value->outflow = value->side * initial[value->axis];
  /* Backflow at a static pressure would keep its kinetic energy, and in a turbulent flow grow to a jet. */
  const bool is_turbulent_outlet =
      n->turbulence && values->has_inlet && !values->pulsates && !node_given(boundary->is.node, "total");
  value->loss = boundary->total || is_turbulent_outlet ? BERNOULLI_LOSS : 0;
  value->relaxation = boundary->absorbing ? (float)outlet_relaxation(n->cells[value->axis]) : 0;
}

#define GRAZING_SINE 0.35 /* of the angle between a link and an opening's plane, about 20 degrees */

#define CREEPING_CELL_REYNOLDS 2

/* Where a pressure drives the flow in, a link without a slope adds a loss, which only a creeping flow does not feel. */
static bool may_drop_slope(const BoundaryValues *values) {
  return numerics_cell_reynolds(values->numerics) <=
         (values->has_inlet ? RESOLVED_CELL_REYNOLDS : CREEPING_CELL_REYNOLDS);
}

/* Behind a grazing link lies another cell of the opening. Extrapolating from it feeds a viscous flow along the plane,
 * which never settles. So the link gets no slope: it counts as having a wall behind it, whose share is 0. */
static void prepare_opening(LinkValue *value, const BoundaryValues *values, const Surface *surface, const Link *link) {
  const int directions = values->numerics->variant.directions;
  if (vec_dot(vec_unit(link_velocity(directions, link)), surface_normal(surface)) < GRAZING_SINE &&
      may_drop_slope(values))
    value->cut |= 1U << stencil_opposite(directions, link->direction);
  for (int a = 0; a < 3; a++) value->normal[a] = (float)surface_normal(surface).at[a];
  value->loss = surface->boundary->total ? BERNOULLI_LOSS : values->has_inlet ? BACKFLOW_LOSS : 0;
}

/* Whether a boundary with a velocity lets fluid out by all its faces, judged at its centre and at the start. */
static bool only_draws_out(const Case *c, const Boundary *b) {
  if (b->has_flow_rate || !b->faces) return b->flow_rate.value < 0;
  for (int face = 0; face < 6; face++) {
    if (!(b->faces >> face & 1)) continue;
    g_autoptr(Formula) across = formula_create(&b->velocity[face / 2]);
    if (!(formula_value(across, boundary_centre(c, b), 0) * (face % 2 ? 1 : -1) > 0)) return false;
  }
  return true;
}

static LinkValue boundary_value(BoundaryValues *values, int index, Vec point, Error *error) {
  const Imposed *imposed = imposed_at(values, index);
  LinkValue value = {.column = -1, .is_factor = imposed->is_factor};
  evaluate(values, index, point, 0, value.target, error);
  if (imposed->is_pressure && values->holds_head)
    value.start[0] = value.target[0];
  else if (values->numerics->ramp_steps > 0)
    evaluate(values, imposed->is_pressure ? INITIAL_PRESSURE : INITIAL_VELOCITY, point, 0, value.start, error);
  return value;
}

static LinkValue spin_value(const Body *body, const Units *units, Vec point) {
  const Vec velocity =
      vec_cross(vec_scale(body->spin.axis, body->spin.rate / units_velocity(units)), vec_sub(point, body->spin.center));
  LinkValue value = {.column = -1};
  memcpy(value.target, velocity.at, sizeof value.target);
  return value;
}

static uint32_t add_value(BoundaryValues *values, LinkValue value, Origin origin) {
  g_array_append_val(values->origins, origin);
  g_array_append_val(values->values, value);
  return values->values->len - 1;
}

/* Returns the first of a formula's three columns in the table, or -1 if it does not depend on time. Links share the
 * columns unless the tabulated value varies in space. */
static int32_t column_for(BoundaryValues *values, int index, Vec point, SharedValue *shared) {
  const unsigned uses = imposed_at(values, index)->uses;
  if (!(uses & USES_T)) return -1;
  if ((uses & USES_SPACE && !imposed_at(values, index)->is_factor) || !shared->column_after) {
    const Changing changing = {point, index, values->columns};
    g_array_append_val(values->changing, changing);
    values->columns += 3;
    shared->column_after = values->columns;
  }
  return shared->column_after - 3;
}

static uint32_t value_for_link(BoundaryValues *values, const Surface *surface, int index, const Link *link,
                               uint32_t cut, Vec point, SharedValue *shared, Error *error) {
  if (surface->body) return add_value(values, spin_value(surface->body, &values->numerics->units, point), (Origin){0});
  const Imposed *imposed = imposed_at(values, index);
  LinkValue value = boundary_value(values, index, point, error);
  const Units *units = &values->numerics->units;
  value.skips_ramp = surface->boundary->has_windkessel;
  if (value.skips_ramp) value.target[0] = -units_head(units, imposed->centre) / units_pressure(units);
  value.column = value.skips_ramp ? shared->column_after - 1 : column_for(values, index, point, shared);
  value.cut = cut;
  value.correction_column = shared->correction_column;
  if (surface->boundary->is_opening)
    prepare_opening(&value, values, surface, link);
  else if (imposed->is_pressure)
    prepare_outlet(&value, values, surface, link, point, error);
  const uint32_t added = add_value(values, value, (Origin){index, point});
  const unsigned uses =
      imposed->uses | (values->numerics->ramp_steps > 0 ? imposed_at(values, INITIAL_VELOCITY)->uses : 0);
  if (!imposed->is_pressure && !(uses & USES_SPACE)) shared->value = added;
  return added;
}

/* Returns the directions that an outlet cannot use to measure the divergence along its face. They are the cut
 * directions, and both directions of any axis along which the flow crosses another open face. */
static uint32_t unusable_directions(const Voxels *voxels, const ListedCell *listed, const Link *own, const Scene *scene,
                                    int directions) {
  uint32_t cut = listed->cut;
  if (own->rule != RULE_PRESSURE || scene_surface(scene, voxels->surfaces[own - voxels->links])->boundary->is_opening)
    return cut;
  for (uint32_t l = listed->first_link; l < listed->first_link + (uint32_t)count_bits(listed->cut); l++) {
    const Boundary *b = scene_surface(scene, voxels->surfaces[l])->boundary;
    const int direction = voxels->links[l].direction;
    if (b && boundary_is_open(b) && !(stencil_axes(directions, direction) & own->across))
      cut |= 1U << stencil_opposite(directions, direction);
  }
  return cut;
}

/* Arranges for the hydrostatic pressure to be subtracted from a boundary's pressure. A vessel continues beyond its cut
 * end, so a uniform pressure that is given there is taken as the pressure at the opening's centre. */
static void subtract_hydrostatic(Imposed *imposed, const Surface *surface, const Case *c, const Units *units) {
  if (vec_length(units->hydrostatic) == 0) return;
  imposed->gradient = units->hydrostatic;
  imposed->is_at_centre = surface->opening && !(imposed->uses & USES_SPACE);
  if (!imposed->is_at_centre) imposed->uses |= USES_SPACE;
  imposed->centre =
      surface->opening ? units_to_point(units, surface->opening->centre) : boundary_centre(c, surface->boundary);
}

bool boundary_values_create(BoundaryValues *values, Voxels *voxels, const Scene *scene, const Case *c,
                            const Numerics *numerics, Error *error) {
  *values = (BoundaryValues){.values = g_array_new(false, false, sizeof(LinkValue)),
                             .origins = g_array_new(false, false, sizeof(Origin)),
                             .changing = g_array_new(false, false, sizeof(Changing)),
                             .pulses = g_ptr_array_new_with_free_func((GDestroyNotify)womersley_free),
                             .areas = g_new0(double, scene->surfaces->len),
                             .formulas = g_array_new(false, false, sizeof(Imposed)),
                             .numerics = numerics};
  g_autofree SharedValue *shared = g_new0(SharedValue, scene->surfaces->len);
  add_value(values, (LinkValue){.column = -1}, (Origin){0});
  add_imposed(values, c->initial.velocity, false, node_find(c->root, "initial"), NULL);
  add_imposed(values, &c->initial.pressure, true, node_find(c->root, "initial"), NULL)->gradient =
      numerics->initial_gradient;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    Imposed *imposed =
        add_imposed(values, b->type == BOUNDARY_PRESSURE ? &b->pressure : b->velocity, b->type == BOUNDARY_PRESSURE,
                    b->is.node, boundary_has_signal(b) && !b->has_flow_rate ? b : NULL);
    if (b->type == BOUNDARY_PRESSURE)
      subtract_hydrostatic(imposed, scene_surface(scene, 1 + (int)i), c, &numerics->units);
    if (b->has_windkessel) shared[1 + i].column_after = ++values->columns;
    values->pulsates |= boundary_flow_changes(b);
    values->has_inlet |= b->type == BOUNDARY_VELOCITY && !only_draws_out(c, b);
  }
  values->holds_head = c->needs.phase && vec_length(c->gravity) > 0;
  values->first_correction_column = values->columns;
  for (guint i = 0; i < c->boundaries->len; i++)
    shared[1 + i].correction_column = boundary_has_pressure_correction(c, case_boundary(c, i)) ? values->columns++ : -1;
  for (uint32_t l = 0, listed = 0; l < voxels->link_count && error_ok(error); l++) {
    Link *link = &voxels->links[l];
    listed += voxels->cells[listed].cell != link->cell;
    const int id = voxels->surfaces[l], index = FIRST_BOUNDARY + id - 1;
    const Surface *surface = scene_surface(scene, id);
    if (surface->body ? surface->body->spin.rate == 0
                      : !surface->boundary || !(imposed_at(values, index)->node || surface->boundary->has_windkessel))
      continue;
    link->value = shared[id].value;
    if (link->value) continue;
    const Vec point = units_to_point(&numerics->units, voxels_link_point(voxels, numerics->variant.directions, link));
    /* The populations that arrive in a ghost cell are not valid, so an outlet there must use no direction. */
    const uint32_t cut =
        mask_is_copy(voxels->mask[link->cell])
            ? UINT32_MAX
            : unusable_directions(voxels, &voxels->cells[listed], link, scene, numerics->variant.directions);
    link->value = value_for_link(values, surface, index, link, cut, point, &shared[id], error);
  }
  return error_ok(error);
}

/* The share is half a link divided by the distance to the wall, and at most 1. Only a resolved wall at rest gives the
 * velocity's slope. */
void boundary_values_set_wall_shares(BoundaryValues *values, const Voxels *voxels) {
  const Numerics *n = values->numerics;
  if (numerics_cell_reynolds(n) > RESOLVED_CELL_REYNOLDS) return;
  int on_edge = 0; /* the number of links of a cell in the edge where two walls meet at a right angle */
  for (int i = 0; i < n->variant.directions; i++)
    on_edge += stencil_velocity(n->variant.directions, i, 0) > 0 || stencil_velocity(n->variant.directions, i, 1) > 0;
  for (const ListedCell *listed = voxels->cells; listed < voxels->cells + voxels->cell_count; listed++) {
    const Link *links = voxels->links + listed->first_link;
    /* A cell in a sharper corner would oscillate while a pulsating flow reverses. */
    if (values->pulsates && count_bits(listed->cut) > on_edge) continue;
    for (const Link *link = links; link < links + count_bits(listed->cut); link++) {
      const int back = stencil_opposite(n->variant.directions, link->direction);
      if (link->rule != RULE_PRESSURE || !(listed->cut >> back & 1)) continue;
      const Link *wall = &links[count_bits(listed->cut & ((1U << back) - 1))];
      if (wall->rule == RULE_WALL && !wall->value && !wall->modelled)
        g_array_index(values->values, LinkValue, link->value).share =
            (float)HALF_LINK / (float)MAX(wall->distance, HALF_LINK);
    }
  }
}

void boundary_values_set(BoundaryValues *values, Link *link, LinkValue value, Vec point, Error *error) {
  if (values->numerics->ramp_steps > 0) evaluate(values, INITIAL_VELOCITY, point, 0, value.start, error);
  link->value = add_value(values, value, (Origin){0});
}

Vec boundary_values_velocity(const BoundaryValues *values, const Link *link, const double *row) {
  const LinkValue *value = &g_array_index(values->values, LinkValue, link->value);
  const double *columns = row + MAX(value->column, 0);
  const Vec target = vec(value->target[0], value->target[1], value->target[2]);
  return vec_scale(value->column < 0  ? target
                   : value->is_factor ? vec_scale(target, columns[0] + value->share * (columns[1] - columns[0]))
                                      : vec(columns[0], columns[1], columns[2]),
                   1 + value->area_correction);
}

void boundary_values_scale(BoundaryValues *values, Link *link, double factor) {
  LinkValue value = g_array_index(values->values, LinkValue, link->value);
  value.area_correction = (float)((1 + value.area_correction) * factor - 1);
  link->value = add_value(values, value, g_array_index(values->origins, Origin, link->value));
}

static int add_number(BoundaryValues *values, const Expression *expression, double level, double scale) {
  const Imposed imposed = {
      {formula_create(expression)}, expression->node, false, expression->uses, .level = level, .scale = scale};
  g_array_append_val(values->formulas, imposed);
  return (int)values->formulas->len - 1;
}

ImposedNumber boundary_values_add_number(BoundaryValues *values, const Expression *expression, const Expression *start,
                                         double level, double scale) {
  const int formula = add_number(values, expression, level, scale);
  return (ImposedNumber){formula,
                         start && values->numerics->ramp_steps > 0 ? add_number(values, start, level, scale) : 0};
}

uint32_t boundary_values_of_number(BoundaryValues *values, ImposedNumber *number, Vec point, Error *error) {
  if (number->shared.value) return number->shared.value;
  LinkValue value = {.column = column_for(values, number->formula, point, &number->shared)};
  evaluate(values, number->formula, point, 0, value.target, error);
  if (number->start) evaluate(values, number->start, point, 0, value.start, error);
  const unsigned uses =
      imposed_at(values, number->formula)->uses | (number->start ? imposed_at(values, number->start)->uses : 0);
  const uint32_t added = add_value(values, value, (Origin){number->formula, point});
  if (!(uses & USES_SPACE)) number->shared.value = added;
  return added;
}

static Imposed with_formulas(Imposed imposed, const Expression *expressions) {
  for (int k = 0; k < 3; k++) imposed.component[k] = imposed.component[k] ? formula_create(&expressions[k]) : NULL;
  return imposed;
}

static void free_formulas(const Imposed *imposed) {
  for (int k = 0; k < 3; k++) formula_free(imposed->component[k]);
}

/* Links share one value unless it varies in space, and have columns only if it varies in time. */
static bool may_vary(const Imposed *imposed, const Expression *expressions, Error *error) {
  const unsigned wanted = expressions[0].uses | expressions[1].uses | expressions[2].uses;
  const bool in_space = wanted & USES_SPACE && !(imposed->uses & USES_SPACE),
             in_time = wanted & USES_T && (imposed->is_factor || !(imposed->uses & USES_T));
  return !(in_space || in_time) || node_fail(expressions->node, NULL, error,
                                             "this may vary in %s only if the case's own does; add \"+ 0*%s\" to that",
                                             in_space ? "space" : "time", in_space ? "x" : "t");
}

bool boundary_values_try(const BoundaryValues *values, const Node *node, const Expression expressions[3], double time,
                         double shift, Vec *largest, Error *error) {
  bool is_imposed = false;
  for (int index = FIRST_BOUNDARY; index < (int)values->formulas->len; index++) {
    if (imposed_at(values, index)->node != node) continue;
    is_imposed = true;
    if (!may_vary(imposed_at(values, index), expressions, error)) break;
    const Imposed tried = with_formulas(*imposed_at(values, index), expressions);
    for (const Origin *o = (Origin *)(void *)values->origins->data;
         o < (Origin *)(void *)values->origins->data + values->origins->len; o++) {
      double out[3];
      if (o->imposed != index) continue;
      evaluate_imposed(values, &tried, o->point, time, out, error);
      for (int k = 0; k < 3; k++) largest->at[k] = MAX(largest->at[k], fabs(out[k] - (k ? 0 : shift)));
    }
    free_formulas(&tried);
  }
  return is_imposed;
}

void boundary_values_replace(BoundaryValues *values, const Node *node, const Expression expressions[3], Error *error) {
  for (int index = FIRST_BOUNDARY; index < (int)values->formulas->len; index++) {
    const Imposed before = *imposed_at(values, index);
    if (before.node != node) continue;
    g_array_index(values->formulas, Imposed, index) = with_formulas(before, expressions);
    free_formulas(&before);
    for (guint i = 0; i < values->origins->len; i++) {
      const Origin *origin = &g_array_index(values->origins, Origin, i);
      LinkValue *value = &g_array_index(values->values, LinkValue, i);
      if (origin->imposed == index && (value->column < 0 || value->is_factor))
        evaluate(values, index, origin->point, 0, value->target, error);
    }
  }
}

bool boundary_values_tabulate(const BoundaryValues *values, double time, double *row, Error *error) {
  for (size_t i = 0; i < values->changing->len; i++) {
    const Changing *changing = &g_array_index(values->changing, Changing, i);
    const Imposed *imposed = imposed_at(values, changing->imposed);
    double *columns = row + changing->column;
    if (imposed->is_factor)
      columns[0] = columns[1] = columns[2] = signal_at(&imposed->signal, time);
    else
      evaluate(values, changing->imposed, changing->point, time, columns, error);
    if (!isfinite(columns[0]))
      node_fail(imposed->node->parent, "waveform", error,
                "this is not a number at t = %g; guard the formula with a ? b : c", time);
  }
  for (guint i = 0; i < values->pulses->len; i++) womersley_tabulate(values->pulses->pdata[i], time, row, error);
  return error_ok(error);
}

void boundary_values_free(BoundaryValues *values) {
  if (!values->values) return;
  for (guint i = 0; i < values->formulas->len; i++) {
    free_formulas(imposed_at(values, (int)i));
    signal_free(&g_array_index(values->formulas, Imposed, i).signal);
  }
  g_ptr_array_unref(values->pulses);
  g_free(values->areas);
  g_array_unref(values->values);
  g_array_unref(values->origins);
  g_array_unref(values->changing);
  g_array_unref(values->formulas);
}

double inflow_time(const Case *c, double period, double share) {
  return period > 0 ? period * share : c->reference.length / c->reference.velocity * (pow(3e6, share) - 1) / 100;
}
