/* Gathers the maps of a wind study's directions, and writes the comfort that follows from them. */
#pragma once
#include <stdint.h>

#include "analysis/comfort.h"
#include "base/vec.h"

typedef struct {
  const GArray *rose; /* Sector */
  double height;      /* of the map above the ground, in m */
  double site_speed;  /* in the runs, the speed that the rose's stands for, in m/s */
  GPtrArray *folders; /* the name of each sector's */
  GArray *points;     /* Vec, x fastest */
  uint8_t *solid;
  /* For each point, a value for each sector: the mean speed and the felt one, over `site_speed`. */
  double *means, *felt;
  double *errors; /* for each sector, the 95% interval of its mean speeds over their mean; NaN if it is not known */
} WindMap;

void wind_map_free(WindMap *map);

/* Reads a sector's table, whose means begin at `average_from` in s. */
bool wind_map_read(WindMap *map, guint sector, const char *path, double average_from, Error *error);

/* Writes comfort.vtk, comfort.png and report.html, and adds the share of each class to `lines`. */
bool wind_map_write(const WindMap *map, const char *folder, const char *title, const GPtrArray *warnings,
                    GPtrArray *lines, Error *error);
