/* The program's entry point: it reads the options, starts MPI and runs one command. */
#include <signal.h>
#include <stdio.h>

#include "app/commands.h"
#include "app/progress.h"
#include "case/extensions.h"
#include "case/keys.h"
#include "numerics/threads.h"

static bool dispatch(const Options *options, const World *world, Error *error) {
  static const char *const names[] = {"run",      "check",        "tunnel",      "wind",     "sweep",
                                      "converge", "permeability", "diffusivity", "drainage", "bench",
                                      "validate", "new",          "help",        "info",     NULL};
  static bool (*const commands[])(const Options *, const World *, Error *) = {
      command_run,      command_check,        command_tunnel,      command_wind,     command_sweep,
      command_converge, command_permeability, command_diffusivity, command_drainage, command_bench,
      command_validate, command_new,          command_help,        command_info};
  if (options->version) return command_info(options, world, error);
  if (options->help) return command_usage(options, world, error);
  if (!options->command)
    return error_set(error, STATUS_BAD_INPUT, "no command was given; try `whorl run CASE`, or `whorl help`");
  for (char **path = options->extensions; path && *path && error_ok(error); path++) extension_load(*path, error);
  if (!world_agree(world, error)) return false;
  for (int i = 0; names[i]; i++)
    if (g_str_equal(options->command, names[i])) return commands[i](options, world, error);
  const char *nearest = nearest_word(options->command, names);
  if (nearest)
    return error_set(error, STATUS_BAD_INPUT, "`%s` is not a command; did you mean `%s`?", options->command, nearest);
  return error_set(error, STATUS_BAD_INPUT,
                   "`%s` is not a command; they are run, check, tunnel, wind, sweep, converge, permeability, "
                   "diffusivity, drainage, bench, validate, new, help and info",
                   options->command);
}

/* GLib cannot go on when memory or threads are refused, and would abort. The launcher ends the other ranks. */
static void end_for_memory(const char *domain G_GNUC_UNUSED, GLogLevelFlags level G_GNUC_UNUSED, const char *message,
                           void *data G_GNUC_UNUSED) {
  fprintf(stderr, "out of host memory (%s); use a larger domain.spacing, or give the job more memory\n", message);
  _Exit(STATUS_RESOURCES);
}

int main(int argc G_GNUC_UNUSED, char **argv) {
  signal(SIGXFSZ, SIG_IGN); /* a file-size limit is then an error like any full disk */
  g_log_set_handler("GLib", G_LOG_LEVEL_ERROR | G_LOG_FLAG_FATAL | G_LOG_FLAG_RECURSION, end_for_memory, NULL);
  Error error = {0};
  Options options;
  options_parse(&options, argv, &error);
  progress_note_nohup();
  World *world = world_start(options.transport);
  threads_widen_binding(world);
  if (error_ok(&error) && world_matches_launcher(world, &error)) dispatch(&options, world, &error);
  if (!world_agree(world, &error) && world_rank(world) == 0) fprintf(stderr, "%s\n", error.message);
  fflush(NULL);
  options_free(&options);
  world_free(world);
  return (int)error.status;
}
