#include "run/answer.h"

#include "base/text.h"

#define NOISE_SHARE 1e-4
#define SETTLED_RANGE 1e-3 /* of a result's size */
#define TREND_SHARE 0.25   /* of the range; a smaller drift or error is lost among the swings */
enum { MOST_HEADLINES = 8, MOST_GAUGES = 4 };

int answer_result(const Answer *answer, const char *owner, const char *what) {
  g_autofree char *name = g_strconcat(owner, ".", what, NULL);
  return results_find(&answer->simulation->results, name);
}

bool answer_is_unsettled(const Answer *answer, guint result) {
  const Statistics *of = &answer->of[result];
  const double range = of->max - of->min;
  return answer->simulation->setup->c->needs.phase && range > SETTLED_RANGE * fabs(of->mean) &&
         fmax(fabs(of->drift), of->error) > TREND_SHARE * range;
}

Extremes answer_extremes(const Answer *answer, guint result) {
  const Results *r = &answer->simulation->results;
  const Result *measured = results_at(r, result);
  Extremes all = {answer->of[result].min, answer->of[result].max};
  for (size_t row = MAX(measured->first_row, measured->source == SOURCE_LINKS); row < r->row_count; row++) {
    const double value = results_row(r, row)[COLUMN_RESULTS + result];
    all = (Extremes){fmin(all.least, value), fmax(all.most, value)};
  }
  return all;
}

bool result_is_component(const char *name) { return text_matches("\\.(([ufmw]|k[xyz])[xyz]|cl)$", name); }

static bool result_belongs_to(const char *name, const char *owner) {
  return g_str_has_prefix(name, owner) && name[strlen(owner)] == '.';
}

static const Body *body_of_result(const Case *c, const char *name) {
  for (guint i = 0; i < c->bodies->len; i++)
    if (result_belongs_to(name, case_body(c, i)->is.name)) return case_body(c, i);
  return NULL;
}

/* Returns the surface of the boundary that a result belongs to, or 0. */
static guint boundary_of_result(const Case *c, const char *name) {
  for (guint i = 0; i < c->boundaries->len; i++)
    if (result_belongs_to(name, case_boundary(c, i)->is.name)) return 1 + i;
  return 0;
}

bool result_is_of_building(const Case *c, const char *name) {
  const Body *body = body_of_result(c, name);
  return body && !body->is_terrain;
}

bool result_is_of_surroundings(const Case *c, const char *name) {
  const Body *body = body_of_result(c, name);
  return (body && body->is_terrain) ||
         (c->atmosphere && (result_belongs_to(name, "flow") || boundary_of_result(c, name)));
}

static void leave_out(Answer *answer, const char *owner, const char *const *whats) {
  for (; *whats; whats++)
    if (answer_result(answer, owner, *whats) >= 0) answer->is_telling[answer_result(answer, owner, *whats)] = false;
}

static void find_telling(Answer *answer) {
  const Results *r = &answer->simulation->results;
  const Case *c = answer->simulation->setup->c;
  g_autofree double *largest = g_new(double, r->results->len);
  for (guint i = 0; i < r->results->len; i++) largest[i] = fmax(fabs(answer->of[i].min), fabs(answer->of[i].max));
  for (guint i = 0; i < r->results->len; i++) {
    const char *name = results_at(r, i)->name;
    const bool is_component = result_is_component(name) || text_matches("\\.(flow_rate|heat_flow|nusselt)$", name);
    answer->is_telling[i] = largest[i] > (is_component ? NOISE_SHARE * results_scale(r, i, largest) : 0);
    if (!case_has_coefficients(c) && text_matches("\\.c[dl]$", name)) answer->is_telling[i] = false;
    const guint surface = text_matches("_(mixing|cov)$", name) ? boundary_of_result(c, name) : 0;
    if (surface && r->walls[surface].inflow > 0) answer->is_telling[i] = false; /* what flows in is not mixed yet */
  }
  for (guint i = 0; i < c->boundaries->len; i++)
    if (!boundary_is_open(case_boundary(c, i)))
      leave_out(answer, case_boundary(c, i)->is.name, KEYS("cd", "cl", "flow_rate"));
  if (c->container) leave_out(answer, c->container->is.name, KEYS("cd", "cl", "volume"));
  for (guint i = 0; i < c->bodies->len && c->domain.is_in_part; i++)
    leave_out(answer, case_body(c, i)->is.name, KEYS("cd", "cl", "volume"));
}

