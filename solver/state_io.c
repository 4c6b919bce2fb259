#include "solver/state_io.h"

#include "numerics/fixed16_ranges.h"
#include "solver/reductions.h"

enum { BATCH_BYTES = 1 << 24 };

/* A batch of runs on the host, in two layouts: in columns as on the device, and in records as in the file. */
typedef struct {
  Columns columns;
  char *records;
  size_t record_bytes, runs, first_item, items;
  size_t *item;
  uint64_t *record;
} Batch;

/* The common sizes are constants so that memcpy is inlined. A call for every number would be slower than the disk. */
static void move_number(char *to, const char *from, int bytes) {
  switch (bytes) {
  case 4: memcpy(to, from, 4); break;
  case 16: memcpy(to, from, 16); break;
  default: memcpy(to, from, (size_t)bytes);
  }
}

static void transpose(const Batch *batch, const RecordLayout *share, bool to_columns) {
#pragma omp parallel for if (batch->items > 20000)
  for (size_t run = 0; run < batch->runs; run++) {
    char *record = batch->records + run * share->run_length * batch->record_bytes;
    for (size_t item = batch->item[run]; item < batch->item[run] + share->run_length; item++) {
      for (int c = 0; c < batch->columns.count; c++) {
        char *in_column = batch->columns.column[c] + (item - batch->first_item) * batch->columns.width[c];
        move_number(to_columns ? in_column : record, to_columns ? record : in_column, batch->columns.width[c]);
        record += batch->columns.width[c];
      }
      if (share->mask && !mask_is_fluid(share->mask[item]))
        memset(record - batch->record_bytes, 0, batch->record_bytes);
    }
  }
}

static void copy_columns(const Batch *batch, Device *device, Columns on_device, bool to_device) {
  on_device = columns_from(on_device, batch->first_item);
  for (int c = 0; c < on_device.count; c++) {
    char *host = batch->columns.column[c];
    device->backend->copy(device->main, to_device ? on_device.column[c] : host, to_device ? host : on_device.column[c],
                          batch->items * on_device.width[c]);
  }
  device->backend->stream_wait(device->main);
}

/* Reads or writes the batch's records. Runs that follow one another in the file move in one transfer. */
static void move_records(const Batch *batch, const RecordLayout *share, Archive *archive) {
  for (size_t run = 0, count; run < batch->runs; run += count) {
    for (count = 1;
         run + count < batch->runs && batch->record[run + count] == batch->record[run] + count * share->run_length;)
      count++;
    archive_transfer(archive, batch->record[run], count * share->run_length,
                     batch->records + run * share->run_length * batch->record_bytes);
  }
}

static void rescale_codes(const Batch *batch, const RecordLayout *share) {
  uint16_t *codes = (uint16_t *)(void *)batch->records;
  const size_t width = batch->record_bytes / sizeof *codes;
  for (size_t i = 0; i < batch->runs * share->run_length * width; i++)
    codes[i] = (uint16_t)(32768 + lrintf((float)(codes[i] - 32768) * share->rescale[i % width]));
}

/* Takes as many runs from `first` on as lie within `capacity` items. */
static void fill_batch(Batch *batch, const RecordLayout *share, size_t first, size_t capacity) {
  share->locate(share->context, first, &batch->first_item);
  for (batch->runs = 0; first + batch->runs < share->runs; batch->runs++) {
    size_t item;
    const uint64_t record = share->locate(share->context, first + batch->runs, &item);
    if (item + share->run_length - batch->first_item > capacity) break;
    batch->item[batch->runs] = item;
    batch->record[batch->runs] = record;
    batch->items = item + share->run_length - batch->first_item;
  }
}

void serialise_columns(Archive *archive, const char *name, Device *device, Columns columns, const RecordLayout *share) {
  Batch batch = {columns};
  for (int c = 0; c < columns.count; c++) batch.record_bytes += columns.width[c];
  g_assert(batch.record_bytes);
  const size_t length = MAX(share->run_length, 1),
               capacity = MAX(length, MIN(BATCH_BYTES / batch.record_bytes, share->runs * length));
  g_autofree char *numbers = g_malloc_n(capacity, batch.record_bytes);
  batch.records = g_malloc0_n(capacity, batch.record_bytes);
  batch.item = g_new(size_t, capacity / length);
  batch.record = g_new(uint64_t, capacity / length);
  for (int c = 0; c < columns.count; c++)
    batch.columns.column[c] = c ? batch.columns.column[c - 1] + capacity * columns.width[c - 1] : numbers;
  archive_begin(archive, name, batch.record_bytes, share->records);
  for (size_t run = 0; run < share->runs && share->run_length; run += batch.runs) {
    fill_batch(&batch, share, run, capacity);
    if (archive_loads(archive)) {
      memset(numbers, 0, capacity * batch.record_bytes);
      move_records(&batch, share, archive);
      if (share->rescale) rescale_codes(&batch, share);
      transpose(&batch, share, true);
      copy_columns(&batch, device, columns, true);
    } else {
      copy_columns(&batch, device, columns, false);
      transpose(&batch, share, false);
      move_records(&batch, share, archive);
    }
  }
  archive_end(archive);
  g_free(batch.records);
  g_free(batch.item);
  g_free(batch.record);
}

