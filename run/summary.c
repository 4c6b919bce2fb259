#include "run/summary.h"

#include "analysis/grid_error.h"
#include "analysis/series/cycles.h"
#include "base/text.h"
#include "case/extensions.h"
#include "controls/compressibility.h"
#include "run/answer.h"
#include "setup/checks/geometry.h"
#include "setup/checks/opening.h"

const char *const ending_names[] = {"checked", "finished", "steady", "stopped", "diverged"};

static const char *stencil_name(const Numerics *n) {
  return stencil_names[(n->variant.directions > 9) + (n->variant.directions > 19)];
}

/* A path in a message may be in any encoding. */
static json_t *json_text(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  return json_string(valid);
}

static json_t *json_blocks(const Decomposition *d) {
  json_t *blocks = json_array();
  for (int rank = 0; rank < (int)d->boxes->len; rank++) {
    const Block b = decomposition_block(d, rank);
    json_array_append_new(blocks, json_pack("{s[iii] s[iii]}", "first", b.first[0], b.first[1], b.first[2], "cells",
                                            b.size[0], b.size[1], b.size[2]));
  }
  return blocks;
}

static json_t *json_lines(const GPtrArray *lines) {
  json_t *array = json_array();
  for (guint i = 0; i < lines->len; i++) json_array_append_new(array, json_text(lines->pdata[i]));
  return array;
}

json_t *summary_numerics(const Simulation *s) {
  const Numerics *n = &s->setup->numerics;
  json_t *numerics = json_pack(
      "{ss ss ss ss ss sf sf sf sf sf sf}", "stencil", stencil_name(n), "collision", collision_names[n->collision],
      "turbulence", turbulence_names[n->turbulence], "precision", precision_names[n->variant.precision], "storage",
      storage_names[n->variant.storage], "spacing", n->units.spacing, "time_step", n->units.time_step, "tau", n->tau,
      "lattice_velocity", n->lattice_velocity, "mach", n->mach, "reynolds", n->reynolds);
  json_object_set_new(numerics, "wall_model", json_boolean(n->wall_model));
  json_object_set_new(numerics, "backscatter", json_boolean(n->backscatter));
  if (n->variant.storage == STORAGE_MOMENTS)
    json_object_set_new(numerics, "buffers", json_string(buffers_names[s->slabs > 0]));
  return numerics;
}

static json_t *json_answer(const Simulation *s) {
  g_auto(Answer) answer = answer_find(s);
  json_t *names = json_array();
  for (guint i = 0; i < answer.headlines->len; i++)
    json_array_append_new(names, json_string(results_at(&s->results, g_array_index(answer.headlines, guint, i))->name));
  return names;
}

static json_t *json_results(const Simulation *s) {
  json_t *results = json_object();
  for (guint i = 0; i < s->results.results->len; i++) {
    const Result *result = results_at(&s->results, i);
    if (!s->results.row_count && result->source != SOURCE_GEOMETRY) continue;
    const Statistics of = simulation_statistics(s, i);
    json_object_set_new(results, result->name,
                        json_pack("{so so so so so so so ss}", "last", json_number_or_null(of.last), "mean",
                                  json_number_or_null(of.mean), "error", json_number_or_null(of.error), "min",
                                  json_number_or_null(of.min), "max", json_number_or_null(of.max), "frequency",
                                  json_number_or_null(of.frequency), "drift", json_number_or_null(of.drift), "unit",
                                  result->unit));
    json_object_set_new(json_object_get(results, result->name), "grid_error",
                        json_number_or_null(grid_error_of(&s->results, i, of.mean, s->grid_error)));
    if (s->setup->c->period > 0)
      json_object_set_new(json_object_get(results, result->name), "cycle_change",
                          json_number_or_null(cycle_change(&s->results, i).greatest));
  }
  return results;
}

static json_t *json_mesh(const Mesh *mesh) {
  const MeshFaults *f = &mesh->faults;
  return json_pack("{sI sI sI sI sI sI sI sI}", "triangles", (json_int_t)mesh->from_file, "shells",
                   (json_int_t)f->shells, "open_shells", (json_int_t)f->open_shells, "open_edges",
                   (json_int_t)f->open_edges, "crowded_edges", (json_int_t)f->crowded_edges, "miswound_edges",
                   (json_int_t)f->miswound_edges, "duplicates", (json_int_t)f->duplicates, "degenerate",
                   (json_int_t)f->degenerate);
}

