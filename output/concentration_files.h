/* The files of a concentration that the host holds: a VTK file, and a picture of its middle plane. */
#pragma once
#include "setup/setup.h"

/* `concentration` has a value for each cell of the rank's block, x fastest, and falls from 1 to 0 along `axis`. The
 * case has no refinement. Collective. */
bool concentration_files_write(const Setup *setup, const float *concentration, int axis, const char *vtk_path,
                               const char *png_path, Error *error);
