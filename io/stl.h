/* Reads a surface: STL, OBJ or PLY, gzipped or not. Normals and winding are ignored, since files so often have them
 * wrong. */
#pragma once
#include "base/error.h"
#include "io/triangle_list.h"

/* Reads a file. An error names the file, and in a text file the line. Call stl_free even after an error. */
bool stl_read(Stl *stl, const char *path, Error *error);
