#include "app/progress.h"

#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "run/answer.h"
#include "run/summary.h"

static volatile sig_atomic_t interrupted;

/* A second SIGINT or SIGTERM ends the program at once, unless it comes within a second of the first, as the duplicate
 * from `timeout` does. Other signals only repeat the request to stop, since batch systems send one kind after another
 * and the kernel repeats SIGXCPU. */
static void note_interrupt(int number) {
  static _Atomic double first[NSIG];
  if (first[number] == 0) first[number] = clock_seconds();
  interrupted = 1;
  if ((number != SIGINT && number != SIGTERM) || clock_seconds() < first[number] + 1) return;
  signal(number, SIG_DFL);
  raise(number);
}

static bool ignores_hang_up;

void progress_note_nohup(void) {
  struct sigaction hang_up;
  sigaction(SIGHUP, NULL, &hang_up);
  ignores_hang_up = hang_up.sa_handler == SIG_IGN;
}

static void catch_signals(void) {
  static const int stopping[] = {SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGALRM};
  const struct sigaction action = {.sa_handler = note_interrupt, .sa_flags = SA_RESTART};
  for (size_t i = 0; i < G_N_ELEMENTS(stopping); i++) sigaction(stopping[i], &action, NULL);
  if (ignores_hang_up)
    signal(SIGHUP, SIG_IGN);
  else
    sigaction(SIGHUP, &action, NULL);
  signal(SIGPIPE, SIG_IGN); /* all that is printed is in the files too */
}

Progress progress_create(bool prints, double max_wall_seconds) {
  catch_signals();
  /* Under mpirun, standard output is a terminal even when it ends in a file. */
  return (Progress){prints, isatty(STDOUT_FILENO) && !g_getenv("OMPI_COMM_WORLD_SIZE"), false,
                    max_wall_seconds > 0 ? clock_seconds() + max_wall_seconds : 0};
}

Duration duration_text(double seconds) {
  Duration d;
  const long whole = lround(MIN(seconds, 1e12));
  if (seconds < 9.95)
    g_snprintf(d.text, sizeof d.text, "%.1fs", seconds);
  else if (whole < 60)
    g_snprintf(d.text, sizeof d.text, "%lds", whole);
  else if (whole < 3600)
    g_snprintf(d.text, sizeof d.text, "%ldm%02lds", whole / 60, whole % 60);
  else
    g_snprintf(d.text, sizeof d.text, "%ldh%02ldm", whole / 3600, whole / 60 % 60);
  return d;
}

/* Returns the result that is now the highest temperature in a solid, or NULL. */
static const Result *hottest_solid(const Results *r) {
  int hottest = -1;
  for (int i = 0; i < (int)r->results->len; i++)
    if (g_str_has_suffix(results_at(r, (size_t)i)->name, ".max_T") &&
        (hottest < 0 || r->row[COLUMN_RESULTS + i] > r->row[COLUMN_RESULTS + hottest]))
      hottest = i;
  return hottest < 0 ? NULL : results_at(r, (size_t)hottest);
}

/* The volume takes the place of the bodies' coefficients. */
static bool is_headline_of_phase(const Simulation *s, const Result *result) {
  g_autofree char *volume = g_strconcat(s->setup->c->needs.phase, ".volume", NULL);
  return g_str_equal(result->name, volume) || (result->is_headline && !text_matches("\\.c[dl]$", result->name));
}

/* Returns whether the line of progress may show a result. In order of preference it shows the permeability, those of a
 * phase, the flow rates of a periodic flow, what a model asks for, a part's pressure drop, the force coefficients or
 * the forces on buildings, or the flow's energy and top speed. */
static bool is_headline(const Simulation *s, const Result *result) {
  const char *name = result->name;
  if (case_measures_permeability(s->setup->c)) return g_str_has_prefix(name, "sample.k");
  if (s->setup->c->needs.solids_conduct && g_str_has_suffix(name, ".max_T"))
    return result == hottest_solid(&s->results);
  if (s->setup->c->needs.phase) return is_headline_of_phase(s, result);
  if (s->setup->c->period > 0) return g_str_has_suffix(name, ".flow_rate");
  for (guint i = 0; i < s->results.results->len; i++)
    if (results_at(&s->results, i)->is_headline) return result->is_headline;
  if (s->setup->c->domain.is_in_part)
    return g_str_equal(name, "flow.pressure_drop") || g_str_equal(name, "flow.max_speed");
  const Case *c = s->setup->c;
  bool has_building = false;
  for (guint i = 0; i < c->bodies->len; i++) has_building |= !case_body(c, i)->is_terrain;
  if (has_building && c->atmosphere)
    return result_is_of_building(c, name) && text_matches(case_has_coefficients(c) ? "\\.c[dl]$" : "\\.f[xy]$", name);
  if (has_building) return g_str_has_suffix(name, ".cd") || g_str_has_suffix(name, ".cl");
  return g_str_equal(name, "flow.kinetic_energy") || g_str_equal(name, "flow.max_speed");
}

