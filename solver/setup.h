/* Everything about a run that is worked out on the host, before any device is touched. */
#pragma once
#include "comm/decomposition.h"
#include "comm/world.h"
#include "solver/hardware.h"
#include "solver/wall_patches.h"

typedef struct {
  Case *c;
  const World *world;
  GPtrArray *reasons, *warnings; /* lines of text, the same on all ranks */
  Numerics numerics;
  FixedGrid fixed;
  Decomposition decomposition;
  Scene *scene;
  Voxels voxels; /* its counts of cells are those of the whole domain */
  BoundaryValues values;
  WallPatches walls;
  Dynamics dynamics[DYNAMICS_COUNT];
  int features;
  uint32_t *listed; /* the fluid cells that the masked sweep skips, in order */
  uint32_t listed_count;
  uint32_t *links_by_owner, *owner_start; /* for all owners but 0 */
  double reference_area, reference_pressure;
  double blockage; /* the share of the cross-section that the bodies take */
} Setup;

/* Collective. A case far too large for the hardware is refused before any work. The case must outlive the set-up. NULL
 * on an error. */
Setup *setup_create(Case *c, const World *world, const Hardware *hardware, Error *error);
void setup_free(Setup *setup);

/* What its larger arrays take of the host's memory. */
double setup_host_bytes(const Setup *setup);
