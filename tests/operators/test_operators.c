/* Invariants of the operators on random cells, for the stencil that this is compiled for. */
#include "operators/collide.h"
#include "operators/fixed16.h"
#include "operators/gradient.h"
#include "tests/support.h"

#define UNUSED __attribute__((unused))
enum { TRIALS = 200 };
static uint64_t seed = 7;

static void random_cell(real f[Q]) {
  for (int i = 0; i < Q; i++) f[i] = 0.2 * weight(i) * random_signed(&seed);
}

static double excess_of(const real f[Q]) {
  double sum = 0;
  for (int i = 0; i < Q; i++) sum += f[i];
  return sum;
}

/* The whole population less the share of the pressure, so that the density is 1. */
static double population(const real f[Q], int i) { return f[i] + weight(i) * (1 - excess_of(f)); }

/* The sum of c_a c_b c_c f; an axis of -1 stands for 1. */
static double moment(const real f[Q], int a, int b, int c) {
  double sum = 0;
  for (int i = 0; i < Q; i++)
    sum +=
        population(f, i) * (a < 0 ? 1 : velocity(i, a)) * (b < 0 ? 1 : velocity(i, b)) * (c < 0 ? 1 : velocity(i, c));
  return sum;
}

static double stress(const real f[Q], int a, int b) {
  return moment(f, a, b, -1) - moment(f, a, -1, -1) * moment(f, b, -1, -1) - (a == b) / 3.0;
}

static double traceless_stress(const real f[Q], int a, int b) {
  double trace = 0;
  for (int c = 0; c < D; c++) trace += stress(f, c, c);
  return stress(f, a, b) - (a == b) * trace / D;
}

static void collided(int collision, const real before[Q], const Relaxation *r, real after[Q]) {
  memcpy(after, before, Q * sizeof *after);
  const Flow flow = flow_of(moments_of(after));
  collide(collision, after, &flow, r);
}

static void the_stencil_is_isotropic(void **state UNUSED) {
  double fourth = 0, mixed = 0;
  for (int i = 0; i < Q; i++) {
    assert_int_equal(direction(velocity(i, 0), velocity(i, 1), velocity(i, 2)), i);
    for (int a = 0; a < 3; a++) assert_int_equal(velocity(opposite(i), a), -velocity(i, a));
    fourth += weight(i) * pow(velocity(i, D - 1), 4);
    mixed += weight(i) * pow(velocity(i, 0) * velocity(i, D - 1), 2);
  }
  const real rest[Q] = {0};
  assert_near(moment(rest, -1, -1, -1), 1, 1e-15);
  for (int ab = 0; ab < D * D; ab++) assert_near(moment(rest, ab / D, ab % D, -1), (ab / D == ab % D) / 3.0, 1e-15);
  assert_near(fourth, 1.0 / 3, 1e-15);
  assert_near(mixed, 1.0 / 9, 1e-15);
}

static void collisions_conserve_and_relax(void **state UNUSED) {
  for (int trial = 0; trial < TRIALS * COLLISION_added; trial++) {
    const double tau = 1.01 + 0.5 * random_signed(&seed);
    Relaxation r = {trial % 2 ? FEATURE_FORCE : 0, tau, 1 / tau, 0, 0.1875, {0}};
    for (int a = 0; a < D; a++) r.acceleration[a] = trial % 2 * 1e-3 * random_signed(&seed);
    real before[Q], after[Q];
    random_cell(before);
    collided(trial % COLLISION_added, before, &r, after);
    assert_near(excess_of(after), excess_of(before), 2e-15);
    for (int a = 0; a < D; a++)
      assert_near(moment(after, a, -1, -1), moment(before, a, -1, -1) + r.acceleration[a], 1e-15);
    for (int ab = 0; ab < D * D; ab++)
      assert_near(traceless_stress(after, ab / D, ab % D), (1 - 1 / tau) * traceless_stress(before, ab / D, ab % D),
                  1e-15);
  }
}