/* Returns the expected y+ on the finest level that touches any body. */
static double expected_y_plus(const Setup *setup) {
  int level = 0;
  for (int i = 0; i < setup->scene->count; i++) level = MAX(level, setup->body_levels[i]);
  return numerics_of_level(&setup->numerics, level).y_plus;
}

static Bounds grid_bounds(const GridSetup *grid) {
  const Grid *shape = grid->voxels.grid;
  const Units *units = &grid->numerics.units;
  const Box box = shape->level ? shape->leaves.bounds : shape->extent;
  Bounds bounds = {units->origin, units->origin};
  for (int a = 0; a < units->dimensions; a++) {
    bounds.low.at[a] += box.low[a] * units->spacing;
    bounds.high.at[a] += box.high[a] * units->spacing;
  }
  return bounds;
}

static double share_of_updates(const GridSetup *grid) {
  return ldexp((double)grid->voxels.fluid_cells, grid->numerics.level) / setup_cell_counts(grid->whole).updates;
}

static json_t *json_grids(const Setup *setup) {
  json_t *grids = json_array();
  FOR_EACH_GRID(grid, setup) {
    const Numerics *n = &grid->numerics;
    const Bounds b = grid_bounds(grid);
    json_array_append_new(grids, json_pack("{si sf sf sf s[fff] s[fff] sI sf so}", "level", n->level, "spacing",
                                           n->units.spacing, "time_step", n->units.time_step, "tau", n->tau, "min",
                                           b.low.at[0], b.low.at[1], b.low.at[2], "max", b.high.at[0], b.high.at[1],
                                           b.high.at[2], "fluid_cells", (json_int_t)grid->voxels.fluid_cells,
                                           "share_of_updates", share_of_updates(grid), "blocks",
                                           json_blocks(&grid->decomposition)));
  }
  return grids;
}

static json_t *json_openings(const Setup *setup) {
  g_autoptr(GArray) list = vessel_openings(setup);
  json_t *openings = json_array();
  for (guint i = 0; i < list->len; i++) {
    const VesselOpening *o = &g_array_index(list, VesselOpening, i);
    json_array_append_new(openings,
                          json_pack("{s[fff] s[fff] sf ss? ss?}", "center", o->centre.at[0], o->centre.at[1],
                                    o->centre.at[2], "normal", o->normal.at[0], o->normal.at[1], o->normal.at[2],
                                    "area", o->area, "boundary", o->boundary, "solid", o->solid));
  }
  return openings;
}

static json_t *json_cycle(const Simulation *s) {
  double share;
  const size_t worst = cycle_worst(&s->results, &share);
  const bool is_known = worst < s->results.results->len;
  return json_pack("{sf so ss?}", "period", s->setup->c->period, "change", json_number_or_null(is_known ? share : NAN),
                   "result", is_known ? results_at(&s->results, worst)->name : NULL);
}

char *summary_cycle_text(const Simulation *s) {
  double share;
  const size_t worst = cycle_worst(&s->results, &share);
  if (s->setup->c->period == 0) return NULL;
  if (worst == s->results.results->len)
    return g_strdup_printf("The run is shorter than two cycles of %.5g s, so none can be compared.",
                           s->setup->c->period);
  return g_strdup_printf("The last cycle of %.5g s differs from the one before by at most %.2g%%, in %s.",
                         s->setup->c->period, 100 * share, results_at(&s->results, worst)->name);
}

static json_t *json_geometry(const Setup *setup) {
  json_t *bodies = json_object();
  for (const Obstacle *o = setup->scene->obstacles; o < setup->scene->obstacles + setup->scene->count; o++)
    json_object_set_new(bodies, o->body->is.name,
                        json_pack("{s[fff] sb so*}", "cells_across", obstacle_cells_across(setup, o, 0),
                                  obstacle_cells_across(setup, o, 1), obstacle_cells_across(setup, o, 2), "wall_model",
                                  setup->grids->modelled.surfaces[o->first_surface], "mesh",
                                  o->mesh ? json_mesh(o->mesh) : NULL));
  return json_pack("{sf sf so so}", "blockage", setup->blockage, "y_plus", expected_y_plus(setup), "bodies", bodies,
                   "openings", json_openings(setup));
}

