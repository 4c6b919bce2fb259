#include "analysis/quantity.h"

#include "case/keys.h"

typedef struct {
  const char *name, *unit;
  int first, count, length; /* its scalars, and the one that stands for it alone */
  bool is_signed;
  const char *columns[MAX_CHANNELS];
} Base;

enum { VELOCITY, SPEED, PRESSURE, VORTICITY, Q_CRITERION, STRAIN_RATE, REYNOLDS_STRESS, BASES };

static const Base bases[BASES] = {
    {"velocity", "m/s", SCALAR_VELOCITY, 3, SCALAR_SPEED, false, {"ux", "uy", "uz"}},
    {"speed", "m/s", SCALAR_SPEED, 1, SCALAR_SPEED, false, {"speed"}},
    {"pressure", "Pa", SCALAR_DENSITY, 1, SCALAR_DENSITY, true, {"p"}},
    {"vorticity",
     "1/s",
     SCALAR_VORTICITY,
     3,
     SCALAR_VORTICITY_SIZE,
     true,
     {"vorticity_x", "vorticity_y", "vorticity_z"}},
    {"q_criterion", "1/s²", SCALAR_Q_CRITERION, 1, SCALAR_Q_CRITERION, true, {"q_criterion"}},
    {"strain_rate", "1/s", SCALAR_STRAIN_RATE, 1, SCALAR_STRAIN_RATE, false, {"strain_rate"}},
    {"reynolds_stress",
     "m²/s²",
     SCALAR_VELOCITY,
     6,
     -1,
     false,
     {"reynolds_stress_xx", "reynolds_stress_yy", "reynolds_stress_zz", "reynolds_stress_xy", "reynolds_stress_yz",
      "reynolds_stress_xz"}}};

static const char *const prefixes[] = {[STATISTIC_NONE] = "",
                                       [STATISTIC_MEAN] = "mean_",
                                       [STATISTIC_MAX] = "max_",
                                       [STATISTIC_COVARIANCE] = "",
                                       [STATISTIC_RMS] = "rms_"};

/* Finds or adds it. All the quantities together need 39. */
static uint8_t accumulator_for(Averages *averages, Statistic statistic, uint8_t scalar, uint8_t partner) {
  for (int slot = 0; slot < averages->count; slot++) {
    const Channel of = averages->accumulator[slot].of;
    if (of.statistic == statistic && of.scalar == scalar && of.partner == partner) return (uint8_t)slot;
  }
  Accumulator added = {{(uint8_t)statistic, scalar, partner, 0}, 0, 0};
  if (statistic == STATISTIC_COVARIANCE) {
    added.mean_slot = accumulator_for(averages, STATISTIC_MEAN, scalar, scalar);
    added.partner_mean_slot = accumulator_for(averages, STATISTIC_MEAN, partner, partner);
  }
  g_assert(averages->count < MAX_ACCUMULATORS);
  averages->accumulator[averages->count] = added;
  return (uint8_t)averages->count++;
}

static Channels base_channels(int base, bool as_scalar, int dimensions) {
  /* In a plane, the vorticity is its z component, sign and all. */
  if (as_scalar)
    return channels_of(base == VORTICITY && dimensions == 2 ? SCALAR_VORTICITY + 2 : bases[base].length, 1);
  Channels channels = channels_of(bases[base].first, bases[base].count);
  for (int c = 3; c < channels.count; c++) { /* ParaView's order for a symmetric tensor */
    channels.channel[c].scalar = SCALAR_VELOCITY + (c == 4);
    channels.channel[c].partner = SCALAR_VELOCITY + 1 + (c > 3);
  }
  return channels;
}

static Quantity quantity_of(int base, Statistic statistic, bool as_scalar, const Units *units, Averages *averages) {
  const double speed = units_velocity(units), rate = 1 / units->time_step;
  const double scales[BASES] = {speed, speed, units_pressure(units), rate, rate * rate, rate, speed * speed};
  Quantity q = {.unit = bases[base].unit,
                .columns = bases[base].columns,
                .prefix_length = strlen(prefixes[statistic]),
                .channels = base_channels(base, as_scalar, units->dimensions),
                .scale = scales[base],
                .offset = base == PRESSURE && statistic != STATISTIC_RMS ? units->pressure_level : 0,
                .is_signed = bases[base].is_signed && statistic != STATISTIC_RMS,
                .needs_gradients = bases[base].first >= SCALAR_VORTICITY};
  g_snprintf(q.name, sizeof q.name, "%s%s", prefixes[statistic], bases[base].name);
  for (int c = 0; c < q.channels.count && statistic != STATISTIC_NONE; c++) {
    Channel *channel = &q.channels.channel[c];
    channel->statistic = (uint8_t)statistic;
    channel->slot = accumulator_for(averages, statistic == STATISTIC_RMS ? STATISTIC_COVARIANCE : statistic,
                                    channel->scalar, channel->partner);
  }
  return q;
}

bool quantity_parse(Quantity *quantity, const char *name, bool as_scalar, const Units *units, Averages *averages,
                    const Node *node, Error *error) {
  g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(32, g_free, true);
  for (int base = 0; base < BASES; base++)
    for (int statistic = STATISTIC_NONE; statistic <= STATISTIC_RMS; statistic++) {
      if ((statistic == STATISTIC_COVARIANCE) != (base == REYNOLDS_STRESS)) continue;
      g_ptr_array_add(known, g_strconcat(prefixes[statistic], bases[base].name, NULL));
      if (g_ascii_strcasecmp(name, known->pdata[known->len - 1])) continue;
      if (as_scalar && bases[base].length < 0)
        return node_fail(node, NULL, error, "%s is not one number; use rms_speed", name);
      *quantity = quantity_of(base, (Statistic)statistic, as_scalar, units, averages);
      return true;
    }
  const char *nearest = nearest_word(name, (const char *const *)known->pdata);
  if (nearest) return node_fail(node, NULL, error, "\"%s\" is not a quantity; did you mean \"%s\"?", name, nearest);
  return node_fail(node, NULL, error, "\"%s\" is not a quantity; `whorl help quantities` lists them", name);
}

Quantity quantity_of_mask(Scalar which) {
  return (Quantity){.name = "solid", .unit = "", .channels = channels_of(which, 1), .scale = 1};
}
