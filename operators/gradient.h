/* The velocity gradient by finite differences, and the quantities derived from it. */
#pragma once
#include "operators/directions.h"

/* Returns the slope at 0 of the parabola through (-back, behind), (0, here) and (forth, ahead), with distances in
 * cells. A distance of 0 means that there is no point on that side. A point nearer than 0.2 would magnify the error in
 * `here`, so the slope is then that of the line between the outermost points. */
OPERATOR scalar slope(scalar back, scalar behind, scalar here, scalar forth, scalar ahead) {
  const scalar span = back + forth;
  if (span == 0) return 0;
  if (back < R(0.2) || forth < R(0.2))
    return ((forth > 0 ? ahead : here) - (back > 0 ? behind : here)) * reciprocal(span > R(0.2) ? span : R(0.2));
  return (back * back * (ahead - here) + forth * forth * (here - behind)) * reciprocal(back * forth * span);
}

/* of[a][b] is the derivative of u_b along a. */
typedef struct {
  scalar of[3][3];
} Gradient;

OPERATOR scalar vorticity(const Gradient *g, int axis) {
  return g->of[(axis + 1) % 3][(axis + 2) % 3] - g->of[(axis + 2) % 3][(axis + 1) % 3];
}

/* The Q criterion, (|Omega|^2 - |S|^2) / 2 (Hunt, Wray and Moin 1988). */
OPERATOR scalar q_criterion(const Gradient *g) {
  scalar sum = 0;
  FOR_EACH_AXIS(a)
    FOR_EACH_AXIS(b) sum += g->of[a][b] * g->of[b][a];
  return R(-0.5) * sum;
}

/* The strain rate sqrt(2 S:S), which is du/dy in simple shear. */
OPERATOR scalar strain_rate(const Gradient *g) {
  scalar sum = 0;
  FOR_EACH_AXIS(a)
    FOR_EACH_AXIS(b) sum += (g->of[a][b] + g->of[b][a]) * (g->of[a][b] + g->of[b][a]);
  return square_root(R(0.5) * sum);
}
