/* How a picture draws `liquid` or `second_fluid`. */
#pragma once
#include "case/case.h"
#include "render/figure.h"
#include "render/phase_surface.h"

/* Adds the layers of the phase to the figure of a picture. `like` gives their name, and their bar if they have one. */
void phase_layers_add(Figure *figure, FigureLayer like, const PhaseShape *shape, const OutputSpec *picture);
