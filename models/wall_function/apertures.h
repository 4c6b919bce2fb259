/* Finds the apertures through which the fluid between the staircase of cells and the true wall joins the wall cells. */
#pragma once
#include "models/wall_function/kernels.h"
#include "models/wall_function/near_patches.h"

typedef struct {
  const NearPatch *to; /* a patch of the other cell */
  Vec area;
  Anisotropy anisotropy; /* see Aperture */
} DraftAperture;

/* Adds an area to a cell's aperture towards another cell. `apertures` is an array of DraftAperture. An aperture to a
 * mirror image leads to the original, without its part across the symmetry plane. */
void apertures_add(const NearPatches *near, GArray *apertures, DraftAperture added);

/* Adds the area and the anisotropy of one aperture to those of another. */
void aperture_merge(DraftAperture *sum, const DraftAperture *added);

/* Whether an aperture carries too little to count. */
bool aperture_is_closed(const DraftAperture *aperture);

/* Adds one patch's apertures to those of its cell. */
void apertures_find(const NearPatches *near, const NearPatch *patch, GArray *apertures);
