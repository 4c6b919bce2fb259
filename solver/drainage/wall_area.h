/* The area of the smooth wall that a scan's steps stand for. The steps themselves have up to √3 times as much. */
#pragma once
#include "solver/drainage/pore_space.h"

/* Returns one pore's share of that area, in faces of a cell. */
float wall_area_of(const PoreSpace *space, size_t pore);
