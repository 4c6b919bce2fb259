/* Paints a figure with its lights, its colour bars and its caption. */
#pragma once
#include "render/figure.h"

/* Returns a new canvas. The pixels depend on the figure alone, and not on the number of threads. */
Canvas *figure_paint(const Figure *figure, int width, int height);
