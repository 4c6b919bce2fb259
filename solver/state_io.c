#include "solver/state_io.h"

#include "lattice/bricks.h"
#include "numerics/fixed16_ranges.h"
#include "solver/reductions.h"

enum { BATCH_BYTES = 1 << 24 };

/* A batch of runs on the host, in two layouts: in columns as on the device, and in records as in the file. */
typedef struct {
  Columns columns;
  char *records;
  size_t record_bytes, first_item, items;
  const RecordRun *runs;
  size_t run_count, *before; /* `before` has the number of the batch's records before each run, and then their total */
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
  for (size_t k = 0; k < batch->run_count; k++) {
    const RecordRun *run = &batch->runs[k];
    char *record = batch->records + batch->before[k] * batch->record_bytes;
    for (size_t item = run->item; item < run->item + run->count; item++) {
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
static void move_records(const Batch *batch, Archive *archive) {
  const RecordRun *runs = batch->runs;
  for (size_t first = 0, end; first < batch->run_count; first = end) {
    for (end = first + 1; end < batch->run_count && runs[end].record == runs[end - 1].record + runs[end - 1].count;)
      end++;
    archive_transfer(archive, runs[first].record, batch->before[end] - batch->before[first],
                     batch->records + batch->before[first] * batch->record_bytes);
  }
}

static void rescale_codes(const Batch *batch, const RecordLayout *share) {
  uint16_t *codes = (uint16_t *)(void *)batch->records;
  const size_t width = batch->record_bytes / sizeof *codes;
  for (size_t i = 0; i < batch->before[batch->run_count] * width; i++)
    codes[i] = (uint16_t)(32768 + lrintf((float)(codes[i] - 32768) * share->rescale[i % width]));
}

/* Takes as many runs from `first` on as lie within `capacity` items. */
static void fill_batch(Batch *batch, const GArray *runs, size_t first, size_t capacity) {
  batch->runs = &g_array_index(runs, RecordRun, first);
  size_t low = SIZE_MAX, high = 0;
  for (batch->run_count = 0; first + batch->run_count < runs->len; batch->run_count++) {
    const RecordRun *run = &batch->runs[batch->run_count];
    low = MIN(low, run->item);
    high = MAX(high, run->item + run->count);
    if (high - low > capacity) break;
    batch->first_item = low;
    batch->items = high - low;
    batch->before[batch->run_count + 1] = batch->before[batch->run_count] + run->count;
  }
}

void serialise_columns(Archive *archive, const char *name, Device *device, Columns columns, const RecordLayout *share) {
  Batch batch = {columns};
  for (int c = 0; c < columns.count; c++) batch.record_bytes += columns.width[c];
  g_assert(batch.record_bytes);
  size_t longest = 1, end = 0;
  bool in_order = true;
  for (guint i = 0; i < share->runs->len; i++) {
    const RecordRun *run = &g_array_index(share->runs, RecordRun, i);
    longest = MAX(longest, run->count);
    in_order &= run->item >= end;
    end = MAX(end, run->item + run->count);
  }
  const size_t capacity = MAX(longest, MIN(BATCH_BYTES / batch.record_bytes, end));
  g_autofree char *numbers = g_malloc_n(capacity, batch.record_bytes);
  batch.records = g_malloc0_n(capacity, batch.record_bytes);
  batch.before = g_new0(size_t, MIN(capacity, share->runs->len) + 1);
  for (int c = 0; c < columns.count; c++)
    batch.columns.column[c] = c ? batch.columns.column[c - 1] + capacity * columns.width[c - 1] : numbers;
  archive_begin(archive, name, batch.record_bytes, share->records);
  for (size_t run = 0; run < share->runs->len; run += batch.run_count) {
    fill_batch(&batch, share->runs, run, capacity);
    if (archive_loads(archive) && in_order)
      memset(numbers, 0, capacity * batch.record_bytes);
    else
      copy_columns(&batch, device, columns, false);
    if (archive_loads(archive)) {
      move_records(&batch, archive);
      if (share->rescale) rescale_codes(&batch, share);
      transpose(&batch, share, true);
      copy_columns(&batch, device, columns, true);
    } else {
      transpose(&batch, share, false);
      move_records(&batch, archive);
    }
  }
  archive_end(archive);
  g_free(batch.records);
  g_free(batch.before);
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

/* Adds the stored cells of a row from global x = at[0] up to `high`, whose first has this record. */
static void add_row(GArray *runs, const Block *block, const int at[3], int high, uint64_t record) {
  const int low = at[0] - block->first[0];
  FOR_EACH_SEGMENT(segment, block, MAX(low, 0), MIN(high - block->first[0], block->size[0]), at[1] - block->first[1],
                   at[2] - block->first[2]) {
    const RecordRun run = {record + (uint64_t)(segment.x - low), segment.cell, (size_t)segment.count};
    g_array_append_val(runs, run);
  }
}

/* A grid of a refined case has a record for each live cell. Format 1 has one for each cell of its box. */
static void serialise_grid(Archive *archive, const char *name, const Lattice *lattice, Columns columns,
                           const float *rescale) {
  const Voxels *voxels = &lattice->grid->voxels;
  const Block *block = &voxels->block;
  const Box extent = block->extent, own = box_of_block(block);
  const bool whole_box = grid_is_unrefined(voxels->grid) || archive_format(archive) == 1;
  g_autoptr(GArray) runs = g_array_new(false, false, sizeof(RecordRun));
  for (int z = own.low[2]; z < own.high[2]; z++)
    for (int y = own.low[1]; y < own.high[1]; y++) {
      const int first[3] = {extent.low[0], y, z};
      if (whole_box)
        add_row(runs, block, first, extent.high[0], box_place(extent, first));
      else
        FOR_EACH_RUN(run, &voxels->grid->live, y, z)
          add_row(runs, block, (int[]){run->low, y, z}, run->high, run->before);
    }
  const RecordLayout cells = {(uint64_t)(whole_box ? box_cells(extent) : voxels->grid->live.cells), runs, voxels->mask,
                              rescale};
  serialise_columns(archive, name, lattice->device, columns, &cells);
}

void serialise_cells(Archive *archive, const char *name, const Lattice *lattice, Columns columns) {
  serialise_grid(archive, name, lattice, columns, NULL);
}

static void serialise_fields(Archive *archive, Lattice *lattice) {
  float rescale[MAX_DIRECTIONS];
  const bool rescales =
      lattice->grid->numerics.variant.precision == PRECISION_FIXED16 && serialise_ranges(archive, lattice, rescale);
  /* The first field is the flow's. Its columns move from step to step, so only the storage knows where they are. */
  if (lattice->storage->serialise)
    lattice->storage->serialise(lattice, archive);
  else
    serialise_grid(archive, lattice->fields.field[0].name, lattice, lattice->storage->columns(lattice),
                   rescales ? rescale : NULL);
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

/* The section exists only once the flow is frozen. */
static void serialise_frozen_flow(Archive *archive, Solver *solver) {
  FrozenFlow *frozen = &solver->frozen;
  if (archive_loads(archive) ? !archive_has(archive, "frozen flow") : !frozen->since) return;
  archive_replicated(archive, "frozen flow", sizeof *frozen, 1, frozen);
  if (frozen->since > 0 && frozen->since <= solver_step(solver) && frozen->stride > 0 &&
      frozen->stride <= frozen->longest_stride && frozen->longest_stride <= INT32_MAX)
    return;
  archive_reject(archive, "frozen flow");
  *frozen = (FrozenFlow){0};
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
  serialise_frozen_flow(archive, solver);
  FOR_EACH_CONTROLLER(row, solver) controllers[row]->serialise(solver->controller_states[row], archive);
}
