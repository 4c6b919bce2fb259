#include "numerics/case_ranges.h"

#include "case/waveform.h"

enum { SAMPLES = 15, TIMES = 16, WHOLE_DOMAIN = -1 };

static Spread merge(Spread a, Spread b) {
  return (Spread){MIN(a.least, b.least), MAX(a.most, b.most), a.sum + b.sum, a.count + b.count,
                  vec_add(a.points, b.points)};
}

/* Samples a scalar, or a vector's length, over one face or the whole domain. A boundary's own velocity or pressure is
 * multiplied by its waveform. A linear field with the given gradient is subtracted from a scalar. */
static Spread sample_on(const Case *c, const Boundary *b, const Expression *expressions, int components,
                        const Expression *where, int face, double end_time, Vec gradient) {
  const bool has_waveform =
      b && !b->has_flow_rate && boundary_has_signal(b) && (expressions == b->velocity || expressions == &b->pressure);
  g_auto(Signal) signal = signal_create(has_waveform ? b : NULL);
  static const Expression everywhere = {.value = 1};
  g_autoptr(Formula) patch = formula_create(where ? where : &everywhere);
  Formula *formulas[3];
  unsigned uses = (where ? where->uses : 0) | (has_waveform ? USES_T : 0) | (vec_length(gradient) > 0 ? USES_SPACE : 0);
  for (int k = 0; k < components; k++) {
    formulas[k] = formula_create(&expressions[k]);
    uses |= expressions[k].uses;
  }
  Spread spread = {INFINITY, -INFINITY, 0, 0};
  const int points = uses & USES_SPACE ? SAMPLES * SAMPLES * SAMPLES : 1,
            times = uses & USES_T && end_time > 0 ? TIMES : 1;
  for (int i = 0; i < points * times; i++) {
    Vec point = c->domain.origin;
    for (int a = 0, rest = i % points; a < 3; a++, rest /= SAMPLES)
      point.at[a] += c->domain.size.at[a] * (face >= 0 && face / 2 == a ? face % 2 : (rest % SAMPLES + 0.5) / SAMPLES);
    if (formula_value(patch, point, 0) == 0) continue;
    const int moment = i / points;
    const double time = end_time * fmod(moment * 0.6180339887, 1); /* the golden ratio avoids aliasing */
    Vec value = vec(0, 0, 0);
    for (int k = 0; k < components; k++)
      value.at[k] = formula_value(formulas[k], point, time) * signal_at(&signal, time);
    const double number = components == 1 ? value.at[0] - vec_dot(gradient, point) : vec_length(value);
    if (isfinite(number)) spread = merge(spread, (Spread){number, number, number, 1, point});
  }
  for (int k = 0; k < components; k++) formula_free(formulas[k]);
  return spread;
}

static Spread sample(const Case *c, const Expression *expressions, int components, double end_time) {
  return sample_on(c, NULL, expressions, components, NULL, WHOLE_DOMAIN, end_time, vec(0, 0, 0));
}

static Spread sample_boundary(const Case *c, const Boundary *b, const Expression *expressions, int components,
                              double end_time, Vec gradient) {
  if (!b->faces) { /* the formula need only be valid on its opening */
    Case around = *c;
    around.domain.origin = b->near;
    around.domain.size = vec(0, 0, 0);
    return sample_on(&around, b, expressions, components, NULL, WHOLE_DOMAIN, end_time, gradient);
  }
  Spread all = {INFINITY, -INFINITY, 0, 0};
  for (int face = 0; face < 6; face++) {
    if (!(b->faces >> face & 1)) continue;
    Spread one = sample_on(c, b, expressions, components, node_given(b->is.node, "where") ? &b->where : NULL, face,
                           end_time, gradient);
    /* A small patch may fall between the samples. */
    if (!one.count &&
        !((expressions[0].uses | expressions[components - 1].uses | expressions[components / 2].uses) & USES_SPACE))
      one = sample_on(c, b, expressions, components, NULL, face, end_time, gradient);
    all = merge(all, one);
  }
  return all;
}

static void update_extreme(Extreme *extreme, Spread spread, double level, const Node *node) {
  const double farthest = MAX(spread.most - level, level - spread.least);
  if (spread.count && node && farthest > extreme->value) *extreme = (Extreme){farthest, node};
}

