#include "io/weibull.h"

#include <math.h>

Weibull weibull_of_mean(double mean, double shape) { return (Weibull){mean / tgamma(1 + 1 / shape), shape}; }

/* If F is the share below the speed V, y = ln(-ln(1 - F)) is a straight line in x = ln V. Least squares weigh each edge
 * by the inverse of the variance of y, which is proportional to F / ((1 - F) ln²(1 - F)). */
Weibull weibull_of_classes(const double *edges, const double *shares, int count) {
  double total = 0, below = 0, weight = 0, x = 0, y = 0, xx = 0, xy = 0, middle = 0;
  for (int i = 0; i < count; i++) total += shares[i];
  for (int i = 0; i < count; i++) {
    below += shares[i] / total;
    middle += shares[i] / total * (isfinite(edges[i + 1]) ? (edges[i] + edges[i + 1]) / 2 : edges[i]);
    if (!(below > 1e-9 && below < 1 - 1e-9 && edges[i + 1] > 0)) continue;
    const double exceeded = -log1p(-below), w = (1 - below) * exceeded * exceeded / below, at = log(edges[i + 1]);
    weight += w;
    x += w * at;
    y += w * log(exceeded);
    xx += w * at * at;
    xy += w * at * log(exceeded);
  }
  if (weight == 0) return weibull_of_mean(middle, RAYLEIGH_SHAPE);
  const double spread = xx - x * x / weight,
               slope = spread > 1e-9 * weight ? (xy - x * y / weight) / spread : RAYLEIGH_SHAPE;
  const double shape = fmin(fmax(slope, LEAST_USUAL_SHAPE), MOST_USUAL_SHAPE);
  return (Weibull){exp((x - y / shape) / weight), shape};
}
