/* The motion of a small heavy sphere:   dv/dt = (u - v) / tau + g,   tau = tau_Stokes / (1 + 0.15 Re^0.687)
 * (Schiller and Naumann 1933). The solution is exact if u is linear in time, so tau may be far below the step. */
#pragma once
#include "base/portable.h"

/* Returns tau, given Stokes's response time and the sphere's Reynolds number. */
PORTABLE float response_time(float stokes_time, float reynolds) {
  return stokes_time / (1 + 0.15F * powf(reynolds, 0.687F));
}

/* Advances a velocity over `time`, while the terminal velocity u + tau g goes from `start` to `end`. Returns the
 * distance travelled. */
PORTABLE float follow_flow(float *velocity, float start, float end, float tau, float time) {
  const float x = time / tau;
  /* first = (1 - exp(-x)) / x, second = (1 - first) / x and third = (1/2 - second) / x. Small x takes the series. */
  const float third = 1.0F / 6 - x * (1.0F / 24 - x * (1.0F / 120 - x * (1.0F / 720)));
  const float second = x < 0.25F ? 0.5F - x * third : (1 + expm1f(-x) / x) / x;
  const float first = x < 0.25F ? 1 - x * second : -expm1f(-x) / x;
  const float lag = start - *velocity, rise = end - start;
  const float distance = time * (*velocity + x * second * lag + (x < 0.25F ? x * third : 0.5F - second) * rise);
  *velocity += x * (first * lag + second * rise);
  return distance;
}
