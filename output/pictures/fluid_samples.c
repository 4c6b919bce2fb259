#include "output/pictures/fluid_samples.h"

enum { OVERLAP = 2 }; /* an iso-surface ends half a spacing inside its points, on both sides of an interface */

typedef struct {
  GArray *others;                      /* Strip, on rank 0: those of the other ranks, in the order of gathering */
  GByteArray *scalars[MAX_QUANTITIES]; /* on the other ranks: the frame so far */
  CellRuns covered;                    /* the points beside the grid's own that a finer grid stands for */
} PartSamples;

struct FluidSamples {
  Output *output;
  PartSamples *parts;
  SampledField field;
};

static bool is_first_rank(const Output *output) { return world_rank(output_setup(output)->world) == 0; }

static int channels_before(const Output *output, int quantity) {
  int channels = 0;
  for (int q = 0; q < quantity; q++) channels += output->quantities[q].channels.count;
  return channels;
}

Sampler output_sampler(const Output *output, const SampledField *field, int quantity) {
  return (Sampler){field, channels_before(output, quantity), output->quantities[quantity].channels.count};
}

/* Returns every `step`-th cell of a grid within the bounds. */
static StridedBox region_within(const GridSetup *grid, Bounds within, int step) {
  const Vec low = units_to_lattice(&grid->numerics.units, within.low),
            high = units_to_lattice(&grid->numerics.units, within.high);
  const Box extent = grid->voxels.grid->extent;
  StridedBox region = {.step = {step, step, step}};
  for (int a = 0; a < 3; a++) {
    const int first = (int)CLAMP(floor(low.at[a]), extent.low[a], extent.high[a]),
              end = (int)CLAMP(ceil(high.at[a]) + 1, first, extent.high[a]);
    region.start[a] = first + MAX(end - first - 1, 0) % step / 2;
    region.count[a] = (end - first + step - 1) / step;
  }
  return region_share(region, box_of_block(&grid->voxels.block));
}

static CellRuns leaves_of(const GridSetup *grid, const StridedBox *region) {
  const int *count = region->count;
  if (!grid_is_unrefined(grid->voxels.grid))
    return cell_runs_strided(&grid->voxels.grid->leaves, region->start, region->step, count);
  return cell_runs_of_box((Frame){{count[0], count[1], count[2]}, .dimensions = grid->c->dimensions},
                          box_of_domain(count));
}

/* `finest_step` is in the cells of the finest level. */
static int step_of(const GridSetup *grid, int finest_step) {
  return (int)divide_up((size_t)finest_step, grid_finest_steps(grid));
}

static int choose_finest_step(const Setup *setup, Bounds within, double most_points) {
  for (int step = 1;; step += 1 + step / 4) {
    double points = 0;
    FOR_EACH_GRID(grid, setup) {
      const StridedBox region = region_within(grid, within, step_of(grid, step));
      if (!region_points(&region)) continue;
      g_auto(CellRuns) leaves = leaves_of(grid, &region);
      points += leaves.cells;
    }
    if (points <= MAX(most_points, setup->hierarchy.count)) return step;
  }
}

static int by_index(const void *one, const void *other) {
  const uint64_t first = *(const uint64_t *)one, second = *(const uint64_t *)other;
  return (first > second) - (first < second);
}

/* A picture of the temperature also samples the solids that conduct. */
static bool is_sampled(const Output *part, const int cell[3]) {
  const Voxels *voxels = &part->lattice->grid->voxels;
  if (mask_is_fluid(voxels->mask[block_index_of_global(&voxels->block, cell)])) return true;
  const GArray *solids = part->lattice->solids.cells;
  const uint64_t index = box_place(box_of_domain(voxels->block.domain), cell);
  for (int q = 0; q < part->quantity_count; q++)
    if (quantity_is_in_solids(&part->quantities[q], part->lattice))
      return solids->len && bsearch(&index, solids->data, solids->len, sizeof index, by_index);
  return false;
}

