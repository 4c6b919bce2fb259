/* A patch is the piece of one wall that one cell touches: those of the cell's links that meet nearly the same plane.
 * The wall function and the surface outputs read that cell, and a matching point farther along the normal. */
#pragma once
#include "lattice/view.h"

typedef struct {
  uint32_t cell;
  uint32_t matching; /* the matching point's cell, or if `remote` its row in Patches.packed */
  uint32_t moving;   /* the LinkValue of the wall's own motion */
  uint32_t slip;     /* the Slip that the wall model writes for the links; 0 on a resolved wall */
  float normal[3];   /* into the fluid */
  float height, matching_height, roughness; /* in cells; the heights are equal if the cell is its own matching point */
  bool remote;                              /* another rank holds the matching point */
  bool whole_face;   /* the patch has every link that the cell sends through a face of the domain */
  uint8_t held_axes; /* a bit for each axis along which slip would run into another face */
} Patch;

typedef struct {
  const Patch *list;         /* the patches of the wall function come first */
  Columns packed;            /* moments on their way to and from other ranks */
  const uint32_t *send_list; /* the cells that fill the first rows of `packed` */
} Patches;
