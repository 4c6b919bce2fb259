/* The feedback that holds the fluid's mean velocity, by a uniform force along it. All in lattice units. */
#pragma once

enum { DRIVE_STEPS = 64 }; /* between corrections */

typedef struct {
  double start;    /* the mean velocity at step 0, from which the ramp leads */
  double friction; /* the acceleration that balances it, as learnt so far */
  double acceleration;
} Drive;

/* Proportional and integral control. With these gains both roots of the loop are 1/2, so an error dies away in a few
 * corrections, without ringing. */
static inline void drive_correct(Drive *drive, double shortfall) {
  drive->friction += 0.25 * shortfall / DRIVE_STEPS;
  drive->acceleration = drive->friction + 0.75 * shortfall / DRIVE_STEPS;
}
