/* The commands that only print information: `help` and `info`. */
#include <stdio.h>

#include "app/commands.h"
#include "case/keys.h"
#include "cpu/backend.h"
#include "numerics/hardware.h"

static const char usage[] =
    "Whorl, a lattice-Boltzmann fluid solver. Each command runs alone or under mpirun.\n\n"
    "  whorl run CASE      Runs a case.\n"
    "  whorl check CASE    Sets it up without running: numerics, memory, warnings and geometry.\n"
    "  whorl tunnel SURFACE --speed U\n"
    "                      Finds a body's drag and lift in a stream along x, with z up. Takes --ground, --scale S,\n"
    "                      --yaw and --pitch in degrees, --material air|water, --cells N and --minutes 5.\n"
    "  whorl wind CASE --rose FILE\n"
    "                      Runs its atmosphere from each direction of a wind rose, and maps the comfort of "
    "pedestrians.\n"
    "                      Takes --station-roughness Z0. Given again, it goes on where it stopped.\n"
    "  whorl sweep CASE KEY=VALUES...\n"
    "                      Runs it for every combination of the values, given as 1,2,5 or as from:to:step, and writes\n"
    "                      a table and plots. Given again, it goes on where it stopped.\n"
    "  whorl converge CASE Runs it on three grids, each --ratio 1.5 times finer, and extrapolates every result.\n"
    "  whorl permeability IMAGE --voxel-size M\n"
    "                      Measures a scan. Takes --pore VALUE or --threshold V, --dims NX,NY,NZ and --bits 16\n"
    "                      for a raw file, --axis x|y|z|all and --periodic. A CASE.cfg may stand for the image.\n"
    "  whorl diffusivity IMAGE --voxel-size M\n"
    "                      Finds its effective diffusivity and tortuosity factor, with the options of permeability.\n"
    "  whorl drainage IMAGE --voxel-size M\n"
    "                      Finds its capillary pressure and relative permeabilities against saturation. Also takes\n"
    "                      --surface-tension N_PER_M, --contact-angle DEGREES and --pressures PA,PA,...\n"
    "  whorl bench         Measures the speed. Takes --cells N or NXxNYxNZ, --case box|cavity and --json.\n"
    "  whorl validate [NAME...] [--full]\n"
    "                      Runs the built-in cases against exact and published values. --full adds the large ones.\n"
    "  whorl new TEMPLATE  Prints a starter case: cavity, tunnel, wind, convection, electronics, valve, mixer,\n"
    "                      sloshing, droplets, room, vessel or particles.\n"
    "  whorl help [KEY]    Describes the keys of a case file.\n"
    "  whorl info          Shows the version, back ends, devices and MPI.\n\n"
    "  --set KEY=VALUE           Sets a key, or with no value deletes it. Repeatable.\n"
    "  --output DIR              Where to write; for wing.cfg, ./wing.out.\n"
    "  --backend auto|cpu|cuda\n"
    "  --resume                  Goes on from the folder's checkpoint, or starts afresh if it has none.\n"
    "  --force                   Writes over a checkpoint, or the results of a different case.\n"
    "  --max-wall-time 11h30m    Stops with a checkpoint after that long, as a file named STOP in the folder does.\n"
    "  --transport ipc|pinned|cuda-aware   How halos travel between GPUs.\n"
    "  --load LIBRARY            Adds a collision or a post-processor of your own. Repeatable.\n"
    "  --timings                 Times each stage of each step.\n"
    "  --ranks N                 With check: shows how evenly N ranks would share the work.\n"
    "  --quiet                   Prints only warnings and errors.\n\n"
    "Exit status: 0 done or stopped cleanly, 1 a validation failed, 2 bad input, 3 diverged,\n4 out of memory, disk or "
    "device.\n";

/* Prints the usage without the keys. Of the commands it has only the one that was given, if that is known. */
bool command_usage(const Options *options, const World *world, Error *error G_GNUC_UNUSED) {
  if (world_rank(world) > 0) return true;
  g_autofree char *start = g_strdup_printf("\n  whorl %s ", options->command ?: "");
  const char *own = options->command ? strstr(usage, start) : NULL, *common = strstr(usage, "\n\n  --set");
  if (own) printf("%.*s", (int)((strstr(own + 1, "\n  whorl ") ?: common) - own - 1), own + 1);
  printf("%s\n`whorl help KEY` describes a key of the case file, and `whorl help` all of them.\n",
         own ? common : usage);
  return true;
}

bool command_help(const Options *options, const World *world, Error *error) {
  g_autofree char *prefix = g_ascii_strdown(options->argument ? options->argument : "", -1);
  g_autofree char *keys = keys_describe(prefix, options->markdown);
  if (!keys)
    return error_set(error, STATUS_BAD_INPUT, "there is no key `%s`; `whorl help` lists them all", options->argument);
  if (world_rank(world) > 0) return true;
  if (options->markdown)
    fputs("# Keys of the case file\n\nMade by `whorl help --markdown`. [The case file](case-file.md) has the syntax "
          "and the conventions.\n",
          stdout);
  else if (!options->argument)
    fputs(usage, stdout);
  fputs(keys, stdout);
  return true;
}

bool command_info(const Options *options G_GNUC_UNUSED, const World *world, Error *error) {
  Hardware chosen;
  if (!hardware_choose(&chosen, world, "auto", true, error) || world_rank(world) > 0) return error_ok(error);
  printf("whorl %s\nback ends: cpu%s\n", WHORL_VERSION, hardware_cuda() ? ", cuda" : "");
  printf("cpu: %s, %d threads, %.1f GB\n", cpu_vector_name(), cpu_threads(),
         1e-9 * (double)cpu_backend.describe(0).memory);
  Error why_none = {0};
  for (int device = 0; hardware_cuda() && device < hardware_cuda()->count_devices(&why_none); device++) {
    const DeviceInfo info = hardware_cuda()->describe(device);
    printf("cuda device %d: %s, %.1f GB\n", device, info.name, 1e-9 * (double)info.memory);
  }
  printf("auto chooses %s: %s\nMPI: %s, ranks: %d\n", chosen.backend->name, chosen.choice, world_library(),
         world_size(world));
  return true;
}
