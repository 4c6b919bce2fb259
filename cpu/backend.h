#pragma once
#include "lattice/backend.h"

extern const Backend cpu_backend;
extern const Utilities cpu_utilities;

/* Bytes that one core moves in a second, roughly. */
#define CORE_BANDWIDTH 1e10

int cpu_threads(void);
void cpu_set_threads(int threads);
const char *cpu_vector_name(void);
