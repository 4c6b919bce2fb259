/* Reads an OBJ or a PLY through Assimp. The groups or objects of an OBJ are its solids. */
#pragma once
#include "io/stl.h"

/* `format` is "obj" or "ply". Spoils the contents. */
bool polygons_read(Stl *stl, const char *path, GString *contents, const char *format, Error *error);
