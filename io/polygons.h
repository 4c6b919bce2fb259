/* Reads an OBJ or a PLY through Assimp. The groups or objects of an OBJ are its solids. */
#pragma once
#include "base/error.h"
#include "io/triangle_list.h"

/* Adds the file's triangles to `stl`. `format` is "obj" or "ply". `contents` is modified. */
bool polygons_read(Stl *stl, const char *path, GString *contents, const char *format, Error *error);
