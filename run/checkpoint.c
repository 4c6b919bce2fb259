#include "run/checkpoint.h"

#include "case/keys.h"
#include "run/identity.h"
#include "run/output_folder.h"
#include "solver/create.h"
#include "solver/state_io.h"

static char *path_of(const Simulation *s, const char *name) { return g_build_filename(s->options.folder, name, NULL); }

/* Reports a problem with the checkpoint file, and adds what the user can do about it. */
static bool refuse(const Simulation *s, const World *world, const char *path, const Error *problem, Error *error) {
  g_autofree char *previous = path_of(s, PREVIOUS_CHECKPOINT_FILE);
  if (world_any(world,
                world_rank(world) == 0 && !g_str_equal(path, previous) && g_file_test(previous, G_FILE_TEST_EXISTS)))
    return error_set(error, problem->status,
                     "%s; the one before it is %s, and --resume takes that once this one is moved away",
                     problem->message, previous);
  return error_set(error, problem->status, "%s; bring back a copy, or start afresh with --force in place of --resume",
                   problem->message);
}

static void save_findings(Archive *archive, const Findings *f) {
  archive_fact(archive, "findings",
               json_pack("{sf sf ss si sf sb sb}", "time_step", f->time_step, "mean_speed", f->mean_speed, "reason",
                         f->reason, "restarts", f->restarts, "exceeded_at", f->exceeded_at, "is_final", f->is_final,
                         "began_in_format_1", f->began_in_format_1));
}

/* Format 1 has no findings. Its time step is final, and its density includes the hydrostatic pressure. */
static void load_findings(Archive *archive, Findings *f) {
  const json_t *saved = archive_fact(archive, "findings", NULL);
  const char *reason = "";
  int is_final = true, began_in_format_1 = true;
  if (saved && json_unpack((json_t *)saved, "{sF sF ss si sF sb sb}", "time_step", &f->time_step, "mean_speed",
                           &f->mean_speed, "reason", &reason, "restarts", &f->restarts, "exceeded_at", &f->exceeded_at,
                           "is_final", &is_final, "began_in_format_1", &began_in_format_1))
    archive_reject(archive, "findings");
  g_strlcpy(f->reason, reason, sizeof f->reason);
  f->is_final = is_final;
  f->began_in_format_1 = began_in_format_1;
}

static bool match_case(Simulation *s, Case *c, Archive *archive, Error *error) {
  Numerics n;
  g_autoptr(GPtrArray) ignored = lines_create();
  const json_t *identity = archive_fact(archive, "case", NULL);
  archive_count(archive, "step", &s->checkpoint_step, (int64_t)MAX_STEPS);
  load_findings(archive, &c->found);
  for (guint i = 0; i < c->boundaries->len && c->found.began_in_format_1; i++)
    ((Boundary *)c->boundaries->pdata[i])->total = false;
  if (!json_is_object(identity)) archive_reject(archive, "case");
  if (!json_is_object(identity) || !numerics_choose(&n, c, false, ignored, ignored, error) ||
      !case_match_identity(c, identity, error))
    return false;
  return n.steps >= s->checkpoint_step ||
         node_fail(c->root, node_given(c->root, "time.steps") ? "time.steps" : "time.end", error,
                   "the checkpoint is already at step %" G_GINT64_FORMAT ", t = %.9g s; end no sooner than that",
                   s->checkpoint_step, (double)s->checkpoint_step * n.units.time_step);
}

typedef bool (*Reader)(Simulation *s, Case *c, Archive *archive, Error *error);

/* Opens the checkpoint for a reader. A fault in the file takes precedence over any error that it caused in the
 * reader. */
static bool read_with(Reader reader, Simulation *s, Case *c, const World *world, Error *error) {
  Error of_file = {0}, of_reader = {0};
  Archive *archive = archive_open(world, s->checkpoint_path, &of_file);
  if (archive) {
    reader(s, c, archive, &of_reader);
    archive_close(archive, NULL, &of_file);
  }
  if (!error_ok(&of_file)) return refuse(s, world, s->checkpoint_path, &of_file, error);
  return world_agree(world, &of_reader) || error_set(error, of_reader.status, "%s", of_reader.message);
}

bool checkpoint_find(Simulation *s, Case *c, const World *world, Error *error) {
  /* If a run was killed between its two renames, only the previous checkpoint exists. */
  const char *const names[] = {CHECKPOINT_FILE, PREVIOUS_CHECKPOINT_FILE};
  for (size_t i = 0; i < G_N_ELEMENTS(names) && !s->checkpoint_path; i++) {
    g_autofree char *path = path_of(s, names[i]);
    if (world_any(world, world_rank(world) == 0 && g_file_test(path, G_FILE_TEST_EXISTS)))
      s->checkpoint_path = g_steal_pointer(&path);
  }
  return !s->checkpoint_path || read_with(match_case, s, c, world, error);
}

/* Saves or loads all that a run holds besides the solver. */
static void archive_analysis(Simulation *s, Archive *archive, Error *error) {
  results_archive(&s->results, archive);
  steadiness_archive(&s->steadiness, archive);
  steadiness_archive(&s->flow_steadiness, archive);
  outputs_archive(s->outputs, archive, error);
}

static bool load_all(Simulation *s, Case *c G_GNUC_UNUSED, Archive *archive, Error *error) {
  if (solver_start(s->solver, archive, error)) archive_analysis(s, archive, error);
  return error_ok(error);
}

bool checkpoint_load(Simulation *s, Error *error) { return read_with(load_all, s, NULL, s->setup->world, error); }

static bool load_solver(Simulation *s, Case *c G_GNUC_UNUSED, Archive *archive, Error *error) {
  return solver_restart(s->solver, archive, error);
}

bool checkpoint_rewind(Simulation *s, Error *error) {
  return s->checkpoint_path ? read_with(load_solver, s, NULL, s->setup->world, error)
                            : solver_restart(s->solver, NULL, error);
}

bool checkpoint_save(Simulation *s, Error *error) {
  g_autofree char *path = path_of(s, CHECKPOINT_FILE), *previous = path_of(s, PREVIOUS_CHECKPOINT_FILE);
  Archive *archive = archive_create(s->setup->world, path);
  json_object_set_new(s->identity, "numerics.storage", json_string(storage_names[s->setup->numerics.variant.storage]));
  archive_fact(archive, "version", json_string(WHORL_VERSION));
  archive_fact(archive, "case", json_incref(s->identity));
  save_findings(archive, &s->setup->c->found);
  serialise_solver(archive, s->solver);
  archive_analysis(s, archive, error);
  device_finish(s->device, error);
  if (!archive_close(archive, previous, error)) return false;
  g_free(s->checkpoint_path);
  s->checkpoint_path = g_steal_pointer(&path);
  s->checkpoint_step = solver_step(s->solver);
  return true;
}
