/* The parameters of one level's lattice, which numerics.h chooses. */
#pragma once
#include "case/case.h"
#include "lattice/units.h"

/* Below this Reynolds number, the flow in a pipe is laminar, and so is the boundary layer on any body. */
#define LAMINAR_REYNOLDS 2300

typedef struct Numerics {
  Variant variant;
  int level;       /* the level whose lattice units these are */
  int collision;   /* a Collision */
  int turbulence;  /* a Turbulence; 0 is none */
  bool wall_model; /* the default for walls without their own `wall_model` */
  bool backscatter;
  double y_plus; /* the y+ of half a cell, as expected on a flat plate of the reference length */
  Units units;
  int cells[3];
  double tau, mach;
  double lattice_velocity, reynolds; /* of reference.velocity */
  double flow_speed, flow_reynolds;  /* the same for case_flow_speed */
  double peak_speed, peak_excess;    /* the greatest imposed speed and excess density, in lattice units */
  double acceleration[3];            /* the part that the hydrostatic pressure does not balance, in lattice units */
  double ramp_steps;
  Vec initial_gradient; /* the hydrostatic gradient that the initial pressure includes, in Pa/m */
  Vec mean_velocity;    /* drive.mean_velocity in lattice units, or zero */
  int64_t steps, average_from;
  double history_every, flow_through_time; /* in steps; `flow_through_time` is length / velocity */
} Numerics;
