/* Shows the geometry as the solver sees it, for `whorl check`. */
#pragma once
#include "setup/setup.h"

/* Writes geometry.vtk and geometry.png from the host's mask, and passage.png for a part. Collective. */
bool geometry_files_write(const Setup *setup, const char *folder, Error *error);
