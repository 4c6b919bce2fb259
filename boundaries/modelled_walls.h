/* Decides which walls take their friction from the law of the wall, and marks their links. */
#pragma once
#include "grid/link_groups.h"
#include "numerics/numerics.h"

typedef struct {
  LinkGroup group;
  uint32_t listed; /* its cell's index in Voxels.cells */
  uint32_t motion; /* the LinkValue of the wall's own motion */
  float area;      /* of the true wall that it stands for, in cells; the wall function's plan sets it */
} ModelledPatch;

typedef struct {
  bool *surfaces;  /* whether each surface is modelled */
  GArray *patches; /* ModelledPatch, by rising cell. The `value` of their links is their index plus 1. */
  bool any;        /* some rank has a modelled link on this grid */
} ModelledWalls;

/* Groups the links of modelled walls into patches, and points each link at its patch. It leaves `any` for the caller to
 * set. Without `may_model` it finds none, since a free surface applies the law of the wall itself. */
ModelledWalls modelled_walls_find(Voxels *voxels, const Scene *scene, const Numerics *numerics, bool may_model);
void modelled_walls_free(ModelledWalls *walls);

bool surface_is_modelled(const Surface *surface, const Numerics *numerics);
/* Returns the roughness length z0 of a surface, in m. */
double surface_roughness(const Surface *surface);
