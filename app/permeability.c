/* `permeability`: finds a specimen's pores, and runs a case with the key `sample` along each axis that they span. */
#include "app/commands.h"
#include "app/run.h"
#include "app/specimen.h"
#include "run/output_folder.h"
#include "run/summary.h"
#include "setup/build.h"

#define MILLIDARCY 9.869233e-16
#define PORE_REYNOLDS 1e-3

/* Returns the wall area in cell faces. A surface of voxels has one and a half times the area of the smooth one. */
static double measure_walls(const Setup *setup) {
  const Block *block = &setup->grids->voxels.block;
  const uint8_t *mask = setup->grids->voxels.mask;
  uint64_t faces = 0;
#pragma omp parallel for reduction(+ : faces)
  for (int z = 0; z < block->size[2]; z++)
    for (int y = 0; y < block->size[1]; y++)
      for (int x = 0; x < block->size[0]; x++)
        for (int face = 0; face < 2 * setup->c->dimensions && mask_is_fluid(mask[block_index(block, x, y, z)]);
             face++) {
          int next[3] = {x, y, z};
          next[face / 2] += face % 2 ? 1 : -1;
          faces += block_global_coordinate(block, face / 2, next[face / 2]) < 0 ||
                   !mask_is_fluid(mask[block_index(block, next[0], next[1], next[2])]);
        }
  world_sum(setup->world, &faces, 1);
  return (double)faces / 1.5;
}

/* The acceleration follows from Kozeny and Carman's estimate, so that the flow creeps. The lattice viscosity is the one
 * at which the flow in the pores settles as fast as the pressure along the specimen does. */
static GPtrArray *settings_for_axis(const Specimen *s, double wall_area, int axis) {
  const double radius = (double)pores_spanning(&s->pores, 0) / wall_area, spacing = s->c->domain.spacing;
  const double length = s->cells[axis] / (s->c->domain.periodic >> axis & 1 ? 2.0 : 1.0);
  const double speed = PORE_REYNOLDS * s->c->fluid.kinematic_viscosity / (radius * spacing);
  Vec acceleration = vec(0, 0, 0);
  acceleration.at[axis] = 5 * s->c->fluid.kinematic_viscosity * speed / pow(radius * spacing, 2);
  g_autofree char *vector = case_vector_text(s->c, acceleration);
  GPtrArray *settings = lines_create();
  add_line(settings, "reference={velocity=%.17e; length=%.17e;}", speed, radius * spacing);
  add_line(settings, "drive={acceleration=%s;}", vector);
  if (s->sets_tau) add_line(settings, "numerics.tau=%.3f", CLAMP(0.5 + 2 * radius * radius / length, 0.55, 5));
  g_ptr_array_add(settings, NULL);
  return settings;
}

static bool is_steady(const json_t *summary) {
  return !g_strcmp0(json_string_value(json_object_get(summary, "status")), "steady");
}

/* Returns an axis's summary on rank 0. On resuming, an axis that has converged for the same specimen is not run
 * again. */
static json_t *run_or_recall(Specimen *s, Job *job, Error *error) {
  g_autofree char *path = g_build_filename(job->folder, "summary.json", NULL);
  const bool writes = world_rank(s->world) == 0;
  json_t *sample =
      writes ? json_pack("{sO sf}", "case", job->simulation->identity, "tolerance", job->c->sample.tolerance) : NULL;
  json_t *summary = writes && s->options.resume ? json_load_file(path, 0, NULL) : NULL;
  if (world_any(s->world, is_steady(summary) && json_equal(json_object_get(summary, "sample"), sample))) {
    if (s->progress.prints) puts("It has converged already.");
  } else {
    json_decref(summary);
    summary = job_run(job, error) && writes ? summary_json(job->simulation) : NULL;
    if (summary && !json_object_set(summary, "sample", sample)) file_save_json(path, json_incref(summary), error);
  }
  json_decref(sample);
  json_object_del(summary, "sample");
  return summary;
}

static char *axis_folder(const Specimen *s, int axis) { return g_strdup_printf("%s/%c", s->folder, 'x' + axis); }

static bool folders_are_free(const Specimen *s, Error *error) {
  for (int axis = 0; axis < s->c->dimensions; axis++) {
    g_autofree char *folder = axis_folder(s, axis);
    if (s->axes >> axis & 1 && !folder_has_no_checkpoint(s->world, folder, error)) return false;
  }
  return true;
}

