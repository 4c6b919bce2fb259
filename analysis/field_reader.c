#include "analysis/field_reader.h"

#include "analysis/interpolation.h"

enum { WINDOW_CELLS = 1 << 18, WINDOW_BYTES = sizeof(double) * WINDOW_CELLS * MAX_CHANNELS };

FieldReader field_reader_create(Solver *solver) {
  const FieldReader reader = {solver, device_allocate(solver->device, MEMORY_DEVICE, WINDOW_BYTES),
                              g_new0(VelocityExchange, solver->setup->hierarchy.count)};
  FOR_EACH_LATTICE(lattice, solver)
    if (world_size(solver->setup->world) > 1)
      reader.velocity_exchanges[lattice_index(lattice)] = velocity_exchange_create(lattice);
  return reader;
}

void field_reader_free(FieldReader *reader) {
  if (!reader->solver) return;
  FOR_EACH_LATTICE(lattice, reader->solver)
    communicator_free(reader->velocity_exchanges[lattice_index(lattice)].exchange);
  g_free(reader->velocity_exchanges);
}

static bool parse(const GridSetup *grid, const char *name, Quantity *quantity, Error *error) {
  Averages averages = {0};
  *quantity = quantity_of_mask(SCALAR_SOLID);
  if (!g_ascii_strcasecmp(name, quantity->name)) return true;
  Error problem = {0};
  const Node nowhere = {.file = "", .children = grid->c->root->children};
  if (!quantity_parse(quantity, name, IN_FLUID, grid, &averages, &nowhere, &problem))
    return error_set(error, problem.status, "%s", problem.message + strlen(":0: : "));
  return (!averages.count || error_set(error, STATUS_BAD_INPUT,
                                       "%s is a mean over time; ask for it in `outputs`, and run the case", name));
}

bool field_reader_find(const FieldReader *reader, const char *name, Quantity *quantity, Error *error) {
  return parse(reader->solver->setup->grids, name, quantity, error);
}

static ObserveArguments arguments_for(FieldReader *reader, Lattice *lattice, const Quantity *q, void *out) {
  VelocityExchange *exchange = &reader->velocity_exchanges[lattice_index(lattice)];
  if (q->needs_gradients) velocity_exchange_refresh(exchange, lattice);
  return (ObserveArguments){.view = lattice_view(lattice),
                            .velocity_halo = exchange->velocity_halo,
                            .cells = cell_set_of_block(&lattice->grid->voxels.block),
                            .solids = quantity_solids(q, lattice),
                            .channels = q->channels,
                            .gradients = q->needs_gradients,
                            .out = out};
}

bool field_reader_fill(FieldReader *reader, Lattice *lattice, const char *name, void *out, Error *error) {
  Quantity q;
  if (!parse(lattice->grid, name, &q, error)) return false;
  ObserveArguments a = arguments_for(reader, lattice, &q, out);
  a.in_si = true;
  a.scale = number(q.scale);
  a.offset = number(q.offset);
  lattice->kernels->evaluate(lattice->device->main, cell_set_size(&a.cells), &a);
  return device_finish(lattice->device, error);
}

/* Visits one grid's fluid leaves within a box of level 0. */
static void visit_grid(FieldReader *reader, Lattice *lattice, const Quantity *q, Box box, FieldVisitor *visit,
                       void *context) {
  const Numerics *n = &lattice->grid->numerics;
  const Voxels *voxels = &lattice->grid->voxels;
  const Block *block = &voxels->block;
  ObserveArguments a = arguments_for(reader, lattice, q, reader->window);
  for (int axis = 0; axis < n->units.dimensions; axis++) {
    a.cells.start[axis] = MAX(0, (box.low[axis] << n->level) - block->first[axis]);
    a.cells.count[axis] =
        MAX(0, MIN(block->size[axis], (box.high[axis] << n->level) - block->first[axis]) - a.cells.start[axis]);
  }
  const size_t width = (size_t)q->channels.count, bytes = numerics_scalar_bytes(n), total = cell_set_size(&a.cells);
  g_autofree void *window = g_malloc0(WINDOW_BYTES);
  for (; a.cells.offset < total; a.cells.offset += WINDOW_CELLS) {
    const size_t count = MIN(WINDOW_CELLS, total - a.cells.offset);
    lattice->kernels->evaluate(lattice->device->main, count, &a);
    device_download(lattice->device, window, reader->window, count * width * bytes);
    for (size_t item = 0; item < count; item++) {
      int at[3];
      cell_set_coordinates(&a.cells, cell_set_place(&a.cells, item), at);
      if (!mask_is_own_fluid(voxels->mask[block_index(block, at[0], at[1], at[2])])) continue;
      double values[MAX_CHANNELS] = {0};
      for (size_t c = 0; c < width; c++) values[c] = q->offset + q->scale * scalar_at(window, bytes, item * width + c);
      visit(lattice, at, values, context);
    }
  }
}

static void visit_grids(FieldReader *reader, const char *name, Box box, FieldVisitor *visit, void *context,
                        Error *error) {
  Quantity q;
  FOR_EACH_LATTICE(lattice, reader->solver)
    if (parse(lattice->grid, name, &q, error)) visit_grid(reader, lattice, &q, box, visit, context);
}

bool field_reader_visit(FieldReader *reader, const char *name, FieldVisitor *visit, void *context, Error *error) {
  visit_grids(reader, name, box_of_domain(reader->solver->setup->numerics.cells), visit, context, error);
  return device_finish(reader->solver->device, error);
}

/* Sums over the fluid leaves in each cell of level 0, weighted by their share of it. */
typedef struct {
  Box box;
  size_t width;
  double solid;   /* a solid cell's value */
  double *values; /* the differences from that */
  double *fluid;  /* the shares themselves, or NULL */
} CoarseSums;

static void add_leaf(const Lattice *lattice, const int at[3], const double *values, void *context) {
  const CoarseSums *sums = context;
  const Numerics *n = &lattice->grid->numerics;
  size_t place = 0;
  for (int axis = 2; axis >= 0; axis--)
    place = place * (size_t)(sums->box.high[axis] - sums->box.low[axis]) +
            (size_t)(((lattice->grid->voxels.block.first[axis] + at[axis]) >> n->level) - sums->box.low[axis]);
  if (sums->fluid) sums->fluid[place] += numerics_cell_share(n);
  for (size_t c = 0; c < sums->width; c++)
    sums->values[place * sums->width + c] += numerics_cell_share(n) * (values[c] - sums->solid);
}

bool field_reader_read(FieldReader *reader, const char *name, Box box, double *values, Error *error) {
  const World *world = reader->solver->setup->world;
  Quantity q;
  if (!field_reader_find(reader, name, &q, error)) return false;
  const size_t cells = (size_t)box_cells(box), width = (size_t)q.channels.count;
  const bool is_mask = q.channels.channel[0].scalar == SCALAR_SOLID;
  g_autofree double *fluid = !is_mask && reader->solver->setup->hierarchy.count > 1 ? g_new0(double, cells) : NULL;
  memset(values, 0, cells * width * sizeof *values);
  CoarseSums sums = {box, width, is_mask ? 1 : q.offset, values, fluid};
  visit_grids(reader, name, box, add_leaf, &sums, error);
  world_sum_reals(world, values, cells * width);
  if (fluid) world_sum_reals(world, fluid, cells);
  for (size_t i = 0; i < cells * width; i++)
    values[i] = sums.solid + values[i] / (fluid && fluid[i / width] > 0 ? fluid[i / width] : 1);
  device_finish(reader->solver->device, error);
  return world_agree(world, error);
}
