/* The cores that this process may use. */
#pragma once
#include <stdbool.h>

enum { MOST_CORES = 1024 };

typedef struct {
  bool has[MOST_CORES];
} Cores;

/* Returns the cores of this process, including those to which OpenMP binds its threads. */
Cores cores_own(void);
/* Returns the cores of the parent process. */
Cores cores_of_parent(void);
/* Binds this thread, and any that it starts later, to the cores. Does nothing if OpenMP binds the threads. */
void cores_take(const Cores *cores);
int cores_count(const Cores *cores);
/* Returns the processor time that the control groups allow, as in a container, in cores. Without a limit it is
 * infinite. */
double cores_quota(void);
/* Returns how long the threads of the caller's team have waited for a core in all, in s, or 0 if Linux does not say. */
double cores_queued_seconds(void);
