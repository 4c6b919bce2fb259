/* Parses the command line. */
#pragma once
#include <glib.h>

#include "comm/world.h"

typedef struct {
  const char *command, *argument; /* either may be NULL */
  char **words, **overrides, **extensions;
  char *output, *backend, *bench_case;
  Transport transport;
  gboolean force, resume, quiet, timings, json, markdown, full, help, version;
  double max_wall_seconds; /* 0 for no limit */
  double ratio;            /* 0 if it was not given */
  char *cells;
  struct {
    char *voxel_size, *pore, *threshold, *dims, *bits, *axis;
    gboolean periodic;
  } scan;
} Options;

/* Call options_free even if this fails. */
bool options_parse(Options *options, char **argv, Error *error);
void options_free(Options *options);
