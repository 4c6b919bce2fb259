/* Chooses the numbers that a picture's items leave out, from the case and from the samples of their quantity. */
#pragma once
#include "output/output.h"
#include "output/pictures/subject.h"
#include "render/figure.h"

ColourBar choose_colour_bar(const Output *output, const Subject *s, const Shown *item, const Quantity *q,
                            Sampler sampler);
double choose_iso_value(const Output *output, const Quantity *q, Sampler sampler);