static void add(Answer *answer, int result) {
  GArray *list = answer->headlines;
  for (guint i = 0; i < list->len; i++)
    if ((int)g_array_index(list, guint, i) == result) return;
  if (result >= 0 && answer->is_telling[result] && list->len < MOST_HEADLINES) g_array_append_val(list, result);
}

static void add_matching(Answer *answer, const char *pattern) {
  const Results *r = &answer->simulation->results;
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
  for (guint i = 0; i < r->results->len; i++)
    if (g_regex_match(regex, results_at(r, i)->name, 0, NULL)) add(answer, (int)i);
}

/* Returns the name of a vector result's component that lies nearest to a direction. */
static const char *component(const char *const names[3], Vec direction) {
  int axis = fabs(direction.at[1]) > fabs(direction.at[0]);
  return names[fabs(direction.at[2]) > fabs(direction.at[axis]) ? 2 : axis];
}

static void add_bodies(Answer *answer) {
  const Case *c = answer->simulation->setup->c;
  const bool has_stream = !case_is_closed(c) || c->domain.periodic;
  for (guint i = 0; i < c->bodies->len && answer->headlines->len < MOST_HEADLINES; i++) {
    const Body *body = case_body(c, i);
    if (!body_is_immersed(c, body) || body->is_terrain) continue;
    if (has_stream) {
      add(answer, answer_result(answer, body->is.name, "cd"));
      add(answer, answer_result(answer, body->is.name, "cl"));
      add(answer, answer_result(answer, body->is.name, component(KEYS("fx", "fy", "fz"), c->reference.drag)));
    }
    if (c->atmosphere) {
      add(answer, answer_result(answer, body->is.name, "fx"));
      add(answer, answer_result(answer, body->is.name, "fy"));
    }
    if (body->spin.rate != 0)
      add(answer, answer_result(answer, body->is.name, component(KEYS("mx", "my", "mz"), body->spin.axis)));
  }
}

/* Solids conduct in a case for the sake of their temperatures, and the hottest matters most. */
static void add_hottest(Answer *answer) {
  const Results *r = &answer->simulation->results;
  int hottest = -1;
  for (int i = 0; i < (int)r->results->len; i++)
    if (g_str_has_suffix(results_at(r, (size_t)i)->name, ".max_T") &&
        (hottest < 0 || answer->of[i].mean > answer->of[hottest].mean))
      hottest = i;
  add(answer, hottest);
  add_matching(answer, "\\.max_T$");
}

static void add_forces(Answer *answer, const Body *body) {
  for (const char *const *what = KEYS("fx", "fy", "fz", "cd", "cl"); *what; what++)
    add(answer, answer_result(answer, body->is.name, *what));
}

/* The models' headlines include the places of free bodies. With neither a gauge nor a body, the phase's own motion is
 * the answer. */
static void add_phase(Answer *answer) {
  const Results *r = &answer->simulation->results;
  const Case *c = answer->simulation->setup->c;
  for (guint i = 0; i < r->results->len && answer->headlines->len < MOST_GAUGES; i++)
    if (g_str_has_suffix(results_at(r, i)->name, ".height")) add(answer, (int)i);
  add(answer, answer_result(answer, c->needs.phase, "volume"));
  for (guint i = 0; i < r->results->len; i++)
    if (results_at(r, i)->is_headline && !text_matches("\\.c[dl]$", results_at(r, i)->name)) add(answer, (int)i);
  for (guint i = 0; i < c->moving_bodies->len; i++) add_forces(answer, case_moving_body(c, i));
  for (guint i = 0; i < c->bodies->len; i++)
    if (body_is_immersed(c, case_body(c, i))) add_forces(answer, case_body(c, i));
  const bool is_alone = answer->headlines->len <= 1;
  add_matching(answer, "\\.flow_rate$");
  for (const char *const *what = KEYS("x", "y", "z", "ux", "uy", "uz"); *what && is_alone; what++)
    add(answer, answer_result(answer, c->needs.phase, *what));
}

