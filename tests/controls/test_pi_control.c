/* The controller of a mean, on a plant that adds up the push and loses some at each step. */
#include <glib.h>

#include "controls/pi_control.h"
#include "tests/support.h"

enum { PERIOD = 64 }; /* steps between updates */

enum { CORRECTIONS = 60 };

typedef struct {
  double loss, drag; /* in a step: a fixed amount, and a share of the mean */
} Plant;

/* The mean starts at 0, and its target is 1. Gives the shortfall before each correction. */
static Feedback control(Plant plant, int steps, double shortfalls[CORRECTIONS]) {
  Feedback feedback = {0};
  double mean = 0;
  for (int k = 0; k < CORRECTIONS; k++) {
    shortfalls[k] = 1 - mean;
    feedback_correct(&feedback, shortfalls[k], steps);
    for (int step = 0; step < steps; step++) mean += feedback.push - plant.loss - plant.drag * mean;
  }
  return feedback;
}

/* That is, e[k + 2] - e[k + 1] + e[k] / 4 = 0. */
static void both_roots_are_a_half_at_any_period(void **state G_GNUC_UNUSED) {
  for (int steps = 1; steps <= PERIOD; steps *= 4) {
    double e[CORRECTIONS];
    control((Plant){0.003, 0}, steps, e);
    for (int k = 0; k + 2 < CORRECTIONS; k++) assert_near(e[k + 2] - e[k + 1] + e[k] / 4, 0, 1e-13);
  }
}

static void it_learns_the_loss_and_leaves_no_offset(void **state G_GNUC_UNUSED) {
  const Plant plants[] = {{0.003, 0}, {-0.02, 0}, {0.001, 0.002}};
  for (size_t i = 0; i < G_N_ELEMENTS(plants); i++) {
    double shortfalls[CORRECTIONS];
    const Feedback feedback = control(plants[i], PERIOD, shortfalls);
    assert_near(shortfalls[CORRECTIONS - 1], 0, 1e-9);
    assert_near(feedback.loss, plants[i].loss + plants[i].drag, 1e-9);
    assert_near(feedback.push, feedback.loss, 1e-9);
  }
}

static void the_error_changes_sign_at_most_once(void **state G_GNUC_UNUSED) {
  for (int thousandths = -30; thousandths <= 30; thousandths += 7) {
    double e[CORRECTIONS];
    control((Plant){thousandths / 1000.0, 0}, PERIOD, e);
    int changes = 0;
    for (int k = 0; k < CORRECTIONS / 2; k++) changes += e[k] * e[k + 1] < 0;
    assert_in_range(changes, 0, 1);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(both_roots_are_a_half_at_any_period),
                                     cmocka_unit_test(it_learns_the_loss_and_leaves_no_offset),
                                     cmocka_unit_test(the_error_changes_sign_at_most_once)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
