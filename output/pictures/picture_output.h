/* Pictures in 3D. The ranks send samples of the flow to rank 0, whose writer draws them while the next steps run. */
#pragma once
#include "output/output.h"
#include "render/figure.h"

extern const OutputKind picture_output;

/* Returns the quantities on walls that a picture needs, as Shown items whose `color` names them. The caller frees the
 * array. */
GArray *picture_wall_quantities(const OutputSpec *spec, const Case *c);

/* These are for rank 0, once the writer has finished. The first returns the last frame's figure, or NULL. */
const Figure *picture_figure(const Output *output);
/* Returns the samples of a quantity on the walls, which the picture must have asked for. */
Sampler picture_wall_sampler(const Output *output, const char *name, double *offset);