static void print_line(const Simulation *s, Progress *progress) {
  const double done = (double)solver_step(s->solver) / (double)s->setup->numerics.steps;
  const double to_end =
      s->loop_seconds * (double)(s->setup->numerics.steps - solver_step(s->solver)) / (double)s->stepped;
  const double to_deadline = progress->deadline > 0 ? MAX(0, progress->deadline - clock_seconds()) : INFINITY;
  if (case_measures_permeability(s->setup->c))
    printf("%sstep %" G_GINT64_FORMAT "  %.0f MLUPS", progress->rewrites ? "\r" : "", solver_step(s->solver),
           simulation_mlups(s));
  else
    printf("%st = %.4g s (%.0f%%)  %.0f MLUPS  %s left", progress->rewrites ? "\r" : "", solver_time(s->solver),
           100 * done, simulation_mlups(s), duration_text(MIN(to_end, to_deadline)).text);
  for (guint i = 0, shown = 0; i < s->results.results->len && shown < 2; i++) {
    if (!is_headline(s, results_at(&s->results, i))) continue;
    printf("  %s %.4g", results_at(&s->results, i)->name, s->results.row[COLUMN_RESULTS + i]);
    shown++;
  }
  fputs(progress->rewrites ? "\033[K" : "\n", stdout);
  fflush(stdout);
  progress->has_line = progress->rewrites;
  progress->last_printed = s->loop_seconds;
}

Stop progress_report(const Simulation *s, void *context) {
  Progress *progress = context;
  const Findings *found = &s->setup->c->found;
  if (progress->prints && s->first_step == 0 && found->restarts > progress->restarts) {
    progress_end(progress);
    printf("Starting again with a time step of %.4g s: %s.\n", s->setup->numerics.units.time_step, found->reason);
    progress->last_printed = 0;
  }
  progress->restarts = found->restarts;
  const double pause = progress->rewrites ? 0.25 : CLAMP(s->loop_seconds / 10, 2, 60);
  const bool is_due = s->loop_seconds - progress->last_printed > pause || progress->last_printed == 0;
  if (progress->prints && s->results.row[COLUMN_STEP] > (double)s->first_step && s->ending != END_DIVERGED && is_due)
    print_line(s, progress);
  return progress_asks_to_stop(progress);
}

Stop progress_asks_to_stop(const Progress *progress) {
  return interrupted                                                      ? STOP_SIGNAL
         : progress->deadline > 0 && clock_seconds() > progress->deadline ? STOP_WALL_TIME
                                                                          : progress->stop;
}

void progress_end(Progress *progress) {
  if (progress->has_line) fputs("\r\033[K", stdout);
  progress->has_line = false;
}

void print_setup(const Simulation *s, bool with_reasons) {
  g_autoptr(GPtrArray) lines = summary_setup_lines(s);
  for (guint i = 0; i < lines->len; i += 2) printf("%-9s %s\n", (char *)lines->pdata[i], (char *)lines->pdata[i + 1]);
  for (guint i = 0; i < s->setup->reasons->len && with_reasons; i++)
    printf("%-9s %s\n", i ? "" : "why", (char *)s->setup->reasons->pdata[i]);
  fflush(stdout);
}

void print_warnings(const Simulation *s, guint first) {
  fflush(stdout);
  for (guint i = first; i < s->setup->warnings->len; i++)
    fprintf(stderr, "warning: %s\n", (char *)s->setup->warnings->pdata[i]);
}

/* Without a history the answer has no statistics, but the geometry's results are known. */
static void print_result(const Answer *answer, guint index) {
  const Simulation *s = answer->simulation;
  const Result *result = results_at(&s->results, index);
  const Statistics of = s->results.row_count ? answer->of[index] : simulation_statistics(s, index);
  const bool is_unsettled = answer_is_unsettled(answer, index);
  printf("  %-24s %13.7g", result->name, is_unsettled ? of.last : of.mean);
  if (of.error > 0 && !is_unsettled) printf(" ± %.2g", of.error);
  if (*result->unit) printf(" %s", result->unit);
  if (is_unsettled) {
    const Extremes all = answer_extremes(answer, index);
    printf(" at the end, not settled; between %.5g and %.5g", all.least, all.most);
    if (isfinite(of.frequency)) printf(", swinging at %.5g Hz", of.frequency);
  } else if (isfinite(of.frequency))
    printf(", swinging from %.5g to %.5g at %.5g Hz", of.min, of.max, of.frequency);
  putchar('\n');
}

/* A long list is cut short, but the answer is always shown. */
void print_results(const Simulation *s) {
  enum { MOST_LINES = 60 };
  g_auto(Answer) answer = answer_find(s);
  guint lines = 0, next = 0;
  for (; next < s->results.results->len && lines < MOST_LINES; next++) {
    const bool is_zero = answer.of[next].min == 0 && answer.of[next].max == 0;
    if (is_zero && results_at(&s->results, next)->source != SOURCE_GEOMETRY) continue;
    if (!case_has_coefficients(s->setup->c) && text_matches("\\.c[dl]$", results_at(&s->results, next)->name)) continue;
    print_result(&answer, next);
    lines++;
  }
  for (guint i = 0; i < answer.headlines->len; i++)
    if (g_array_index(answer.headlines, guint, i) >= next)
      print_result(&answer, g_array_index(answer.headlines, guint, i));
  if (lines == MOST_LINES) puts("  and more in summary.json");
  g_autofree char *cycle = s->results.row_count ? summary_cycle_text(s) : NULL;
  if (cycle) puts(cycle);
}