static void regularized_drops_the_trace_and_recurs(void **state UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    real before[Q], f[Q];
    random_cell(before);
    collided(COLLISION_regularized, before, &(Relaxation){0, 0.6, 1 / 0.6, 0, 0, {0}}, f);
    assert_near(stress(f, 0, 0), traceless_stress(f, 0, 0), 1e-15);
    for (int abc = 0; abc < D * D * D; abc++) {
      const int a = abc % D, b = abc / D % D, c = abc / D / D;
      if ((a == b && b == c) || (Q == 19 && a != b && b != c && a != c)) continue; /* the stencil cannot hold these */
      const double u[3] = {moment(f, a, -1, -1), moment(f, b, -1, -1), moment(f, c, -1, -1)};
      const double isotropic = (u[0] * (b == c) + u[1] * (a == c) + u[2] * (a == b)) / 3;
      assert_near(moment(f, a, b, c),
                  isotropic + u[0] * u[1] * u[2] + u[0] * stress(f, b, c) + u[1] * stress(f, a, c) +
                      u[2] * stress(f, a, b),
                  1e-15);
    }
  }
}

#if WHORL_Q != 19
/* The central moment of the given orders. */
static double central(const real f[Q], int x, int y, int z) {
  const int order[3] = {x, y, z};
  double sum = 0;
  for (int i = 0; i < Q; i++) {
    double term = population(f, i);
    for (int a = 0; a < D; a++) term *= pow(velocity(i, a) - moment(f, a, -1, -1), order[a]);
    sum += term;
  }
  return sum;
}

/* In a Gaussian the odd central moments vanish, and the even ones are sums over pairings of the second. */
static void no_cumulant_above_the_second_survives(void **state UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    real before[Q], f[Q];
    random_cell(before);
    collided(COLLISION_cumulant, before, &(Relaxation){0, 0.6, 1 / 0.6, 0, 0, {0}}, f);
    const double xx = central(f, 2, 0, 0), yy = central(f, 0, 2, 0), xy = central(f, 1, 1, 0);
    const double zz = central(f, 0, 0, 2), xz = central(f, 1, 0, 1), yz = central(f, 0, 1, 1);
    const double even[27] = {[8] = xx * yy + 2 * xy * xy,
                             [20] = xx * zz + 2 * xz * xz,
                             [24] = yy * zz + 2 * yz * yz,
                             [14] = xx * yz + 2 * xy * xz,
                             [16] = yy * xz + 2 * xy * yz,
                             [22] = zz * xy + 2 * xz * yz,
                             [26] = xx * yy * zz + 2 * (xx * yz * yz + yy * xz * xz + zz * xy * xy) + 8 * xy * xz * yz};
    for (int i = 0; i < Q; i++)
      if (i % 3 + i / 3 % 3 + i / 9 > 2) assert_near(central(f, i % 3, i / 3 % 3, i / 9), even[i], 1e-15);
  }
}
#endif

/* At rest, where the third order vanishes, D3Q19 must be the usual polynomial and not a slice of D3Q27. */
static void the_series_is_the_hermite_polynomial(void **state UNUSED) {
  Hermite h = {0};
  for (int a = 0; a < D; a++) h.normal[a] = 0.01 * random_signed(&seed);
  real f[Q];
  hermite_expand(&h, f);
  for (int i = 0; i < Q; i++) {
    double expected = 0;
    for (int a = 0; a < D; a++) expected += 4.5 * weight(i) * (velocity(i, a) * velocity(i, a) - 1.0 / 3) * h.normal[a];
    assert_near(f[i], expected, 1e-17);
  }
}

/* To the last bit, since a resting wall is computed either way. */
static void a_mirror_image_swaps_populations(void **state UNUSED) {
  for (int trial = 0; trial < 2 << D; trial++) {
    const int axes = trial / 2;
    real f[Q], image[Q];
    random_cell(f);
    const Flow flow = flow_of(moments_of(f));
    const Hermite h = hermite_of(&flow, -0.7), mirrored = hermite_mirrored(h, axes);
    expand_relaxed(trial % 2, &h, f);
    expand_relaxed(trial % 2, &mirrored, image);
    for (int i = 0; i < Q; i++) {
      int c[3];
      for (int a = 0; a < 3; a++) c[a] = axes >> a & 1 ? -velocity(i, a) : velocity(i, a);
      assert_near(image[direction(c[0], c[1], c[2])], f[i], 0);
    }
  }
}