static json_t *json_hash(uint64_t hash) { return json_sprintf("%016" G_GINT64_MODIFIER "x", hash); }

json_t *summary_json(const Simulation *s) {
  const Setup *setup = s->setup;
  const Numerics *n = &setup->numerics;
  const CellCounts cell_counts = setup_cell_counts(setup);
  const bool ran = s->ending != END_CHECKED;
  const uint64_t bytes = ran ? s->bytes : s->predicted_bytes;
  json_t *summary = json_pack(
      "{ss ss ss ss si sI sf sI s[iii] sI sf sf sI sf sf sI sI so so so so sf so so}", "status",
      ending_names[s->ending], "version", WHORL_VERSION, "backend", s->hardware.backend->name, "device",
      s->hardware.name, "ranks", world_size(setup->world), "steps", (json_int_t)solver_step(s->solver), "time",
      solver_time(s->solver), "planned_steps", (json_int_t)n->steps, "cells", n->cells[0], n->cells[1], n->cells[2],
      "fluid_cells", (json_int_t)cell_counts.fluid_cells, "mlups", simulation_mlups(s), "bytes_per_cell",
      (double)bytes / cell_counts.cells, "memory_bytes", (json_int_t)bytes, "setup_seconds", s->setup_seconds,
      "run_seconds", s->loop_seconds, "allocations_in_loop", (json_int_t)s->loop_allocations, "clipped",
      (json_int_t)s->clipped, "state_hash", ran ? json_hash(s->state_hash) : json_null(), "case_hash",
      json_hash(s->fingerprint), "warnings", json_lines(setup->warnings), "choices", json_lines(setup->reasons),
      "reference_area", setup->reference_area, "numerics", summary_numerics(s), "results", json_results(s));
  static const char *const stop_names[] = {NULL, "wall_time", "signal", "file"};
  json_object_update_new(
      summary, json_pack("{ss* sI so* sO* ss so}", "stopped_by", s->ending == END_STOPPED ? stop_names[s->stop] : NULL,
                         "first_step", (json_int_t)s->first_step, "error",
                         error_ok(&s->failure) ? NULL : json_text(s->failure.message), "divergence", s->divergence,
                         "transport", communicator_transport(s->solver->lattices->halo), "blocks",
                         json_blocks(&setup->grids->decomposition)));
  json_object_set_new(summary, "cell_updates",
                      json_real(cell_counts.updates * (double)(ran ? solver_step(s->solver) : n->steps)));
  json_object_set_new(summary, "imbalance", json_real(setup_imbalance(setup)));
  json_object_set_new(summary, "bytes_per_fluid_cell", json_real((double)bytes / MAX(cell_counts.fluid_cells, 1)));
  if (s->solver->frozen.since)
    json_object_set_new(summary, "frozen_flow",
                        json_pack("{sf sf}", "since", (double)s->solver->frozen.since * n->units.time_step, "time_step",
                                  (double)s->solver->frozen.stride * n->units.time_step));
  if (setup->c->period > 0) json_object_set_new(summary, "cycle", json_cycle(s));
  if (ran)
    json_object_set_new(summary, "lattice",
                        json_pack("{sf sf so si}", "top_mach", compressibility_record(s->solver)->most.speed * sqrt(3),
                                  "density_change", compressibility_record(s->solver)->most.excess, "mean_density",
                                  json_number_or_null(1 + s->mean_excess), "restarts", setup->c->found.restarts));
  json_object_set_new(summary, "answer", json_answer(s));
  json_object_set_new(summary, "grids", json_grids(setup));
  json_object_set_new(summary, "geometry", json_geometry(setup));
  return summary;
}

bool summary_write(const Simulation *s, Error *error) {
  g_autofree char *path = g_build_filename(s->options.folder, "summary.json", NULL);
  return file_save_json(path, summary_json(s), error);
}