/* Returns false on an error, or if the run was stopped. */
static bool run_axis(Specimen *s, double wall_area, int axis, Error *error) {
  g_autofree char *folder = axis_folder(s, axis);
  g_autoptr(GPtrArray) settings = settings_for_axis(s, wall_area, axis);
  Options options = s->options;
  options.output = folder;
  if (s->progress.prints) printf("\nAlong %c\n", 'x' + axis);
  s->progress.last_printed = 0;
  g_auto(Job) job = {&s->progress, true, specimen_load_case(s, (char **)settings->pdata, error), s->folder};
  if (!job.c || !job_prepare(&job, &options, s->world, false, error)) return false;
  json_t *summary = run_or_recall(s, &job, error), *result;
  const bool goes_on = world_agree(s->world, error) && job.simulation->ending != END_STOPPED;
  if (!error_ok(error) || world_rank(s->world) > 0) return goes_on;
  const char *name;
  json_object_foreach(json_object_get(summary, "results"), name, result) {
    if (!is_steady(summary))
      json_object_update_new(result, json_pack("{sO sn}", "mean", json_object_get(result, "last"), "error"));
    if (g_str_has_prefix(name, "sample.") && !json_object_get(s->results, name))
      json_object_set(s->results, name, result);
  }
  json_array_extend(json_object_get(summary, "warnings"), json_object_get(s->summary, "warnings"));
  json_object_set(s->runs, (char[]){(char)('x' + axis), '\0'}, json_object_get(summary, "status"));
  json_decref(s->summary);
  s->summary = summary;
  return goes_on;
}

static const json_t *result_of(const Specimen *s, const char *format, int first, int second) {
  g_autofree char *name = g_strdup_printf(format, 'x' + first, 'x' + second);
  return json_object_get(json_object_get(s->results, name), "mean");
}

static void print_tensor(const Specimen *s, const char *unit, double scale) {
  printf("\npermeability (%s), driven along", unit);
  for (int axis = 0; axis < s->c->dimensions; axis++) printf("%*c", axis ? 13 : 8, 'x' + axis);
  for (int along = 0; along < s->c->dimensions; along++) {
    printf("\n  flow along %-13c", 'x' + along);
    for (int axis = 0; axis < s->c->dimensions; axis++) {
      const json_t *value = result_of(s, "sample.k%c%c", along, axis);
      if (value)
        printf(" %12.5g", json_number_value(value) / scale);
      else
        printf(" %12s", "-");
    }
  }
  putchar('\n');
}

static bool conclude(Specimen *s, Error *error) {
  if (!specimen_save_summary(s, error) || !s->progress.prints) return error_ok(error);
  printf("\nporosity %.6f, connected %.6f\n", specimen_porosity(s, 0), specimen_porosity(s, s->axes));
  for (int axis = 0; axis < s->c->dimensions; axis++) {
    const json_t *tortuosity = result_of(s, "sample.tortuosity_%c", axis, axis);
    if (tortuosity)
      printf("along %c: connected porosity %.6f, tortuosity %.4f\n", 'x' + axis, specimen_porosity(s, 1 << axis),
             json_number_value(tortuosity));
  }
  print_tensor(s, "m²", 1);
  print_tensor(s, "mD", MILLIDARCY);
  for (int axis = 0; axis < s->c->dimensions; axis++) {
    g_autofree char *name = g_strdup_printf("sample.k%1$c%1$c", 'x' + axis);
    const json_t *result = json_object_get(s->results, name);
    const double share =
        json_number_value(json_object_get(result, "error")) / json_number_value(json_object_get(result, "mean"));
    if (share >= 0.01)
      printf("k%1$c%1$c is uncertain by %2$.0f%%, since the pores are few cells wide. Finer cells lower it: see "
             "domain.spacing.\n",
             'x' + axis, 100 * share);
  }
  specimen_print_ending(s);
  return true;
}

/* Returns the wall area in cell faces, or 0 on an error. */
static double analyse_pores(Specimen *s, Error *error) {
  Hardware hardware;
  Setup *setup = specimen_find_pores(s, &hardware, error);
  if (!setup) return 0;
  const double wall_area = measure_walls(setup);
  setup_free(setup);
  for (int axis = 0; axis < s->c->dimensions; axis++) {
    if (!(s->axes >> axis & 1) || specimen_porosity(s, 1 << axis) > 0) continue;
    for (int along = 0; along < s->c->dimensions; along++)
      if (along == axis || (s->c->domain.periodic >> axis & s->c->domain.periodic >> along & 1))
        specimen_put_result(s, (char[]){'k', (char)('x' + along), (char)('x' + axis), '\0'}, "m²", 0, 0);
  }
  if (wall_area == 0)
    error_set(error, STATUS_BAD_INPUT, "%s: nothing holds the flow back; add a body", s->options.argument);
  return wall_area;
}

bool command_permeability(const Options *o, const World *world, Error *error) {
  g_auto(Specimen) s;
  if (!specimen_open(&s, o, world, error) || (!o->force && !o->resume && !folders_are_free(&s, error))) return false;
  const double wall_area = analyse_pores(&s, error);
  if (!error_ok(error) || !folder_prepare_study(world, s.folder, "permeability", s.c, o->force, o->resume, error))
    return false;
  for (int axis = 0; axis < s.c->dimensions; axis++)
    if (s.axes >> axis & 1 && specimen_porosity(&s, 1 << axis) > 0 && !run_axis(&s, wall_area, axis, error)) break;
  return error_ok(error) && (world_rank(world) > 0 || conclude(&s, error));
}
