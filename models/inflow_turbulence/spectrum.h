/* The sizes and the strengths of an inflow's eddies. */
#pragma once
#include "models/inflow_turbulence/inlet.h"
#include "models/inflow_turbulence/kernels.h"

typedef struct {
  int octaves;
  double radius[MAX_OCTAVES]; /* across the stream, in m, from the largest down */
  Vec drift[MAX_OCTAVES];     /* along the axes, in m/s */
  double stretch;             /* the radius along the first axis, over that across */
  Vec axes[3];
  double speed;          /* the scale of the fluctuations, in lattice units */
  double length;         /* the integral length of isotropic eddies, in m */
  const Atmosphere *air; /* NULL for isotropic eddies */
  const Case *c;
} Spectrum;

/* The eddies of an inflow with that intensity and integral length, as nearly as its cells and its size allow. */
Spectrum spectrum_of_inflow(const Setup *setup, const Inlet *inlet, double intensity, double length);
Spectrum spectrum_of_wind(const Setup *setup, const Inlet *inlet);

Eddies spectrum_eddies(const Spectrum *spectrum, const Units *units);
/* Returns a cell's place along the axes, in m, and sets its envelope for each octave. */
Vec spectrum_at(const Spectrum *spectrum, const InletCell *cell, Envelope *envelopes);