static uint64_t locate_row(const void *context, size_t row, size_t *item) {
  const Block *block = context;
  const int y = (int)(row % (size_t)block->size[1]), z = (int)(row / (size_t)block->size[1]);
  *item = block_index(block, 0, y, z);
  return box_place(block->extent, (int[]){block->first[0], block->first[1] + y, block->first[2] + z});
}

/* The 16-bit ranges follow from the speeds up to the end of the run, so a longer run may need wider ones. Returns
 * whether the loaded codes must be rescaled, and sets the factors in `rescale`. */
static bool serialise_ranges(Archive *archive, Lattice *lattice, float rescale[MAX_DIRECTIONS]) {
  FixedGrid *ranges = &lattice->arguments.view.fixed;
  const int dimensions = lattice->grid->c->dimensions;
  float saved[3] = {ranges->step[0], ranges->step[1], ranges->step[2]};
  archive_replicated(archive, "fixed16 steps", sizeof *saved, 3, saved);
  if (!archive_loads(archive)) return false;
  bool wider = false;
  for (int group = 0; group < 3; group++) {
    if (!(saved[group] > 0)) archive_reject(archive, "fixed16 steps");
    ranges->step[group] = MAX(saved[group], lattice->grid->fixed.step[group]);
    wider |= saved[group] > 0 && ranges->step[group] > saved[group];
  }
  fixed_grid_complete(ranges);
  for (int moment = 0; moment < MAX_DIRECTIONS; moment++) {
    const int group = (moment > 0) + (moment > dimensions);
    rescale[moment] = saved[group] > 0 ? saved[group] / ranges->step[group] : 0;
  }
  return wider;
}

static RecordLayout cells_of(const Voxels *voxels) {
  const Block *block = &voxels->block;
  return (RecordLayout){(uint64_t)box_cells(block->extent),
                        block_cells(block) / (size_t)block->size[0],
                        (size_t)block->size[0],
                        locate_row,
                        block,
                        voxels->mask};
}

void serialise_cells(Archive *archive, const char *name, const Lattice *lattice, Columns columns) {
  const RecordLayout cells = cells_of(&lattice->grid->voxels);
  serialise_columns(archive, name, lattice->device, columns, &cells);
}

static void serialise_fields(Archive *archive, Lattice *lattice) {
  RecordLayout cells = cells_of(&lattice->grid->voxels);
  float rescale[MAX_DIRECTIONS];
  if (lattice->grid->numerics.variant.precision == PRECISION_FIXED16 && serialise_ranges(archive, lattice, rescale))
    cells.rescale = rescale;
  /* The first field is the flow's. Its columns move from step to step, so only the storage knows where they are. */
  if (lattice->storage->serialise)
    lattice->storage->serialise(lattice, archive);
  else
    serialise_columns(archive, lattice->fields.field[0].name, lattice->device, lattice->storage->columns(lattice),
                      &cells);
  for (const Field *field = lattice->fields.field + 1; field < lattice->fields.field + lattice->fields.count; field++)
    if (!field->transient) serialise_cells(archive, field->name, lattice, field_columns(field, lattice->phase));
}

static int by_key(const void *a, const void *b) {
  const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
  return (first > second) - (first < second);
}

