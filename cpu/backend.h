/* The CPU back end, and the number of threads that it uses. */
#pragma once
#include "lattice/backend.h"

extern const Backend cpu_backend;
extern const Utilities cpu_utilities;

/* A rough figure for the memory bandwidth of one core, in bytes per second. */
#define CORE_BANDWIDTH 1e10

int cpu_threads(void);
void cpu_set_threads(int threads);
/* Names the widest vector instructions that this processor has. The string is static. */
const char *cpu_vector_name(void);
