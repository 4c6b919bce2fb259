/* A patch is the piece of one wall that one cell touches: those of its links that meet much the same plane. The wall
 * model and the surface outputs look at that cell, and at a sample farther along the normal. */
#pragma once
#include "lattice/view.h"

typedef struct {
  uint32_t cell;
  uint32_t matching; /* a cell, or if it is remote a row of Patches.samples */
  uint32_t moving;   /* the LinkValue of the wall's own motion */
  uint32_t slip;     /* the Slip that the wall model writes for the links; 0 on a resolved wall */
  float normal[3];   /* into the fluid */
  float height, matching_height, roughness; /* the heights are equal where the cell is its own sample */
  bool remote;
  bool whole_face;   /* it has every link that the cell sends through a face of the domain */
  uint8_t held_axes; /* those along which slip would run into another face */
} Patch;

typedef struct {
  const Patch *list;         /* the modelled ones come first */
  Columns packed;            /* moments on their way to and from other ranks */
  const uint32_t *send_list; /* the cells that fill the first rows of `packed` */
} Patches;