/* Saves or loads the drift and the last outflow of each outlet link, in the order of global cell and direction. */
static void serialise_outlets(Archive *archive, Lattice *lattice) {
  const Voxels *voxels = &lattice->grid->voxels;
  g_autoptr(GArray) own = g_array_new(false, false, sizeof(uint64_t)),
                    own_values = g_array_new(false, false, sizeof(uint32_t));
  for (const Link *link = voxels->links; link < voxels->links + voxels->link_count; link++) {
    if (link->rule != RULE_PRESSURE) continue;
    int at[3];
    block_coordinates(&voxels->block, link->cell, at);
    const uint64_t key = block_global_index(&voxels->block, at[0], at[1], at[2]) * MAX_DIRECTIONS + link->direction;
    g_array_append_val(own, key);
    g_array_append_val(own_values, link->value);
  }
  size_t key_bytes;
  g_autofree uint64_t *keys = world_all_gather(lattice->grid->world, own->data, own->len * sizeof *keys, &key_bytes);
  const size_t total = key_bytes / sizeof *keys;
  g_autofree double(*drifts)[2] = g_malloc0_n(total + 1, sizeof *drifts);
  qsort(keys, total, sizeof *keys, by_key);

  const size_t bytes = own->len ? lattice->grid->values.values->len * sizeof(LinkValue) : 0;
  g_autofree LinkValue *values = g_malloc(bytes);
  device_download(lattice->device, values, lattice->arguments.view.links.values, bytes);
  if (archive_loads(archive)) archive_replicated(archive, "outlets", sizeof *drifts, total, drifts);
  for (guint i = 0; i < own->len; i++) {
    const uint64_t *key = bsearch(&g_array_index(own, uint64_t, i), keys, total, sizeof *keys, by_key);
    LinkValue *value = &values[g_array_index(own_values, uint32_t, i)];
    double *saved = drifts[key - keys], *live[] = {&value->drift, &value->outflow};
    for (int k = 0; k < 2; k++) {
      if (archive_loads(archive))
        *live[k] = saved[k];
      else
        saved[k] = *live[k];
    }
  }
  if (archive_loads(archive))
    return lattice->device->backend->copy(lattice->device->main, lattice->arguments.view.links.values, values, bytes);
  world_merge(lattice->grid->world, drifts, total * sizeof *drifts);
  archive_replicated(archive, "outlets", sizeof *drifts, total, drifts);
}

/* Saves the wall sums, added up over all ranks. On loading, rank 0 receives the whole of them. */
static void serialise_walls(Archive *archive, Lattice *lattice) {
  const size_t count = 2 * setup_link_groups(lattice->grid->whole);
  g_autofree Totals *totals = g_new0(Totals, count);
  sums_read_totals(lattice, TOTALS_WALLS, count, totals);
  archive_replicated(archive, "wall sums", sizeof *totals, count, totals);
  if (archive_loads(archive) && world_rank(lattice->grid->world) == 0)
    lattice->device->backend->copy(lattice->device->main, lattice->totals + TOTALS_WALLS, totals,
                                   count * sizeof *totals);
}

static void serialise_clipped(Archive *archive, Lattice *lattice) {
  int64_t clipped = (int64_t)sums_clipped(lattice->solver);
  archive_count(archive, "clipped", &clipped, INT64_MAX);
  if (archive_loads(archive) && world_rank(lattice->grid->world) == 0)
    lattice->device->backend->copy(lattice->device->main, lattice->arguments.view.fixed.clipped, &clipped,
                                   sizeof clipped);
}

/* Saves or checks a grid's position, since a grid that lies elsewhere could have the same number of cells. */
static void serialise_place(Archive *archive, const Grid *grid) {
  const Box box = grid->extent;
  json_t *place = json_pack("{si s[iii] s[iii] sI}", "level", grid->level, "first", box.low[0], box.low[1], box.low[2],
                            "end", box.high[0], box.high[1], box.high[2], "leaves", (json_int_t)grid_leaf_count(grid));
  if (!json_equal(place, archive_fact(archive, "place", json_incref(place)))) archive_reject(archive, "a grid's place");
  json_decref(place);
}

void serialise_solver(Archive *archive, Solver *solver) {
  Lattice *root = solver->lattices;
  archive_count(archive, "step", &root->step, solver->setup->numerics.steps);
  FOR_EACH_LATTICE(lattice, solver) {
    archive_enter_grid(archive, lattice_index(lattice));
    lattice->step = root->step << lattice->grid->numerics.level;
    serialise_fields(archive, lattice);
    serialise_outlets(archive, lattice);
    FOR_EACH_USED_MODEL(row, lattice->grid)
      if (models[row]->serialise) models[row]->serialise(lattice, archive);
    serialise_walls(archive, lattice);
    if (lattice->coupling) serialise_place(archive, lattice->grid->voxels.grid);
  }
  archive_enter_grid(archive, 0);
  serialise_clipped(archive, root);
  FOR_EACH_CONTROLLER(row, solver) controllers[row]->serialise(solver->controller_states[row], archive);
}
