#include "solver/tuner.h"

#include "base/clock.h"

#define BUDGET_SECONDS 1.2
#define SHAPE_SECONDS 0.01

/* Runs trials of one launch shape for at least `seconds`, and returns the seconds per trial. */
static double time_shape(Lattice *lattice, int shape, double seconds) {
  const Backend *backend = lattice->device->backend;
  lattice->arguments.shape = shape;
  lattice->storage->trial(lattice); /* loads the kernel */
  backend->stream_wait(lattice->device->main);
  const double start = clock_seconds();
  int runs = 0;
  for (int batch = 2; clock_seconds() - start < seconds; batch *= 2) {
    for (int i = 0; i < batch; i++) lattice->storage->trial(lattice);
    backend->stream_wait(lattice->device->main);
    runs += batch;
  }
  return (clock_seconds() - start) / MAX(runs, 1);
}

static int fastest_shape(Lattice *lattice, int turns) {
  const double start = clock_seconds();
  double least = INFINITY;
  int best = 0;
  uint64_t clipped;
  device_download(lattice->device, &clipped, lattice->arguments.view.fixed.clipped, sizeof clipped);
  for (int shape = 0; shape < lattice->kernels->shapes && clock_seconds() - start < BUDGET_SECONDS / turns; shape++) {
    const double seconds = time_shape(lattice, shape, SHAPE_SECONDS / turns);
    g_debug("shape %d takes %.4f ms", shape, 1e3 * seconds);
    if (seconds >= least) continue;
    least = seconds;
    best = shape;
  }
  g_debug("shape %d wins, after %.2f s", best, clock_seconds() - start);
  lattice->device->backend->copy(lattice->device->main, lattice->arguments.view.fixed.clipped, &clipped,
                                 sizeof clipped);
  return best;
}

static char *kernel_key(const Lattice *lattice) {
  const Numerics *n = &lattice->grid->numerics;
  const int *size = lattice->grid->voxels.block.size;
  return g_strdup_printf("v%s-q%d-storage%d-precision%d-collision%d-features%d-slabs%d-%dx%dx%d", WHORL_VERSION,
                         n->variant.directions, n->variant.storage, n->variant.precision, n->collision,
                         lattice->grid->features, lattice->solver->slabs, size[0], size[1], size[2]);
}

static void choose_shape(Lattice *lattice, int turns) {
  const int shapes = lattice->kernels->shapes;
  const char *forced = g_getenv("WHORL_SHAPE");
  if (forced) {
    lattice->arguments.shape = (int)(g_ascii_strtoull(forced, NULL, 10) % (unsigned)shapes);
    return;
  }
  DeviceInfo device = lattice->device->backend->describe(lattice->device->index);
  g_strdelimit(device.name, "[]", '_');
  g_autofree char *key = kernel_key(lattice), *folder = g_build_filename(g_get_user_cache_dir(), "whorl", NULL);
  g_autofree char *path = g_build_filename(folder, "shapes.ini", NULL);
  g_autoptr(GKeyFile) cache = g_key_file_new();
  /* The cache only saves time. If it cannot be read or written, the next run tunes again. */
  g_key_file_load_from_file(cache, path, G_KEY_FILE_NONE, NULL);
  if (g_key_file_has_key(cache, device.name, key, NULL)) {
    lattice->arguments.shape = CLAMP(g_key_file_get_integer(cache, device.name, key, NULL), 0, shapes - 1);
    return;
  }
  if (lattice->device->is_crowded) return;
  lattice->arguments.shape = fastest_shape(lattice, turns);
  g_key_file_set_integer(cache, device.name, key, lattice->arguments.shape);
  g_mkdir_with_parents(folder, 0777);
  g_key_file_save_to_file(cache, path, NULL);
}

/* Ranks that share a card take turns, or they would time each other. */
void tuner_choose_shape(Lattice *lattice) {
  if (lattice->kernels->shapes == 1 || block_has_bricks(&lattice->grid->voxels.block)) return;
  const World *world = lattice->grid->world;
  Error ignored = {0};
  const int cards = lattice->device->backend->count_devices(&ignored),
            own_turn = world_node_rank(world) / MAX(cards, 1);
  const int turns = (int)world_max(world, own_turn + 1);
  for (int turn = 0; turn < turns; turn++) {
    if (turn == own_turn) choose_shape(lattice, turns);
    world_any(world, false);
  }
}
