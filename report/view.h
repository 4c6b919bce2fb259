/* A figure in a page, which view.js draws with WebGL so that the reader can turn it. */
#pragma once
#include "render/figure.h"

/* It takes at most about 10 MB, however many triangles the figure has. */
void view_add(GString *page, const Figure *figure);
