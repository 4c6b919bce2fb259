/* Proportional-integral control of a mean over the fluid, such as its velocity, by a source that acts at each step. All
 * values are in lattice units. */
#pragma once

typedef struct {
  double start; /* the mean at step 0 */
  double loss;  /* the integral term: an estimate of what the mean loses in each step */
  double push;  /* the source to add in each step */
} Feedback;

/* Updates the source, once every `steps` steps. `shortfall` is the target minus the mean. With these gains both roots
 * of the loop are 1/2, so an error dies away in a few corrections, without ringing. */
static inline void feedback_correct(Feedback *feedback, double shortfall, int steps) {
  feedback->loss += 0.25 * shortfall / steps;
  feedback->push = feedback->loss + 0.75 * shortfall / steps;
}
