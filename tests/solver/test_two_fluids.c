/* The colour-gradient model of drainage in a closed box, where no fluid is exchanged with the reservoirs. */
#include "solver/drainage/two_fluids.h"
#include "tests/backend_choice.h"

static World *world;
static Hardware hardware;

typedef struct {
  PoreSpace space;
  PoreLattice lattice;
  float *shares;
} Drop;

/* Half a drop of the non-wetting fluid, on the mirror at z = 0. Its centre lies at x = `centre`. If that is 0, it sits
 * on a wall; otherwise the sides are periodic. */
static Drop drop_create(const int size[3], double centre, double radius, double degrees) {
  Drop d = {{{size[0], size[1], size[2]}, {centre > 0, true}, size[1] > 1 ? 3 : 2}};
  g_autofree bool *is_pore = g_new(bool, pore_space_cells(&d.space));
  memset(is_pore, true, pore_space_cells(&d.space));
  pore_space_number(&d.space, is_pore);
  d.lattice = two_fluids_create(&d.space, world, &hardware, degrees * G_PI / 180);
  d.lattice.a.exchange_rate = 0;
  d.shares = g_new(float, d.space.count);
  for (size_t pore = 0; pore < d.space.count; pore++) {
    int at[3];
    pore_space_locate(&d.space, pore, at);
    const double distance = vec_length(vec(at[0] + 0.5 - centre, at[1] + 0.5 - size[1] / 2.0, at[2] + 0.5));
    d.shares[pore] = (float)(1 / (1 + exp(2 * SEGREGATION * (distance - radius))));
  }
  two_fluids_set(&d.lattice, d.shares);
  return d;
}

static void drop_advance(Drop *d, int steps) {
  two_fluids_advance(&d->lattice, 0, steps);
  assert_true(two_fluids_get(&d->lattice, d->shares, &(Error){0}));
}

static void drop_free(Drop *d) {
  pore_lattice_free(&d->lattice);
  pore_space_free(&d->space);
  g_free(d->shares);
}

/* Sums some columns of the device over some pores. */
static double sum_of(const Drop *d, const float *columns, size_t column_count, size_t first, size_t end) {
  g_autofree float *values = g_new(float, column_count * d->lattice.a.stride);
  device_download(d->lattice.device, values, columns, column_count * d->lattice.a.stride * sizeof *values);
  double sum = 0;
  for (size_t column = 0; column < column_count; column++)
    for (size_t pore = first; pore < end; pore++) sum += values[column * d->lattice.a.stride + pore];
  return sum;
}

static double mass_of(const Drop *d, size_t fluid) {
  return sum_of(d, d->lattice.a.colours + fluid * d->lattice.a.stride, 1, 0, d->space.count);
}

static double pressure_at(const Drop *d, int x, int y, int z) {
  const size_t pore = pore_space_at(&d->space, x, y, z);
  return sum_of(d, d->lattice.a.populations, PORE_DIRECTIONS, pore, pore + 1) / 3;
}

/* Returns the distance to the share of a half along a row. */
static double extent_of(const Drop *d, int x, int y, int z, int axis) {
  double sum = 0;
  for (int at[3] = {x, y, z}; at[axis] < d->space.size[axis]; at[axis]++)
    sum += d->shares[pore_space_at(&d->space, at[0], at[1], at[2])];
  return sum;
}

/* The pressure does not depend on the viscosity, and a high one damps the sound sooner. */
static double share_of_laplace(int dimensions, int radius) {
  const int middle = radius + 5, middle_y = dimensions == 3 ? middle : 0;
  Drop d = drop_create((int[]){2 * middle + 1, 2 * middle_y + 1, middle + 1}, middle + 0.5, radius, 90);
  d.lattice.a.even_rate = d.lattice.a.odd_rate = 1;
  drop_advance(&d, 15 * radius * radius);
  const double jump = pressure_at(&d, middle, middle_y, 0) - pressure_at(&d, 0, 0, middle),
               share = jump * extent_of(&d, middle, middle_y, 0, 2) / ((dimensions - 1) * LATTICE_TENSION);
  print_message("%dD, radius %d: %.4f of Laplace's pressure\n", dimensions, radius, share);
  drop_free(&d);
  return share;
}

