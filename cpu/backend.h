#pragma once
#include "lattice/backend.h"

extern const Backend cpu_backend;
extern const Utilities cpu_utilities;

int cpu_threads(void);
void cpu_set_threads(int threads);
/* The cores that this process may run on, and those of the machine. */
int cpu_usable_cores(void);
int cpu_machine_cores(void);
const char *cpu_vector_name(void);
