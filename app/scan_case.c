#include "app/scan_case.h"

#include <math.h>
#include <stdio.h>

#include "base/lines.h"
#include "base/text.h"
#include "io/scans/scan.h"

enum { BINS = 65536, BARS = 12, BAR_WIDTH = 30 };
#define MOST_PLAIN_POROSITY 0.4

static bool parse_dims(const char *text, int dims[3], Error *error) {
  if (!g_regex_match_simple("^[1-9]\\d{0,5}([,xX ] *[1-9]\\d{0,5}){2}$", text, 0, 0))
    return error_set(error, STATUS_BAD_INPUT, "--dims %s is not three whole numbers; write it like 400,400,400", text);
  char *at = (char *)text;
  for (int a = 0; a < 3; a++) dims[a] = (int)g_ascii_strtoll(at + (a > 0), &at, 10);
  return true;
}

/* The ranks share the slices. */
static void visit_values(Scan *scan, const World *world, void (*visit)(double value, void *context), void *context,
                         Error *error) {
  const int *size = scan_size(scan);
  const size_t pixels = (size_t)size[0] * (size_t)size[1];
  g_autofree double *values = g_new(double, pixels);
  for (int z = world_rank(world); z < size[2] && scan_read(scan, z, 0, size[1], values, error); z += world_size(world))
    for (size_t i = 0; i < pixels; i++)
      if (isfinite(values[i])) visit(values[i], context);
}

enum { NEGATED_LEAST, MOST, NEGATED_LEAST_SOLID, HAS_FRACTIONS, EXTREMES };

typedef struct {
  double value; /* of the pores, or the threshold */
  bool is_threshold;
  uint64_t pores;
  double extreme[EXTREMES]; /* minima are negated, so that one maximum over the ranks serves all */
} Spread;

static void add_to_spread(double value, void *context) {
  Spread *spread = context;
  const bool is_pore = scan_is_pore(value, spread->value, spread->is_threshold);
  const double own[EXTREMES] = {-value, value, is_pore ? -INFINITY : -value, value != floor(value)};
  spread->pores += is_pore;
  for (int k = 0; k < EXTREMES; k++) spread->extreme[k] = MAX(spread->extreme[k], own[k]);
}

typedef struct {
  double least, width;
  uint64_t counts[BINS];
} Histogram;

static void add_to_histogram(double value, void *context) {
  Histogram *h = context;
  h->counts[(int)CLAMP((value - h->least) / h->width + 0.5, 0, BINS - 1)]++;
}

/* Fails with a histogram of the scan's values. It has a bar for each value, or for each range if there are many. */
static bool refuse_with_histogram(const char *problem, const char *path, Scan *scan, const World *world,
                                  const Spread *spread, Error *error) {
  g_autofree Histogram *h = g_new0(Histogram, 1);
  const double range = spread->extreme[MOST] + spread->extreme[NEGATED_LEAST];
  const bool is_exact = spread->extreme[HAS_FRACTIONS] == 0 && range < BINS;
  h->least = -spread->extreme[NEGATED_LEAST];
  h->width = is_exact || !(range > 0) ? 1 : range / (BINS - 1);
  visit_values(scan, world, add_to_histogram, h, &(Error){0});
  world_sum(world, h->counts, BINS);
  int kinds = 0, last = -1;
  double voxels = 0;
  for (int bin = 0; bin < BINS; bin++) {
    if (!h->counts[bin]) continue;
    kinds++;
    last = bin;
    voxels += (double)h->counts[bin];
  }
  const int width = kinds <= BARS ? 1 : last / BARS + 1, digits = is_exact ? 10 : 4;
  g_autoptr(GString) bars = g_string_new("");
  for (int first = 0; first <= last; first += width) {
    double share = 0;
    for (int bin = first; bin < MIN(first + width, BINS); bin++) share += (double)h->counts[bin] / voxels;
    const double low = h->least + first * h->width, high = h->least + MIN(first + width - 1, last) * h->width;
    g_autofree char *label =
        width > 1 ? g_strdup_printf("%.*g to %.*g", digits, low, digits, high) : g_strdup_printf("%.*g", digits, low);
    g_autofree char *bar = g_strnfill((size_t)ceil(BAR_WIDTH * share), '#');
    if (share > 0 || width > 1) g_string_append_printf(bars, "\n%15s %6.2f%% %s", label, 100 * share, bar);
  }
  return error_set(error, STATUS_BAD_INPUT,
                   "%.300s: %s; give --pore VALUE, or --threshold V for all below V. Its values are:%s", path, problem,
                   bars->str);
}

/* Without a flag, 0 is taken as pore only if the scan has two values and 0 is clearly the rarer. Both convention and
 * the usual porosity of rock then point to it. */
