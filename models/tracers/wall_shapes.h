/* The curvature of the walls at their discs, on the host. */
#pragma once
#include "models/tracers/kernels.h"

/* A disc's shape depends on the discs of cells up to this far away. */
enum { SHAPE_REACH = 4 };

/* Fits the shape at a disc to the discs around it. `bins` points to host memory. */
WallShape wall_shape_at(const WallBins *bins, const WallDisc *disc);