static void find_headlines(Answer *answer) {
  const Results *r = &answer->simulation->results;
  const Case *c = answer->simulation->setup->c;
  if (case_measures_permeability(c)) return add_matching(answer, "^sample\\.(k|porosity|tortuosity)");
  if (c->needs.phase) return add_phase(answer);
  for (guint i = r->results->len; i-- > 0 && answer->headlines->len < 2;) /* the openings come last */
    if (g_str_has_suffix(results_at(r, i)->name, "_mixing")) add(answer, (int)i);
  add_matching(answer, "^flow\\..*_(residence_time|effectiveness)$");
  if (case_is_internal(c)) add_matching(answer, "^flow\\.(pressure_drop|loss_coefficient|kv)$");
  (c->needs.solids_conduct ? add_hottest : add_bodies)(answer);
  const bool is_passage = (!answer->headlines->len && !c->atmosphere) || case_is_internal(c);
  for (guint i = 0; i < r->results->len; i++)
    if (results_at(r, i)->is_headline) add(answer, (int)i);
  if (is_passage) add_matching(answer, "^flow\\.pressure_drop$|\\.flow_rate$");
  add_matching(answer, vec_length(c->acceleration) > 0 ? "^flow\\.u[xyz]$" : "^flow\\.acceleration$");
  for (guint i = 0; i < r->results->len; i++) { /* only particles spin */
    const char *name = results_at(r, i)->name;
    if (!g_str_has_suffix(name, ".wx")) continue;
    g_autofree char *owner = g_strndup(name, strlen(name) - strlen(".wx"));
    for (const char *const *what = KEYS("ux", "uy", "uz"); *what; what++)
      add(answer, answer_result(answer, owner, *what));
  }
  if (!answer->headlines->len) add_matching(answer, "^flow\\.(kinetic_energy|max_speed)$");
}

Answer answer_find(const Simulation *s) {
  const guint count = s->results.results->len;
  Answer answer = {s, g_new0(Statistics, count), g_new0(bool, count), g_array_new(false, false, sizeof(guint))};
  if (!s->results.row_count) return answer;
  for (guint i = 0; i < count; i++) answer.of[i] = simulation_statistics(s, i);
  find_telling(&answer);
  find_headlines(&answer);
  return answer;
}

void answer_free(Answer *answer) {
  g_free(answer->of);
  g_free(answer->is_telling);
  g_array_unref(answer->headlines);
}

char *result_in_words(const char *name) {
  static const char *const words[][2] = {{"cd", "Drag coefficient of"},
                                         {"cl", "Lift coefficient of"},
                                         {"fx", "Force along x on"},
                                         {"fy", "Force along y on"},
                                         {"fz", "Force along z on"},
                                         {"mx", "Moment about x on"},
                                         {"my", "Moment about y on"},
                                         {"mz", "Moment about z on"},
                                         {"ux", "Velocity along x of"},
                                         {"uy", "Velocity along y of"},
                                         {"uz", "Velocity along z of"},
                                         {"x", "Place along x of"},
                                         {"y", "Place along y of"},
                                         {"z", "Place along z of"},
                                         {"height", "Height of the surface at"},
                                         {"volume", "Volume of"},
                                         {"flow_rate", "Flow into the fluid at"},
                                         {"nusselt", "Nusselt number of"},
                                         {"pressure_drop", "Pressure drop of"},
                                         {"max_speed", "Top speed of"},
                                         {"kinetic_energy", "Kinetic energy of"},
                                         {"acceleration", "Driving force on"},
                                         {"porosity", "Porosity of"},
                                         {"max_T", "Highest temperature of"},
                                         {"kv", "Kv of"},
                                         {"loss_coefficient", "Loss coefficient of"}};
  const char *dot = strrchr(name, '.');
  if (g_str_has_prefix(name, "sample.k")) return g_strdup_printf("Permeability %s", dot + 1);
  if (g_str_has_prefix(name, "sample.tortuosity_"))
    return g_strdup_printf("Tortuosity along %s", strchr(name, '_') + 1);
  if (g_str_has_suffix(name, "_mixing"))
    return g_strdup_printf("Mixing index of %.*s at %.*s", (int)(strlen(dot + 1) - strlen("_mixing")), dot + 1,
                           (int)(dot - name), name);
  if (text_matches("^flow\\..*_effectiveness$", name)) return g_strdup("Air change effectiveness");
  if (text_matches("^flow\\..*_residence_time$", name)) return g_strdup("Mean residence time");
  if (text_matches("^flow\\..*_deviation$", name)) return g_strdup("Deviation of the residence time");
  for (size_t i = 0; dot && i < G_N_ELEMENTS(words); i++)
    if (g_str_equal(dot + 1, words[i][0]))
      return g_strdup_printf("%s %s%.*s", words[i][1], text_matches("^(flow|sample|liquid)\\.", name) ? "the " : "",
                             (int)(dot - name), name);
  return g_strdup(name);
}