/* Lists the rank's sampled leaves among the region's points. */
static void list_points(Output *part, const CellRuns *leaves) {
  g_autoptr(GArray) places = g_array_new(false, false, sizeof(uint32_t));
  StridedBox all = part->region;
  all.shown = leaves;
  FOR_EACH_STRIP(strip, &all, 0, cell_set_size(&all.own)) {
    bool follows_listed = false;
    for (uint32_t k = 0; k < strip.count; k++) {
      const Strip one = {places->len, 0, strip.item + k, {strip.point[0] + (int)k, strip.point[1], strip.point[2]}};
      int cell[3];
      region_cell(&all, one.point, cell);
      const bool is_listed = is_sampled(part, cell);
      if (is_listed && !follows_listed) g_array_append_val(part->strips, one);
      follows_listed = is_listed;
      if (!is_listed) continue;
      g_array_index(part->strips, Strip, part->strips->len - 1).count++;
      g_array_append_vals(places, &(uint32_t){(uint32_t)strip.place + k}, 1);
    }
  }
  part->record_count = (uint64_t)leaves->cells;
  part->cells.list = device_upload_array(part->lattice->device, places);
  part->cell_count = places->len;
}

static void claim_strips(SampleGrid *grid, const GArray *strips) {
  for (guint i = 0; i < strips->len; i++)
    sample_grid_claim(grid, g_array_index(strips, Strip, i).point, (int)g_array_index(strips, Strip, i).count);
}

static void create_grid(const Output *part, PartSamples *own, SampleGrid *grid) {
  const StridedBox *region = &part->region;
  const Units *units = &output_numerics(part)->units;
  size_t bytes;
  g_autofree Strip *others = world_gather(output_setup(part)->world, part->strips->data,
                                          is_first_rank(part) ? 0 : part->strips->len * sizeof(Strip), &bytes);
  if (!is_first_rank(part) || part->lattice->device->dry) return;
  g_array_append_vals(own->others, others, (guint)(bytes / sizeof(Strip)));
  *grid =
      sample_grid_create(vec_sub(units_to_point(units, vec_of_ints(region->start)), units->origin),
                         region->step[0] * units->spacing, region->count, channels_before(part, part->quantity_count));
  claim_strips(grid, part->strips);
  claim_strips(grid, own->others);
  if (own->covered.runs)
    FOR_EACH_CELL(at, &own->covered, own->covered.bounds) sample_grid_claim(grid, at, 1);
  sample_grid_allocate(grid);
}

FluidSamples *fluid_samples_create(Output *output, Bounds within, double most_numbers) {
  const Setup *setup = output_setup(output);
  const int count = setup->hierarchy.count, channels = channels_before(output, output->quantity_count);
  FluidSamples *samples = g_new(FluidSamples, 1);
  *samples = (FluidSamples){output, g_new0(PartSamples, count), {g_new0(SampleGrid, count), count}};
  const int finest_step = choose_finest_step(setup, within, most_numbers / channels);
  FOR_EACH_PART(part, output) {
    const GridSetup *grid = part->lattice->grid;
    PartSamples *own = &samples->parts[output_grid(part)];
    own->others = g_array_new(false, false, sizeof(Strip));
    for (int q = 0; q < part->quantity_count; q++) own->scalars[q] = g_byte_array_new();
    part->source = samples;
    part->region = region_within(grid, within, step_of(grid, finest_step));
    part->cells = part->region.own;
    part->strips = g_array_new(false, false, sizeof(Strip));
    if (region_points(&part->region)) {
      g_auto(CellRuns) leaves = leaves_of(grid, &part->region), grown = cell_runs_grown(&leaves, OVERLAP, false);
      list_points(part, &leaves);
      if (grid->numerics.level < setup->c->finest_level) own->covered = cell_runs_without(&grown, &leaves);
    }
    part->region.strips = part->strips;
    part->frame_bytes = part->cell_count * (size_t)channels * numerics_scalar_bytes(&grid->numerics);
    create_grid(part, own, &samples->field.grids[output_grid(part)]);
  }
  return samples;
}

void fluid_samples_free(FluidSamples *samples) {
  if (!samples) return;
  FOR_EACH_PART(part, samples->output) {
    PartSamples *own = &samples->parts[output_grid(part)];
    for (int q = 0; q < part->quantity_count; q++) g_byte_array_unref(own->scalars[q]);
    g_array_unref(own->others);
    g_array_unref(part->strips);
    cell_runs_free(&own->covered);
  }
  sampled_field_free(&samples->field);
  g_free(samples->parts);
  g_free(samples);
}

