/* Holds a mean over the fluid, such as its velocity, by a push at each step. All in lattice units. */
#pragma once

typedef struct {
  double start; /* the mean at step 0 */
  double loss;  /* in a step, as learnt so far */
  double push;
} Feedback;

/* Proportional and integral control, once in so many steps. With these gains both roots of the loop are 1/2, so an
 * error dies away in a few corrections, without ringing. */
static inline void feedback_correct(Feedback *feedback, double shortfall, int steps) {
  feedback->loss += 0.25 * shortfall / steps;
  feedback->push = feedback->loss + 0.75 * shortfall / steps;
}
