#include "numerics/threads.h"

#include <glib.h>
#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "cpu/backend.h"
#include "cpu/cores.h"

#define LOOK_SECONDS 0.25
#define RETRY_SECONDS 15
#define MOST_WAITING 0.4 /* threads, on average */

/* Counts, for each core of this machine, the ranks that may run on it. */
static void count_ranks(const World *world, const Cores *own, int ranks[MOST_CORES]) {
  g_autofree Cores *all = world_all_gather_on_node(world, own, sizeof *own);
  for (int core = 0; core < MOST_CORES; core++) {
    ranks[core] = 0;
    for (int rank = 0; rank < world_node_size(world); rank++) ranks[core] += all[rank].has[core];
  }
}

/* Returns whether the user gave mpirun a binding option. Open MPI 4 passes its options on in the environment. Version 5
 * has them only on mpirun's command line. */
static bool was_bound_on_request(void) {
  g_auto(GStrv) names = g_listenv();
  for (char **name = names; *name; name++)
    if (g_regex_match_simple("^(OMPI|PRTE)_MCA_.*(binding_policy|mapping_policy|cpu_set|cpu_list|cpus_per|rank_?file)",
                             *name, G_REGEX_RAW, 0))
      return true;
  g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", getppid()), *words = NULL;
  gsize length = 0;
  g_file_get_contents(path, &words, &length, NULL);
  for (gsize at = 0; at < length; at += strlen(words + at) + 1)
    if (g_regex_match_simple("^--?(bind-?to|map-?by|cpu-|rankfile)", words + at, G_REGEX_RAW, 0)) return true;
  return false;
}

void threads_widen_binding(const World *world) {
  if (world_any(world, !g_getenv("OMPI_COMM_WORLD_SIZE") || was_bound_on_request())) return;
  const Cores own = cores_own(), job = cores_of_parent();
  int ranks[MOST_CORES];
  count_ranks(world, &own, ranks);
  bool has_idle = false;
  for (int core = 0; core < MOST_CORES; core++) has_idle |= job.has[core] && !ranks[core];
  if (has_idle) cores_take(&job);
}

int threads_share(const World *world) {
  const Cores own = cores_own();
  int ranks[MOST_CORES];
  count_ranks(world, &own, ranks);
  double share = 0;
  for (int core = 0; core < MOST_CORES; core++)
    if (own.has[core]) share += 1.0 / ranks[core];
  return (int)fmax(1, fmin(share, ceil(cores_quota()) / world_node_size(world)) + 1e-6);
}

static void look_from_now(Crowding *crowding) {
  crowding->queued = cores_queued_seconds();
  crowding->since = clock_seconds();
}

Crowding crowding_begin(bool is_host) {
  Crowding crowding = {is_host && !g_getenv("OMP_NUM_THREADS") ? cpu_threads() : 0};
  if (crowding.most > 1) look_from_now(&crowding);
  return crowding;
}

void crowding_adapt(Crowding *crowding) {
  const double now = clock_seconds();
  if (crowding->most < 2 || now < crowding->since + LOOK_SECONDS) return;
  const double waiting = (cores_queued_seconds() - crowding->queued) / (now - crowding->since);
  if (waiting > MOST_WAITING && cpu_threads() > 1) {
    cpu_set_threads(MAX(1, cpu_threads() - (int)ceil(waiting - MOST_WAITING)));
    crowding->retry_at = now + RETRY_SECONDS;
  } else if (now > crowding->retry_at) {
    cpu_set_threads(crowding->most);
  }
  look_from_now(crowding);
}

void crowding_end(const Crowding *crowding) {
  if (crowding->most > 1) cpu_set_threads(crowding->most);
}
