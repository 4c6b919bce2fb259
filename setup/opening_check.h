/* The openings of the body that holds the fluid, as the user sees them. */
#pragma once
#include "setup/setup.h"

typedef struct {
  Vec centre, normal; /* in m; outwards */
  double area;
  const char *boundary; /* that names it, or NULL */
  const char *solid;    /* its name in the STL, or NULL */
} VesselOpening;

/* The largest first. Those that are cut off by the domain, and the faces of a box that nothing names, are left out. */
GArray *vessel_openings(const Setup *setup);

/* Refuses a vessel with an opening that nothing names. While none is named and nothing is to run, it warns instead. */
bool vessel_check(Setup *setup, bool only_planning, Error *error);
