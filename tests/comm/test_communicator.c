/* A set of fields of different types crosses ranks and periodic faces together. */
#include "comm/communicator.h"
#include "lattice/field.h"
#include "tests/backend_choice.h"

static const Backend *backend;
static World *world;

/* What a byte of a cell holds, or 0 beyond the domain. */
static uint8_t pattern(const Block *block, const int at[3], int column, int byte) {
  uint64_t key = (uint64_t)column * 16 + (uint64_t)byte;
  for (int a = 0; a < 3; a++) {
    if (block_global_coordinate(block, a, at[a]) < 0) return 0;
    key = key * 64 + (uint64_t)block_global_coordinate(block, a, at[a]);
  }
  return (uint8_t)(mix_bits(key) | 1);
}

static uint8_t *column_contents(const Block *block, int column, int width, int halo) {
  uint8_t *bytes = g_malloc0(block->length * (size_t)width);
  int at[3];
  for (at[2] = -halo; at[2] < block->size[2] + halo; at[2]++)
    for (at[1] = -halo; at[1] < block->size[1] + halo; at[1]++)
      for (at[0] = -halo; at[0] < block->size[0] + halo; at[0]++)
        for (int byte = 0; byte < width; byte++)
          bytes[(size_t)block_index(block, at[0], at[1], at[2]) * (size_t)width + (size_t)byte] =
              pattern(block, at, column, byte);
  return bytes;
}

static void check_halo(Decomposition d) {
  d.extent = box_of_domain(d.cells);
  assert_true(decomposition_choose(&d, world_size(world), world, NULL, NULL));
  Block block = decomposition_block(&d, world_rank(world));
  block_lay_out(&block, 8);
  Device *device = device_create(backend, 0, false);
  FieldRegistry registry = {0};
  const int widths[] = {16, 2, 8, 4};
  const Columns fields[] = {field_add(&registry, device, "a", widths, 2, block.length)->home,
                            field_add(&registry, device, "b", widths + 2, 2, block.length)->home};
  for (int c = 0; c < 4; c++) {
    g_autofree uint8_t *inside = column_contents(&block, c, widths[c], 0);
    backend->copy(device->main, fields[c / 2].column[c % 2], inside, block.length * (size_t)widths[c]);
  }
  Plan plan = plan_halo(&d, world_rank(world), &block, 0, false);
  Communicator *communicator = communicator_create(device, world, &plan, fields, 2);
  communicator_start(communicator, device->main, fields);
  communicator_copy(communicator, device->main, fields);
  communicator_finish(communicator, device->main, fields);
  for (int c = 0; c < 4; c++) {
    const size_t bytes = block.length * (size_t)widths[c];
    g_autofree uint8_t *expected = column_contents(&block, c, widths[c], 1), *found = g_malloc(bytes);
    device_download(device, found, fields[c / 2].column[c % 2], bytes);
    assert_memory_equal(found, expected, bytes);
  }
  communicator_free(communicator);
  plan_free(&plan);
  decomposition_free(&d);
  device_free(device);
}

static void halos_hold_their_cells(void **state G_GNUC_UNUSED) {
  static const int sizes[][3] = {{9, 10, 11}, {41, 3, 2}, {21, 7, 1}, {3, 3, 23}};
  for (size_t s = 0; s < G_N_ELEMENTS(sizes); s++)
    for (int periodic = 0; periodic < 8; periodic++)
      check_halo((Decomposition){{sizes[s][0], sizes[s][1], sizes[s][2]}, {periodic & 1, periodic & 2, periodic & 4}});
}

static void the_first_error_reaches_all(void **state G_GNUC_UNUSED) {
  Error error = {0};
  assert_true(world_agree(world, &error));
  if (world_rank(world) >= world_size(world) / 2) error_set(&error, STATUS_RESOURCES, "%d", world_rank(world));
  assert_false(world_agree(world, &error));
  assert_int_equal(error.status, STATUS_RESOURCES);
  assert_int_equal(error.message[0] - '0', world_size(world) / 2);
}

int main(int argc, char **argv) {
  world = world_start(TRANSPORT_IPC);
  backend = chosen_backend(argc, argv);
  const struct CMUnitTest tests[] = {cmocka_unit_test(halos_hold_their_cells),
                                     cmocka_unit_test(the_first_error_reaches_all)};
  const int status = backend ? cmocka_run_group_tests(tests, NULL, NULL) : SKIPPED;
  world_free(world);
  return status;
}
