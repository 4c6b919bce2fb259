/* Lists and checks the openings of the body that holds the fluid, in SI units. */
#pragma once
#include "setup/setup.h"

typedef struct {
  Vec centre, normal; /* the centre is in m, and the normal points outwards */
  double area;
  const char *boundary; /* the name of the boundary on this opening, or NULL */
  const char *solid;    /* the name of its solid in the STL, or NULL */
  const GArray *rim;    /* as in Opening, in lattice coordinates */
} VesselOpening;

/* Returns the VesselOpenings, the largest first. The caller frees the array. An opening without a boundary is left out
 * if the domain cuts it off, or if it is a face of a box. */
GArray *vessel_openings(const Setup *setup);

/* Returns a new name for the opening at this place in that list. The largest is taken for the inlet. */
static inline char *opening_guess_name(guint index) {
  return index ? g_strdup_printf("outlet%u", index) : g_strdup("inlet");
}

/* Refuses a vessel with an opening that no boundary names. With `only_planning`, it warns instead if no opening is
 * named yet. */
bool vessel_check(Setup *setup, bool only_planning, Error *error);
