/* How the drag builds up along the bodies, from the mean loads on their surface. */
#pragma once
#include "output/output.h"

enum { DRAG_STATIONS = 121 };

/* The drag coefficient of all that lies ahead of each station. Stations are in m along the direction of the drag. */
typedef struct {
  double station[DRAG_STATIONS], by_pressure[DRAG_STATIONS], by_friction[DRAG_STATIONS];
} DragProfile;

/* `view` is the report's own, on rank 0. Returns false if it shows no bodies. */
bool drag_profile_find(DragProfile *profile, const Output *view);