/* Stores a strip's values of one quantity, which begin at the item `first` of `scalars`. */
static void store_strip(const Output *part, int q, const Strip *strip, const void *scalars, size_t first) {
  const SampleGrid *grid = &((const FluidSamples *)part->source)->field.grids[output_grid(part)];
  const size_t width = (size_t)part->quantities[q].channels.count, bytes = numerics_scalar_bytes(output_numerics(part)),
               offset = (size_t)channels_before(part, q) * TILE_POINTS;
  const double scale = part->quantities[q].scale;
  for (size_t done = 0, run; done < strip->count; done += run) {
    const int x = strip->point[0] + (int)done;
    float *to = sample_grid_at(grid, x, strip->point[1], strip->point[2]) + offset;
    run = MIN((size_t)(SAMPLE_TILE - x % SAMPLE_TILE), strip->count - done);
    for (size_t c = 0; c < width; c++)
      for (size_t k = 0; k < run; k++)
        to[c * TILE_POINTS + k] = (float)(scale * scalar_at(scalars, bytes, (first + done + k) * width + c));
  }
}

/* The steps may be waiting for this piece's room in the ring, so all threads empty it. */
static void take_values(const Piece *piece, Writer *writer G_GNUC_UNUSED) {
  enum { AT_ONCE = 1 << 15 };
  const Output *part = piece->context;
  if (!is_first_rank(part)) {
    const size_t item_bytes =
        (size_t)part->quantities[piece->part].channels.count * numerics_scalar_bytes(output_numerics(part));
    g_byte_array_append(((const FluidSamples *)part->source)->parts[output_grid(part)].scalars[piece->part],
                        piece->data, (guint)(piece->count * item_bytes));
    return;
  }
#pragma omp parallel for schedule(dynamic)
  for (size_t done = 0; done < piece->count; done += AT_ONCE)
    FOR_EACH_STRIP(strip, &part->region, piece->first + done, MIN(AT_ONCE, piece->count - done))
      store_strip(part, piece->part, &strip, piece->data, strip.place - piece->first);
}

void fluid_samples_queue(Output *output) {
  FOR_EACH_PART(part, output)
    for (int q = 0; q < part->quantity_count; q++)
      output_emit(part, part->cells, 0, part->cell_count, &part->quantities[q], q, take_values);
}

/* With these points a grid reaches across its interface, so no gap is left between two levels. */
static void fill_covered(const FluidSamples *samples, int index) {
  const CellRuns *covered = &samples->parts[index].covered;
  const SampleGrid *grid = &samples->field.grids[index];
  const SampledField finer = {samples->field.grids + index + 1, samples->field.count - index - 1};
  if (!covered->runs) return;
#pragma omp parallel for collapse(2) schedule(dynamic, 16)
  for (int z = covered->bounds.low[2]; z < covered->bounds.high[2]; z++)
    for (int y = covered->bounds.low[1]; y < covered->bounds.high[1]; y++)
      FOR_EACH_RUN(run, covered, y, z)
        for (int x = run->low; x < run->high; x++)
          for (int channel = 0; channel < grid->channels; channel++) {
            Vec value;
            const Vec point = vec_along(grid->origin, vec(x, y, z), grid->spacing);
            const bool is_known = sampler_at((Sampler){&finer, channel, 1}, point, &value) > 0.45;
            sample_grid_at(grid, x, y, z)[(size_t)channel * TILE_POINTS] = is_known ? (float)value.at[0] : NAN;
          }
}

const SampledField *fluid_samples_gather(FluidSamples *samples, const World *world) {
  FOR_EACH_PART(part, samples->output)
    for (int q = 0; q < part->quantity_count; q++) {
      const PartSamples *own = &samples->parts[output_grid(part)];
      size_t bytes, first = 0;
      g_autofree void *scalars = world_gather(world, own->scalars[q]->data, own->scalars[q]->len, &bytes);
      g_byte_array_set_size(own->scalars[q], 0);
      for (guint i = 0; i < own->others->len; first += g_array_index(own->others, Strip, i++).count)
        store_strip(part, q, &g_array_index(own->others, Strip, i), scalars, first);
    }
  for (int index = samples->field.count; world_rank(world) == 0 && index-- > 0;) fill_covered(samples, index);
  return &samples->field;
}
