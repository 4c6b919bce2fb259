/* Damps the sound that rings between an inlet and outlets that hold their pressure rigidly.
 *
 * All outlets get the same added pressure: that of a resistance which acts on the outflow less the inflow. An
 * incompressible flow has no such difference, and does not feel a pressure that its outlets share. So the flow is as
 * it was, and the added pressure is taken off whatever is observed.
 *
 * An absorbing outlet adds a pressure of its own. Its mean is taken off likewise, and so is the mean pressure that
 * the leak of curved walls builds up where there is no outlet. */
#pragma once
#include "io/archive.h"

typedef struct Solver Solver;

typedef struct {
  int64_t interval; /* in steps; 0 where there is nothing to damp */
  bool follows_leak;
  double stray_rate; /* at which `stray` follows, in an interval; 0 unless the outlet absorbs */
  double time;       /* the resistance times the fluid's compliance, in steps */
  struct {
    double mean, added; /* excess densities: of the fluid at the last correction, and at the outlets */
    double stray;       /* the mean that an absorbing outlet adds */
  } state;
} Damping;

void damping_create(Solver *solver);
/* If this is a step to do so. Collective. */
void damping_correct(Solver *solver);
void damping_keep(Solver *solver, Archive *archive);
