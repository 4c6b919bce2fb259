/* A patch is the piece of one wall that one cell touches: those of the cell's links that meet nearly the same plane.
 * The surface outputs read that cell, and a matching point farther along the normal. */
#pragma once
#include "lattice/moving_walls.h"
#include "lattice/view.h"

typedef struct {
  uint32_t cell;
  uint32_t matching;             /* the matching point's cell, or if `remote` its row in Patches.packed */
  uint32_t link;                 /* the one of its links that meets the wall most squarely */
  float normal[3];               /* into the fluid */
  float height, matching_height; /* in cells; they are equal if the cell is its own matching point */
  bool remote;                   /* another rank holds the matching point */
} Patch;

/* The heat on a patch, in SI units. The temperature counts from the reference one. All are NaN where no face of the
 * patch's cell meets the wall. */
enum { PATCH_TEMPERATURE, PATCH_HEAT_FLUX, PATCH_TRANSFER_COEFFICIENT, PATCH_RADIATED_FLUX, PATCH_HEAT_NUMBERS };
typedef struct {
  float of[PATCH_HEAT_NUMBERS];
} PatchHeat;

typedef struct {
  const Patch *list;
  uint32_t count;
  PatchHeat *heat;           /* for each of `list`; a model keeps it up to date if an output asks for it */
  MovingLoad *moving;        /* at the samples of moving walls, which are numbered after the patches */
  Columns packed;            /* moments on their way to and from other ranks */
  const uint32_t *send_list; /* the cells that fill the first rows of `packed` */
} Patches;
