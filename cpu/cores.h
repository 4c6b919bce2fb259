/* The cores that this process may use. */
#pragma once
#include <stdbool.h>

enum { MOST_CORES = 1024 };

typedef struct {
  bool has[MOST_CORES];
} Cores;

/* Those of all its threads, where OpenMP binds them. */
Cores cores_own(void);
/* Those of the program that started it. */
Cores cores_of_parent(void);
/* For this thread and those that it starts later. Does nothing where OpenMP binds them. */
void cores_take(const Cores *cores);
int cores_count(const Cores *cores);
/* The cores' worth of time that its control groups allow, as a container's limit does; or infinity. */
double cores_quota(void);