/* Returns the mean pressure that the outlets hold on a face at the start, or NaN if the face has no outlet. */
static double pressure_on(const Case *c, int face) {
  Spread all = {INFINITY, -INFINITY};
  for (guint i = 0; i < c->boundaries->len; i++) {
    Boundary b = *case_boundary(c, i);
    b.faces &= 1U << face;
    if (b.faces && b.type == BOUNDARY_PRESSURE && !b.has_windkessel)
      all = merge(all, sample_boundary(c, &b, &b.pressure, 1, 0, vec(0, 0, 0)));
  }
  return all.count ? spread_mean(all) : NAN;
}

/* Returns the pressure gradient that balances the uniform force, in Pa/m. A pressure can do so along any axis that is
 * not periodic. Between two outlets, it balances only as much as their pressures differ; the rest of the force drives
 * the flow. */
static Vec hydrostatic_gradient(const Case *c) {
  Vec gradient = vec(0, 0, 0);
  if (c->needs.phase) return gradient; /* the density is not uniform */
  for (int a = 0; a < c->dimensions && !case_measures_permeability(c) && !c->found.began_in_format_1; a++) {
    const double whole = c->fluid.density * c->acceleration.at[a];
    if (whole == 0 || c->domain.periodic >> a & 1) continue;
    const double held = (pressure_on(c, 2 * a + 1) - pressure_on(c, 2 * a)) / c->domain.size.at[a];
    gradient.at[a] = isnan(held) ? whole : CLAMP(held, MIN(whole, 0), MAX(whole, 0));
  }
  return gradient;
}

static Spread sample_initial_pressure(const Case *c, Vec gradient) {
  return sample_on(c, NULL, &c->initial.pressure, 1, NULL, WHOLE_DOMAIN, 0, gradient);
}

/* Returns the part of the hydrostatic gradient that the user's initial pressure already includes. It is taken to be
 * included if subtracting it makes that pressure more uniform. */
static Vec initial_gradient(const Case *c, Vec hydrostatic) {
  for (int a = 0; a < 3; a++) hydrostatic.at[a] *= c->initial.pressure.uses >> a & 1;
  const Spread with = sample_initial_pressure(c, vec(0, 0, 0)), without = sample_initial_pressure(c, hydrostatic);
  return without.most - without.least < with.most - with.least ? hydrostatic : vec(0, 0, 0);
}

/* Chooses the pressure level, and the datum at which the hydrostatic pressure is 0. The datum is the outlet with the
 * lowest pressure, or else a Windkessel, or else the middle of the domain. */
static void choose_level(CaseRanges *ranges, const Case *c) {
  double lowest = INFINITY;
  ranges->datum = vec_along(c->domain.origin, c->domain.size, 0.5);
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (b->type != BOUNDARY_PRESSURE) continue;
    const Spread spread = sample_boundary(c, b, &b->pressure, 1, 0, ranges->hydrostatic);
    if (!spread.count || (b->has_windkessel ? isfinite(lowest) : spread_mean(spread) >= lowest)) continue;
    ranges->datum = vec_scale(spread.points, 1.0 / spread.count);
    if (!b->has_windkessel) lowest = spread_mean(spread);
  }
  if (case_has_free_surface(c)) {
    ranges->pressure_level = *c->needs.gas_pressure;
    return;
  }
  if (isfinite(lowest)) {
    ranges->pressure_level = lowest + vec_dot(ranges->hydrostatic, ranges->datum);
    return;
  }
  const Spread initial = sample_initial_pressure(c, ranges->initial_gradient);
  const double level = initial.count ? spread_mean(initial) + vec_dot(ranges->initial_gradient, ranges->datum) : 0;
  ranges->pressure_level = fabs(level) > initial.most - initial.least ? level : 0;
}

