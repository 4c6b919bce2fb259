#include "output/pictures/phase_samples.h"

#include "analysis/phase.h"

#define LEAST_SHARE 1e-4F /* a cell with less liquid is gas */

static bool has_moving_bodies(const Output *output) { return output_setup(output)->c->moving_bodies->len; }

void phase_samples_add(Output *output) {
  output->quantities[output->quantity_count++] = quantity_of_phase(output_setup(output)->c);
  if (has_moving_bodies(output)) output->quantities[output->quantity_count++] = quantity_of_mask(SCALAR_SOLID);
}

bool phase_samples_show_first_fluid(const Output *output) {
  const Node *node = output->spec->is.node;
  return case_phase_is_lighter(output_setup(output)->c) && !(node && node_given(node, "show"));
}

/* `where` has a flag for each point of the tile. */
static void blank_tile(float *tile, Sampler sampler, const bool *where) {
  for (float *numbers = tile + (size_t)sampler.first * TILE_POINTS; sampler.count--; numbers += TILE_POINTS)
    for (int i = 0; i < TILE_POINTS; i++) numbers[i] = where[i] ? NAN : numbers[i];
}

Sampler phase_samples_blank(const Output *output, const SampledField *field) {
  const int last = output->quantity_count - 1 - has_moving_bodies(output);
  const Sampler share = output_sampler(output, field, last);
  const SampleGrid *grid = field->grids;
  const bool shows_first = phase_samples_show_first_fluid(output);
#pragma omp parallel for
  for (uint32_t slot = 0; slot < grid->used; slot++) {
    float *tile = grid->values + (size_t)slot * (size_t)grid->channels * TILE_POINTS;
    float *shares = tile + (size_t)share.first * TILE_POINTS;
    bool is_covered[TILE_POINTS], is_empty[TILE_POINTS];
    for (int i = 0; i < TILE_POINTS; i++) {
      if (shows_first) shares[i] = 1 - shares[i];
      is_covered[i] = has_moving_bodies(output) && shares[TILE_POINTS + i] > 0;
      is_empty[i] = is_covered[i] || shares[i] < LEAST_SHARE;
    }
    for (int q = 0; q <= last; q++) {
      if (output->quantities[q].channels.channel[0].statistic != STATISTIC_NONE) continue;
      blank_tile(tile, output_sampler(output, field, q),
                 quantity_ends_at_gas(&output->quantities[q], output_setup(output)->c) ? is_empty : is_covered);
    }
  }
  return share;
}

PhaseShape phase_samples_shape(const Output *output, Sampler share, double value, Bounds within) {
  const Case *c = output_setup(output)->c;
  return (PhaseShape){share, value, case_has_free_surface(c) && value == 0.5, c->dimensions, within};
}
