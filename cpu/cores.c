#include "cpu/cores.h"

#include <glib.h>
#include <math.h>
#include <omp.h>
#include <sched.h>
#include <unistd.h>

#include "cpu/memory.h"

static Cores cores_of(pid_t process) {
  Cores cores = {0};
  cpu_set_t set;
  if (sched_getaffinity(process, sizeof set, &set)) return cores;
  for (size_t core = 0; core < MOST_CORES; core++) cores.has[core] = CPU_ISSET(core, &set);
  return cores;
}

Cores cores_own(void) {
  Cores cores = cores_of(0);
  for (int place = 0; place < omp_get_num_places(); place++) {
    const int count = omp_get_place_num_procs(place);
    g_autofree int *members = g_new(int, count);
    omp_get_place_proc_ids(place, members);
    for (int i = 0; i < count; i++)
      if (members[i] < MOST_CORES) cores.has[members[i]] = true;
  }
  return cores;
}

Cores cores_of_parent(void) { return cores_of(getppid()); }

void cores_take(const Cores *cores) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (size_t core = 0; core < MOST_CORES; core++)
    if (cores->has[core]) CPU_SET(core, &set);
  if (!omp_get_num_places()) sched_setaffinity(0, sizeof set, &set);
}

int cores_count(const Cores *cores) {
  int count = 0;
  for (int core = 0; core < MOST_CORES; core++) count += cores->has[core];
  return count;
}

/* cpu.max holds two times: the quota, or "max" if there is none, and the period to which it applies. */
double cores_quota(void) {
  double least = INFINITY;
  g_auto(GStrv) limits = control_group_limits("cpu.max");
  for (char **limit = limits; *limit; limit++) {
    char *period;
    const double allowed = g_ascii_strtod(*limit, &period);
    if (allowed > 0) least = fmin(least, allowed / g_ascii_strtod(period, NULL));
  }
  return least;
}

double cores_queued_seconds(void) {
  double nanoseconds = 0;
#pragma omp parallel reduction(+ : nanoseconds)
  {
    g_autofree char *times = NULL; /* on a core, in the queue, and the number of turns */
    if (g_file_get_contents("/proc/thread-self/schedstat", &times, NULL, NULL))
      nanoseconds += g_ascii_strtod(times + strcspn(times, " "), NULL);
  }
  return 1e-9 * nanoseconds;
}