CaseRanges case_ranges(const Case *c, double end_time) {
  CaseRanges ranges = {.hydrostatic = hydrostatic_gradient(c)};
  ranges.initial_gradient = initial_gradient(c, ranges.hydrostatic);
  choose_level(&ranges, c);
  update_extreme(&ranges.speed, sample(c, c->initial.velocity, 3, 0), 0, node_find(c->root, "initial.velocity"));
  update_extreme(&ranges.pressure_offset, sample_initial_pressure(c, ranges.initial_gradient),
                 ranges.pressure_level - vec_dot(ranges.initial_gradient, ranges.datum),
                 node_find(c->root, "initial.pressure"));
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    update_extreme(&ranges.speed, sample_boundary(c, b, b->velocity, 3, end_time, vec(0, 0, 0)), 0,
                   node_find(b->is.node, "velocity"));
    if (b->type == BOUNDARY_PRESSURE)
      update_extreme(&ranges.pressure_offset, sample_boundary(c, b, &b->pressure, 1, end_time, ranges.hydrostatic),
                     ranges.pressure_level - vec_dot(ranges.hydrostatic, ranges.datum),
                     node_find(b->is.node, "pressure"));
  }
  const double held = vec_length(c->mean_velocity);
  update_extreme(&ranges.speed, (Spread){held, held, held, 1}, 0, node_find(c->root, "drive.mean_velocity"));
  for (guint i = 0; i < c->bodies->len; i++) {
    const Body *body = case_body(c, i);
    const double surface_speed = fabs(body->spin.rate) * body->radius * body->scale.at[0];
    update_extreme(&ranges.speed, (Spread){surface_speed, surface_speed, surface_speed, 1}, 0,
                   node_find(body->is.node, "spin.rate"));
  }
  update_extreme(&ranges.speed, (Spread){c->needs.speed, c->needs.speed, c->needs.speed, 1}, 0, c->needs.fastest);
  ranges.imposed_speed = ranges.speed.value;
  if (ranges.imposed_speed <= case_flow_speed(c))
    ranges.speed = (Extreme){case_flow_speed(c), node_find(c->root, "reference.velocity")};
  return ranges;
}

Vec boundary_centre(const Case *c, const Boundary *b) {
  static const Expression nothing = {0};
  const Spread spread = sample_boundary(c, b, &nothing, 1, 0, vec(1, 1, 1));
  return vec_scale(spread.points, 1.0 / spread.count);
}

/* Returns a point of the boundary that avoids its lines of symmetry, where a formula might vanish. */
static Vec point_on(const Case *c, const Boundary *b) {
  if (!b->faces) return b->near;
  const int face = __builtin_ctz(b->faces);
  Vec point = c->domain.origin;
  for (int a = 0; a < 3; a++) point.at[a] += c->domain.size.at[a] * (face / 2 == a ? face % 2 : 0.43);
  return point;
}

/* Returns the period of a sine that has a formula's swing and steepest slope, in s. The sampled times grow by 1% each,
 * up to 100 flow-through times. A swing is counted as at least `least_swing`, because a smaller one hardly affects the
 * flow. */
static double period_of(const Case *c, const Expression *expression, Vec point, double least_swing) {
  enum { MOMENTS = 925 };
  if (!(expression->uses & USES_T)) return INFINITY;
  g_autoptr(Formula) formula = formula_create(expression);
  const double flow_through_time = c->reference.length / c->reference.velocity, instant = 1e-5 * flow_through_time;
  double least = INFINITY, most = -INFINITY, slope = 0;
  for (int i = 0; i < MOMENTS; i++) {
    const double t = flow_through_time * (pow(1.01, i) - 1) / 100, value = formula_value(formula, point, t);
    least = fmin(least, value);
    most = fmax(most, value);
    slope = fmax(slope, fabs(formula_value(formula, point, t + instant) - value) / instant);
  }
  return slope > 0 ? G_PI * fmax(most - least, least_swing) / slope : INFINITY;
}

double case_shortest_period(const Case *c) {
  double period = INFINITY;
  for (guint i = 0; i < c->boundaries->len; i++) {
    const Boundary *b = case_boundary(c, i);
    if (!boundary_is_open(b)) continue;
    const Vec point = point_on(c, b);
    for (int a = 0; a < 3; a++)
      if (!b->faces || b->faces >> 2 * a & 3)
        period = fmin(period, period_of(c, &b->velocity[a], point, c->reference.velocity / 10));
    period = fmin(period, period_of(c, &b->pressure, point, 0));
    if (!(b->waveform.period > 0))
      period =
          fmin(period, fmin(period_of(c, &b->flow_rate, point, 0), period_of(c, &b->waveform.formula, point, 0.1)));
  }
  return period;
}

Spread formula_spread(const Case *c, const Boundary *b, const Expression *formula, double end_time) {
  return b ? sample_boundary(c, b, formula, 1, end_time, vec(0, 0, 0)) : sample(c, formula, 1, end_time);
}
