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
  double ranks;            /* the same */
  char *cells;
  struct {
    char *voxel_size, *pore, *threshold, *dims, *bits, *axis;
    gboolean periodic;
  } scan;
  struct {
    char *surface_tension, *contact_angle, *pressures;
  } drainage;
  struct {
    char *speed, *scale, *yaw, *pitch, *material, *minutes;
    gboolean ground;
  } tunnel;
  struct {
    char *rose, *station_roughness;
  } wind;
} Options;

/* Call options_free even if this fails. */
bool options_parse(Options *options, char **argv, Error *error);
void options_free(Options *options);

/* Reads the number that a flag was given, and leaves `number` alone if `text` is NULL. `cure` ends the message. */
bool option_number(const char *flag, const char *text, double least, double most, const char *cure, double *number,
                   Error *error);
/* Returns a file's absolute path as a string in the syntax of a case file. The caller frees it. */
char *option_quoted_path(const char *path);