static void describe_mesh(GString *text, const Mesh *mesh) {
  const MeshFaults *f = &mesh->faults;
  const char *const names[] = {"open edges", "edges of more than two", "miswound edges", "duplicates", "without area"};
  const size_t counts[] = {f->open_edges, f->crowded_edges, f->miswound_edges, f->duplicates, f->degenerate};
  g_string_append_printf(text, "; %u triangles in %zu shell%s", mesh->from_file, f->shells, f->shells == 1 ? "" : "s");
  const size_t clean_length = text->len;
  for (size_t i = 0; i < G_N_ELEMENTS(counts); i++)
    if (counts[i]) g_string_append_printf(text, ", %zu %s", counts[i], names[i]);
  if (text->len == clean_length) g_string_append(text, ", no faults");
}

static void add_body_lines(GPtrArray *lines, const Setup *setup) {
  enum { MOST_BODIES = 12 };
  const Numerics *n = &setup->numerics;
  if (!setup->scene->count) return;
  for (int i = 0; i < MIN(setup->scene->count, MOST_BODIES); i++) {
    const Obstacle *obstacle = &setup->scene->obstacles[i];
    g_autoptr(GString) text = g_string_new(obstacle->body->is.name);
    for (int a = 0; a < n->units.dimensions; a++)
      g_string_append_printf(text, a ? " x %.4g" : ": %.4g", obstacle_cells_across(setup, obstacle, a));
    g_string_append(text, " cells across");
    if (obstacle->mesh) describe_mesh(text, obstacle->mesh);
    add_line(lines, "body");
    add_line(lines, "%s", text->str);
  }
  if (case_measures_permeability(setup->c) || setup->c->atmosphere) return;
  add_line(lines, "walls");
  add_line(lines, "blockage %.2g%%, expected y+ %.3g", 100 * setup->blockage, expected_y_plus(setup));
}

static void add_level_lines(GPtrArray *lines, const Setup *setup) {
  FOR_EACH_GRID(grid, setup) {
    const Numerics *n = &grid->numerics;
    const PointText low = point_text(grid_bounds(grid).low, n->units.dimensions),
                    high = point_text(grid_bounds(grid).high, n->units.dimensions);
    add_line(lines, "level %d", n->level);
    add_line(lines, "%" G_GUINT64_FORMAT " fluid cells of %.4g m within %s to %s, %.3g%% of the updates",
             grid->voxels.fluid_cells, n->units.spacing, low.text, high.text, 100 * share_of_updates(grid));
  }
}

static PointText normal_text(Vec normal, int dimensions) {
  for (int a = 0; a < 3; a++) normal.at[a] = round(normal.at[a] * 1e3) / 1e3;
  return point_text(normal, dimensions);
}

/* An opening that no boundary names is shown as a boundary that the user can paste into the case. */
static void add_opening_lines(GPtrArray *lines, const Setup *setup) {
  const int dimensions = setup->c->dimensions;
  g_autoptr(GArray) list = vessel_openings(setup);
  for (guint i = 0; i < list->len; i++) {
    const VesselOpening *o = &g_array_index(list, VesselOpening, i);
    const double unit = pow(10, floor(log10(setup->c->domain.spacing)) - 2);
    Vec rounded;
    for (int a = 0; a < 3; a++) rounded.at[a] = unit * round(o->centre.at[a] / unit);
    const PointText centre = point_text(rounded, dimensions), normal = normal_text(o->normal, dimensions);
    g_autofree char *facts =
        g_strdup_printf("normal %s, area %.5g %s", normal.text, o->area, dimensions == 2 ? "m" : "m²");
    const bool has_name = o->solid && g_regex_match_simple("^[A-Za-z][-\\w]*$", o->solid, G_REGEX_RAW, 0),
               is_inlet = has_name ? strcasestr(o->solid, "inl") || strcasestr(o->solid, "infl") : i == 0;
    g_autofree char *name = has_name ? g_strdup(o->solid) : opening_guess_name(i);
    g_autofree char *value =
        is_inlet ? g_strdup_printf("\"flow_rate\"; flow_rate = %.3e", o->area * setup->c->reference.velocity / 2)
                 : g_strdup("\"pressure\"; pressure = 0");
    add_line(lines, "opening");
    if (o->boundary)
      add_line(lines, "%s: centre %s, %s", o->boundary, centre.text, facts);
    else
      add_line(lines, "%s = { near = %s; type = %s; };  # %s", name, centre.text, value, facts);
  }
}