static void a_drop_has_laplaces_pressure(void **state G_GNUC_UNUSED) {
  assert_near(share_of_laplace(2, 16), 1, 0.02);
  assert_near(share_of_laplace(3, 8), share_of_laplace(2, 8), 0.005);
}

/* A circular cap of height h and area A has A / h² = (α - sin α cos α) / (1 - cos α)², with α through the drop. */
static double angle_of_cap(double area, double height) {
  double low = 0, high = G_PI;
  for (int i = 0; i < 40; i++) {
    const double a = (low + high) / 2;
    *((a - sin(a) * cos(a)) / pow(1 - cos(a), 2) > area / (height * height) ? &low : &high) = a;
  }
  return low * 180 / G_PI;
}

static void a_drop_on_a_wall_has_its_angle(void **state G_GNUC_UNUSED) {
  for (int degrees = 30; degrees < 90; degrees += 15) {
    Drop d = drop_create((int[]){34, 1, 24}, 0, 18, degrees);
    drop_advance(&d, 10000);
    const double found = 180 - angle_of_cap(2 * mass_of(&d, NONWETTING), extent_of(&d, 0, 0, 0, 0));
    print_message("%d degrees: %.2f\n", degrees, found);
    assert_near(found, degrees, 5);
    drop_free(&d);
  }
}

static void each_fluid_keeps_its_mass(void **state G_GNUC_UNUSED) {
  Drop d = drop_create((int[]){16, 1, 12}, 0, 8, 45);
  const double before[FLUIDS] = {mass_of(&d, WETTING), mass_of(&d, NONWETTING)};
  drop_advance(&d, 100000);
  for (size_t fluid = 0; fluid < FLUIDS; fluid++) {
    print_message("the mass has changed by %.2g\n", mass_of(&d, fluid) / before[fluid] - 1);
    assert_near(mass_of(&d, fluid) / before[fluid], 1, 1e-5);
  }
  drop_free(&d);
}

/* One slice of a square duct, turned by some degrees, whose corners are open to the reservoir. Returns the wetting
 * fluid's area over the exact (4 - π) r² of menisci with the radius r, at a contact angle of 0. */
static double share_held_in_corners(double radius, double degrees) {
  const int half = (int)radius + 4, middle = 3 * half / 2 + 1;
  const double cosine = cos(degrees * G_PI / 180), sine = sin(degrees * G_PI / 180);
  Drop d = {{{2 * middle, 2 * middle, 1}, {false, false}, 3}};
  g_autofree bool *is_pore = g_new(bool, pore_space_cells(&d.space));
  d.shares = g_new(float, pore_space_cells(&d.space));
  for (int j = 0, cell = 0, pore = 0; j < 2 * middle; j++)
    for (int i = 0; i < 2 * middle; i++, cell++) {
      const double x = i + 0.5 - middle, y = j + 0.5 - middle;
      is_pore[cell] = fmax(fabs(cosine * x + sine * y), fabs(cosine * y - sine * x)) < half;
      if (is_pore[cell]) d.shares[pore++] = (float)(1 / (1 + exp(2 * SEGREGATION * (hypot(x, y) - half))));
    }
  pore_space_number(&d.space, is_pore);
  d.lattice = two_fluids_create(&d.space, world, &hardware, 0);
  two_fluids_set(&d.lattice, d.shares);
  two_fluids_advance(&d.lattice, LATTICE_TENSION / radius, 15000);
  assert_true(two_fluids_get(&d.lattice, d.shares, &(Error){0}));
  const double share = mass_of(&d, WETTING) / ((4 - G_PI) * radius * radius);
  print_message("radius %g, turned by %g degrees: %.3f of the corners' fluid\n", radius, degrees, share);
  drop_free(&d);
  return share;
}

static void corners_hold_their_menisci(void **state G_GNUC_UNUSED) { assert_near(share_held_in_corners(5, 0), 1, 0.1); }

int main(int argc, char **argv) {
  world = world_alone();
  hardware.backend = chosen_backend(argc, argv);
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(corners_hold_their_menisci), cmocka_unit_test(a_drop_has_laplaces_pressure),
      cmocka_unit_test(a_drop_on_a_wall_has_its_angle), cmocka_unit_test(each_fluid_keeps_its_mass)};
  const int status = hardware.backend ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
  world_free(world);
  return status;
}
