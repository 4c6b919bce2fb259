/* Converts between SI units and lattice units, in which the spacing, the time step and the density at rest are 1. */
#pragma once
#include "base/vec.h"

typedef struct {
  double spacing, time_step, density; /* in m, s and kg/m³ */
  double pressure_level;              /* the pressure at which the lattice density is 1, in Pa */
  Vec origin;                         /* the domain's lowest corner, in m */
  int dimensions;
  /* A uniform force that a pressure can balance is left out of the lattice. `hydrostatic` is the gradient of that
   * pressure, in Pa/m, and `datum` is the point at which the pressure is 0. */
  Vec hydrostatic, datum;
} Units;

/* Each level halves the spacing and the time step, so velocities and pressures are the same on all. */
static inline Units units_of_level(const Units *units, int level) {
  Units finer = *units;
  finer.spacing = ldexp(units->spacing, -level);
  finer.time_step = ldexp(units->time_step, -level);
  return finer;
}

static inline double units_velocity(const Units *units) { return units->spacing / units->time_step; }

/* Pa for each unit of lattice density: p = c_s^2 rho, with c_s^2 = 1/3. */
static inline double units_pressure(const Units *units) {
  return units->density * units_velocity(units) * units_velocity(units) / 3;
}

static inline double units_excess_density(const Units *units, double pressure) {
  return (pressure - units->pressure_level) / units_pressure(units);
}

/* The hydrostatic pressure at a point, in Pa. */
static inline double units_head(const Units *units, Vec point) {
  return vec_dot(units->hydrostatic, vec_sub(point, units->datum));
}

/* The rise of the hydrostatic pressure over one cell along an axis, as an excess density. */
static inline double units_head_slope(const Units *units, int axis) {
  return units->hydrostatic.at[axis] * units->spacing / units_pressure(units);
}

/* A cell's volume in m³. In 2D it is per metre of depth, as are masses and forces. */
static inline double units_volume(const Units *units) { return pow(units->spacing, units->dimensions); }

/* In lattice coordinates the cell centres are the integers. */
static inline Vec units_to_point(const Units *units, Vec lattice) {
  return vec_along(units->origin, vec_add(lattice, vec(0.5, 0.5, units->dimensions == 3 ? 0.5 : 0)), units->spacing);
}

static inline Vec units_to_lattice(const Units *units, Vec point) {
  const Vec corner = vec_scale(vec_sub(point, units->origin), 1 / units->spacing);
  return vec_sub(corner, vec(0.5, 0.5, units->dimensions == 3 ? 0.5 : 0));
}