static void add_model_lines(GPtrArray *lines, const Setup *setup) {
  FOR_EACH_USED_MODEL(row, setup->grids)
    if (models[row]->describe) models[row]->describe(setup, lines);
}

GPtrArray *summary_setup_lines(const Simulation *s) {
  const Setup *setup = s->setup;
  const Numerics *n = &setup->numerics;
  const int ranks = world_size(setup->world);
  g_autofree char *depth = n->units.dimensions == 3 ? g_strdup_printf(" x %d", n->cells[2]) : g_strdup("");
  g_autofree char *memory = g_format_size(s->predicted_bytes);
  GPtrArray *lines = lines_create();
  add_line(lines, "back end");
  add_line(lines, "%s, %d rank%s: %s", s->hardware.backend->name, ranks, ranks > 1 ? "s" : "", s->hardware.choice);
  add_line(lines, "cells");
  const CellCounts cell_counts = setup_cell_counts(setup);
  add_line(lines,
           setup->hierarchy.count > 1 ? "%d x %d%s of %.4g m, refined to %.0f fluid cells"
                                      : "%d x %d%s of %.4g m, %.0f of them fluid",
           n->cells[0], n->cells[1], depth, n->units.spacing, cell_counts.fluid_cells);
  if (setup->hierarchy.count > 1) add_level_lines(lines, setup);
  const int sharers = s->hardware.planned_ranks ? s->hardware.planned_ranks : ranks;
  if (sharers > 1) {
    add_line(lines, "balance");
    add_line(lines, "on %d ranks a step takes %.1f%% longer than with equal shares", sharers,
             100 * setup_imbalance(setup));
  }
  add_line(lines, "time");
  if (case_measures_permeability(setup->c))
    add_line(lines, "steps of %.4g s, until the permeability is within %g%%", n->units.time_step,
             100 * setup->c->sample.tolerance);
  else
    add_line(lines, "%" G_GINT64_FORMAT " steps of %.4g s, to %.6g s", n->steps, n->units.time_step,
             (double)n->steps * n->units.time_step);
  if (s->first_step) {
    add_line(lines, "resumed");
    add_line(lines, "at step %" G_GINT64_FORMAT ", t = %.6g s", s->first_step,
             (double)s->first_step * n->units.time_step);
  }
  add_line(lines, "flow");
  add_line(lines, "Re %.4g, Mach %.3g, tau %.6g", n->reynolds, n->mach, n->tau);
  bool any_modelled = false;
  FOR_EACH_GRID(grid, setup) any_modelled |= grid->modelled.any;
  add_line(lines, "numerics");
  add_line(lines, "%s, %s%s%s%s%s, %s %s%s", stencil_name(n), collision_names[n->collision],
           n->turbulence ? " with " : "", n->turbulence ? turbulence_names[n->turbulence] : "",
           any_modelled ? ", wall model" : "", n->backscatter ? ", backscatter" : "",
           precision_names[n->variant.precision], storage_names[n->variant.storage],
           s->slabs ? " in shared buffers" : "");
  add_body_lines(lines, setup);
  add_opening_lines(lines, setup);
  add_model_lines(lines, setup);
  add_line(lines, "memory");
  bool by_fluid = numerics_is_sparse(n);
  FOR_EACH_GRID(grid, setup) by_fluid |= grid->has_bricks;
  const bool on_host = s->hardware.backend->is_host;
  g_autofree char *besides = g_format_size((uint64_t)(on_host ? setup_host_bytes(setup) : CONTEXT_BYTES));
  add_line(lines, "%s, %.1f bytes a %scell, and on each rank about %s for %s", memory,
           (double)s->predicted_bytes / (by_fluid ? cell_counts.fluid_cells : cell_counts.cells),
           by_fluid ? "fluid " : "", besides, on_host ? "the geometry" : "CUDA itself");
  return lines;
}