static void the_eddy_viscosity_is_smagorinskys(void **state UNUSED) {
  const double cs = 0.17;
  for (int trial = 0; trial < TRIALS; trial++) {
    real f[Q];
    random_cell(f);
    const Flow flow = flow_of(moments_of(f));
    const double tau =
        viscous_time(&flow, &(Relaxation){FEATURE_EDDIES, 0.501, 1 / 0.501, 18 * sqrt(2) * cs * cs, 0, {0}});
    double strain_squared = 0;
    for (int ab = 0; ab < D * D; ab++) strain_squared += pow(1.5 * traceless_stress(f, ab / D, ab % D) / tau, 2);
    assert_near((tau - 0.501) / 3, cs * cs * sqrt(2 * strain_squared), 1e-15);
  }
}

static void the_qr_eddy_viscosity_is_verstappens(void **state UNUSED) {
  const double constant = 0.1;
  for (int trial = 0; trial < TRIALS; trial++) {
    real f[Q];
    random_cell(f);
    const Flow flow = flow_of(moments_of(f));
    const double tau = viscous_time(&flow, &(Relaxation){FEATURE_EDDIES, 0.501, 1 / 0.501, .qr = 36 * constant});
    double s[3][3] = {{0}}, q = 0, r = 0;
    for (int ab = 0; ab < D * D; ab++) s[ab / D][ab % D] = -1.5 * traceless_stress(f, ab / D, ab % D) / tau;
    for (int ab = 0; ab < 9; ab++) q += pow(s[ab / 3][ab % 3], 2) / 2;
    for (int abc = 0; abc < 27; abc++) r -= s[abc % 3][abc / 3 % 3] * s[abc / 3 % 3][abc / 9] * s[abc / 9][abc % 3] / 3;
    assert_near((tau - 0.501) / 3, constant * fmax(r, 0) / q, 1e-15);
  }
}

/* The flow runs along x, and its speed varies in any way across. */
static void a_parallel_flow_has_no_qr_eddy_viscosity(void **state UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    Flow flow = {0};
    for (int b = 1; b < D; b++) flow.shear[shear_of(0, b)] = 0.01 * random_signed(&seed);
    assert_near(viscous_time(&flow, &(Relaxation){FEATURE_EDDIES, 0.501, 1 / 0.501, .qr = 3.6}), 0.501, 1e-15);
  }
}

static void slopes_are_exact_for_parabolas(void **state UNUSED) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double back = 0.6 + 0.39 * random_signed(&seed), forth = 0.6 + 0.39 * random_signed(&seed),
                 bend = random_signed(&seed);
    assert_near(slope(back, 2 - 3 * back + bend * back * back, 2, forth, 2 + 3 * forth + bend * forth * forth), 3,
                1e-13);
  }
}

static void dithered_rounding_is_unbiased(void **state UNUSED) {
  const float step = 1.0F / 131072;
  const FixedGrid grid = {.step = {step}, .inverse_step = {1 / step}, .decode_offset = {-FIXED_ZERO * step}};
  for (int trial = 0; trial < 20; trial++) {
    const float value = (float)(1000 * step * random_signed(&seed));
    double sum = 0;
    for (uint32_t cell = 0; cell < 40000; cell++)
      sum +=
          fixed_decode(&grid, DENSITY, fixed_encode(&grid, DENSITY, value, dither_bits(cell, (uint32_t)seed)) & 0xffff);
    assert_near(sum / 40000, value, 0.012 * step);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
    cmocka_unit_test(the_stencil_is_isotropic),
    cmocka_unit_test(collisions_conserve_and_relax),
    cmocka_unit_test(regularized_drops_the_trace_and_recurs),
    cmocka_unit_test(the_series_is_the_hermite_polynomial),
#if WHORL_Q != 19
    cmocka_unit_test(no_cumulant_above_the_second_survives),
#endif
    cmocka_unit_test(a_mirror_image_swaps_populations),
    cmocka_unit_test(the_eddy_viscosity_is_smagorinskys),
    cmocka_unit_test(the_qr_eddy_viscosity_is_verstappens),
    cmocka_unit_test(a_parallel_flow_has_no_qr_eddy_viscosity),
    cmocka_unit_test(slopes_are_exact_for_parabolas),
    cmocka_unit_test(dithered_rounding_is_unbiased),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
