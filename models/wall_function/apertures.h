/* Finds the apertures through which the fluid between the staircase of cells and the true wall joins the wall cells. */
#pragma once
#include "models/wall_function/near_patches.h"

typedef struct {
  const NearPatch *to; /* a patch of the other cell */
  Vec area;            /* see Aperture */
} DraftAperture;

/* Adds an area to a cell's aperture towards another cell. `apertures` is an array of DraftAperture. An aperture to a
 * mirror image leads to the original, without its part across the symmetry plane. */
void apertures_add(const NearPatches *near, GArray *apertures, const NearPatch *to, Vec area);

/* Adds one patch's apertures to those of its cell. */
void apertures_find(const NearPatches *near, const NearPatch *patch, GArray *apertures);
