#pragma once
#include "cpu/backend.h"
#include "numerics/hardware.h"
#include "tests/support.h"

/* The back end that the first argument names; NULL, after saying so, if it has no device here. */
static inline const Backend *chosen_backend(int argc, char **argv) {
  if (argc < 2 || !strcmp(argv[1], "cpu")) return &cpu_backend;
  Error why_none = {0};
  if (hardware_cuda() && hardware_cuda()->count_devices(&why_none)) return hardware_cuda();
  printf("skipped: there is no GPU (%s)\n", why_none.message);
  return NULL;
}
