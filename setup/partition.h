/* Shares the domain among the ranks. */
#pragma once
#include "setup/setup.h"

/* Sets the decomposition, and the voxels without their links. Collective. */
bool partition_domain(GridSetup *setup, const Hardware *hardware, Error *error);

/* Just its first part, with boxes of equal size. */
bool partition_equally(GridSetup *setup, const Hardware *hardware, Error *error);
