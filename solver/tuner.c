#include "solver/tuner.h"

#include "base/clock.h"

#define BUDGET_SECONDS 1.2
#define SHAPE_SECONDS 0.01

static double time_shape(Solver *s, int shape, double seconds) {
  const Backend *backend = s->device->backend;
  s->arguments.shape = shape;
  s->storage->trial(s); /* loads the kernel */
  backend->stream_wait(s->device->main);
  const double start = clock_seconds();
  int runs = 0;
  for (int batch = 2; clock_seconds() - start < seconds; runs += batch, batch *= 2) {
    for (int i = 0; i < batch; i++) s->storage->trial(s);
    backend->stream_wait(s->device->main);
  }
  return (clock_seconds() - start) / MAX(runs, 1);
}

static int fastest_shape(Solver *s, int turns) {
  const double start = clock_seconds();
  double least = INFINITY;
  int best = 0;
  uint64_t clipped;
  device_download(s->device, &clipped, s->arguments.view.fixed.clipped, sizeof clipped);
  for (int shape = 0; shape < s->kernels->shapes && clock_seconds() - start < BUDGET_SECONDS / turns; shape++) {
    const double seconds = time_shape(s, shape, SHAPE_SECONDS / turns);
    g_debug("shape %d takes %.4f ms", shape, 1e3 * seconds);
    if (seconds >= least) continue;
    least = seconds;
    best = shape;
  }
  g_debug("shape %d wins, after %.2f s", best, clock_seconds() - start);
  s->device->backend->copy(s->device->main, s->arguments.view.fixed.clipped, &clipped, sizeof clipped);
  return best;
}

static char *kernel_key(const Solver *s) {
  const Numerics *n = &s->setup->numerics;
  const int *size = s->setup->voxels.block.size;
  return g_strdup_printf("v%s-q%d-storage%d-precision%d-collision%d-features%d-slabs%d-%dx%dx%d", WHORL_VERSION,
                         n->variant.directions, n->variant.storage, n->variant.precision, n->collision,
                         s->setup->features, s->slabs, size[0], size[1], size[2]);
}

static void choose_shape(Solver *s, int turns) {
  const int shapes = s->kernels->shapes;
  const char *forced = g_getenv("WHORL_SHAPE");
  if (forced) s->arguments.shape = (int)(g_ascii_strtoull(forced, NULL, 10) % (unsigned)shapes);
  if (forced) return;
  DeviceInfo device = s->device->backend->describe(s->device->index);
  g_strdelimit(device.name, "[]", '_');
  g_autofree char *key = kernel_key(s), *folder = g_build_filename(g_get_user_cache_dir(), "whorl", NULL);
  g_autofree char *path = g_build_filename(folder, "shapes.ini", NULL);
  g_autoptr(GKeyFile) cache = g_key_file_new();
  /* The cache is only a saving: if it cannot be read or written, the next run tunes again. */
  g_key_file_load_from_file(cache, path, G_KEY_FILE_NONE, NULL);
  if (g_key_file_has_key(cache, device.name, key, NULL)) {
    s->arguments.shape = CLAMP(g_key_file_get_integer(cache, device.name, key, NULL), 0, shapes - 1);
    return;
  }
  s->arguments.shape = fastest_shape(s, turns);
  g_key_file_set_integer(cache, device.name, key, s->arguments.shape);
  g_mkdir_with_parents(folder, 0777);
  g_key_file_save_to_file(cache, path, NULL);
}

/* Ranks that share a card take turns, or they would time each other. */
void tune(Solver *s) {
  if (s->kernels->shapes == 1) return;
  const World *world = s->setup->world;
  Error ignored = {0};
  const int cards = s->device->backend->count_devices(&ignored), own_turn = world_node_rank(world) / MAX(cards, 1);
  const int turns = (int)world_max(world, own_turn + 1);
  for (int turn = 0; turn < turns; turn++) {
    if (turn == own_turn) choose_shape(s, turns);
    world_any(world, false);
  }
}