static bool choose_pore(const Options *options, Scan *scan, const World *world, GPtrArray *settings, Error *error) {
  const char *pore = options->scan.pore, *threshold = options->scan.threshold;
  double value = 0;
  if (pore && threshold)
    return error_set(error, STATUS_BAD_INPUT, "--pore and --threshold both say what is pore; remove one");
  if ((pore || threshold) && !option_number(pore ? "--pore" : "--threshold", pore ? pore : threshold, -1e30, 1e30,
                                            "a stored value; write one like 0 or 128", &value, error))
    return false;
  Spread spread = {value, threshold, 0, {-INFINITY, -INFINITY, -INFINITY, 0}};
  visit_values(scan, world, add_to_spread, &spread, error);
  if (!world_agree(world, error)) return false;
  world_sum(world, &spread.pores, 1);
  world_max_each(world, spread.extreme, EXTREMES);
  const int *size = scan_size(scan);
  const double porosity = (double)spread.pores / size[0] / size[1] / size[2], most = spread.extreme[MOST];
  const bool guesses = !pore && !threshold,
             is_plain = spread.pores && most == -spread.extreme[NEGATED_LEAST_SOLID] && porosity <= MOST_PLAIN_POROSITY;
  const char *problem = NULL;
  if (guesses && !is_plain)
    problem = "it is not clear which value is pore";
  else if (!spread.pores)
    problem = "no voxel would be pore";
  else if (porosity == 1)
    problem = "every voxel would be pore";
  if (problem) return refuse_with_histogram(problem, options->argument, scan, world, &spread, error);
  if (guesses && world_rank(world) == 0)
    fprintf(stderr,
            "warning: 0 is taken as pore, since it is only %.1f%% of the voxels; if that is wrong, give --pore %.10g\n",
            100 * porosity, most);
  add_line(settings, "bodies.rock.%s=%.17e", threshold ? "threshold" : "pore", value);
  return true;
}

bool scan_case_settings(const Options *options, const World *world, GPtrArray *settings, Error *error) {
  double voxel, bits = 0;
  int dims[3] = {0, 0, 0};
  if (!options->scan.voxel_size)
    return error_set(error, STATUS_BAD_INPUT, "the size of a voxel is missing; add it in m, like --voxel-size 5.3e-6");
  if (!option_number("--voxel-size", options->scan.voxel_size, 1e-12, 1e3, "a length in m; write it like 5.3e-6",
                     &voxel, error) ||
      !option_number("--bits", options->scan.bits, 8, 16, "a width; write 8 or 16", &bits, error) ||
      (options->scan.dims && !parse_dims(options->scan.dims, dims, error)))
    return false;
  if (voxel > 0.1 && voxel != 1 && world_rank(world) == 0)
    fprintf(stderr, "warning: a voxel of %g m is very large; --voxel-size is in m, not µm\n", voxel);
  g_autoptr(Scan) scan = scan_open(options->argument, dims, (int)bits, error);
  if (!world_agree(world, error)) return false;
  g_autofree char *path = option_quoted_path(options->argument);
  const int *size = scan_size(scan);
  Vec cells = scan_voxel_shape(scan); /* cells are cubes, so an elongated voxel spans more than one */
  for (int a = 0; a < 3; a++) cells.at[a] = MAX(1, round(cells.at[a] * size[a]));
  const NumberText edge = number_text(voxel);
  add_line(settings, "bodies.rock.image=%s", path);
  add_line(settings, "bodies.rock.voxel_size=\"%s\"", edge.text);
  add_line(settings, "domain.spacing=\"%s\"", edge.text);
  add_line(settings, size[2] > 1 ? "domain.size=(%.17e, %.17e, %.17e)" : "domain.size=(%.17e, %.17e)", size[0] * voxel,
           cells.at[1] * voxel, cells.at[2] * voxel);
  if (cells.at[1] != size[1] || cells.at[2] != size[2])
    add_line(settings, size[2] > 1 ? "bodies.rock.scale=(1, %.17e, %.17e)" : "bodies.rock.scale=(1, %.17e)",
             cells.at[1] / size[1], cells.at[2] / size[2]);
  if (dims[0])
    add_line(settings, size[2] > 1 ? "bodies.rock.dims=(%d, %d, %d)" : "bodies.rock.dims=(%d, %d)", dims[0], dims[1],
             dims[2]);
  if (bits > 0) add_line(settings, "bodies.rock.bits=%g", bits);
  if (options->scan.periodic) add_line(settings, "domain.periodic=(\"x\", \"y\"%s)", size[2] > 1 ? ", \"z\"" : "");
  return choose_pore(options, scan, world, settings, error);
}
