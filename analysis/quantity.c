#include "analysis/quantity.h"

#include "case/keys.h"

/* A built-in quantity, before any statistic over time is applied to it. */
typedef struct {
  const char *name, *unit;
  int first, count, magnitude; /* its first Scalar, how many it has, and the Scalar of its magnitude or -1 */
  bool is_signed;
  const char *columns[MAX_CHANNELS];
} Base;

enum {
  VELOCITY,
  SPEED,
  PRESSURE,
  VORTICITY,
  Q_CRITERION,
  STRAIN_RATE,
  REYNOLDS_STRESS,
  VISCOSITY,
  CP,
  WALL_SHEAR,
  Y_PLUS,
  TAWSS,
  OSI,
  WALL_TEMPERATURE,
  HEAT_FLUX,
  TRANSFER_COEFFICIENT,
  RADIATED_FLUX,
  BASES
};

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
      "reynolds_stress_xz"}},
    {"viscosity", "Pa s", SCALAR_VISCOSITY, 1, SCALAR_VISCOSITY, false, {"viscosity"}},
    {"cp", "", SCALAR_DENSITY, 1, SCALAR_DENSITY, true, {"cp"}},
    {"wall_shear_stress",
     "Pa",
     SCALAR_WALL_SHEAR,
     3,
     -1,
     true,
     {"wall_shear_stress_x", "wall_shear_stress_y", "wall_shear_stress_z"}},
    {"y_plus", "", SCALAR_Y_PLUS, 1, SCALAR_Y_PLUS, false, {"y_plus"}},
    {"tawss", "Pa", SCALAR_WALL_SHEAR_SIZE, 1, -1, false, {"tawss"}},
    {"osi", "", SCALAR_WALL_SHEAR_SIZE, 1, -1, false, {"osi"}},
    {"temperature", "K", SCALAR_WALL_HEAT + PATCH_TEMPERATURE, 1, -1, false, {"T"}},
    {"heat_flux", "W/m²", SCALAR_WALL_HEAT + PATCH_HEAT_FLUX, 1, -1, true, {"heat_flux"}},
    {"heat_transfer_coefficient",
     "W/(m² K)",
     SCALAR_WALL_HEAT + PATCH_TRANSFER_COEFFICIENT,
     1,
     -1,
     false,
     {"heat_transfer_coefficient"}},
    {"radiated_flux", "W/m²", SCALAR_WALL_HEAT + PATCH_RADIATED_FLUX, 1, -1, true, {"radiated_flux"}}};

static const char *const prefixes[] = {
    [STATISTIC_NONE] = "",       [STATISTIC_MEAN] = "mean_", [STATISTIC_MAX] = "max_",
    [STATISTIC_COVARIANCE] = "", [STATISTIC_RMS] = "rms_",   [STATISTIC_MIN] = "min_"};

/* Returns the index of an accumulator, and adds it if it is new. All the quantities of the fluid together need 51
 * accumulators, and 4 more for each field of a model. */
static uint8_t accumulator_for(Averages *averages, Statistic statistic, uint8_t scalar, uint8_t partner) {
  for (int index = 0; index < averages->count; index++) {
    const Channel of = averages->accumulator[index].of;
    if (of.statistic == statistic && of.scalar == scalar && of.partner == partner) return (uint8_t)index;
  }
  Accumulator added = {{(uint8_t)statistic, scalar, partner, 0}, 0, 0};
  if (statistic == STATISTIC_COVARIANCE) {
    added.mean_index = accumulator_for(averages, STATISTIC_MEAN, scalar, scalar);
    added.partner_mean_index = accumulator_for(averages, STATISTIC_MEAN, partner, partner);
  }
  g_assert(averages->count < MAX_ACCUMULATORS);
  averages->accumulator[averages->count] = added;
  return (uint8_t)averages->count++;
}

static Channels base_channels(int base, bool as_scalar, int dimensions) {
  /* In 2D, the scalar vorticity is the signed z component. */
  if (as_scalar)
    return channels_of(base == VORTICITY && dimensions == 2 ? SCALAR_VORTICITY + 2 : bases[base].magnitude, 1);
  Channels channels = channels_of(bases[base].first, bases[base].count);
  for (int c = 3; c < channels.count; c++) { /* ParaView's order for a symmetric tensor */
    channels.channel[c].scalar = SCALAR_VELOCITY + (c == 4);
    channels.channel[c].partner = SCALAR_VELOCITY + 1 + (c > 3);
  }
  return channels;
}

static Quantity with_statistic(Quantity q, const char *name, Statistic statistic, Averages *averages) {
  q.prefix_length = strlen(prefixes[statistic]);
  if (statistic == STATISTIC_RMS) {
    q.offset = 0;
    q.is_signed = false;
  }
  g_snprintf(q.name, sizeof q.name, "%s%s", prefixes[statistic], name);
  for (int c = 0; c < q.channels.count && statistic != STATISTIC_NONE; c++) {
    Channel *channel = &q.channels.channel[c];
    channel->statistic = (uint8_t)statistic;
    channel->index = accumulator_for(averages, statistic == STATISTIC_RMS ? STATISTIC_COVARIANCE : statistic,
                                     channel->scalar, channel->partner);
  }
  return q;
}

static Quantity quantity_of_field(const ModelField *field, Statistic statistic, Averages *averages) {
  const Quantity q = {.unit = field->unit,
                      .columns = &field->column,
                      .channels = field_channels(field),
                      .scale = 1 / field->gain,
                      .offset = field->level};
  return with_statistic(q, field->name, statistic, averages);
}

static const ModelField *field_named(const Setup *setup, const char *name) {
  for (int k = 0; k < setup->field_count; k++)
    if (!g_ascii_strcasecmp(setup->fields[k].name, name)) return &setup->fields[k];
  return NULL;
}

static Quantity quantity_of_wall_heat(int base, Statistic statistic, const ModelField *temperature,
                                      Averages *averages) {
  const Quantity q = {.unit = bases[base].unit,
                      .columns = bases[base].columns,
                      .channels = channels_of(bases[base].first, 1),
                      .scale = 1,
                      .offset = base == WALL_TEMPERATURE ? temperature->level : 0,
                      .is_signed = bases[base].is_signed};
  return with_statistic(q, bases[base].name, statistic, averages);
}

static Quantity quantity_of(int base, Statistic statistic, bool as_scalar, const GridSetup *grid, Averages *averages) {
  if (base >= WALL_TEMPERATURE)
    return quantity_of_wall_heat(base, statistic, field_named(grid->whole, "temperature"), averages);
  const Units *units = &grid->numerics.units;
  const double dynamic = 0.5 * grid->c->fluid.density * pow(grid->c->reference.velocity, 2),
               pascals = units_pressure(units);
  const double speed = units_velocity(units), rate = 1 / units->time_step;
  const double scales[BASES] = {
      speed,       speed, pascals,     rate, rate * rate, rate, speed * speed, 3 * pascals / rate, pascals / dynamic,
      3 * pascals, 1,     3 * pascals, 1};
  const double offsets[BASES] = {
      [PRESSURE] = units->pressure_level, [CP] = (units->pressure_level - grid->whole->reference_pressure) / dynamic};
  const Quantity q = {.unit = bases[base].unit,
                      .columns = bases[base].columns,
                      .channels = base_channels(base, as_scalar, units->dimensions),
                      .scale = scales[base],
                      .offset = offsets[base],
                      .is_signed = bases[base].is_signed,
                      .needs_gradients = bases[base].first >= SCALAR_VORTICITY && base < VISCOSITY};
  if (base < TAWSS) return with_statistic(q, bases[base].name, statistic, averages);
  /* TAWSS and OSI are means over time by definition, so their names have no prefix. */
  Quantity mean = with_statistic(q, "", STATISTIC_MEAN, averages);
  mean.prefix_length = 0;
  g_strlcpy(mean.name, bases[base].name, sizeof mean.name);
  for (uint8_t k = SCALAR_WALL_SHEAR; k < SCALAR_WALL_SHEAR + 3 && base == OSI; k++)
    accumulator_for(averages, STATISTIC_MEAN, k, k);
  if (base == OSI) mean.channels.channel[0].statistic = STATISTIC_OSCILLATION;
  return mean;
}

/* The heat on walls needs a temperature. In the fluid, a field of the same name comes first. */
static bool is_offered(int base, Statistic statistic, QuantityUse use, const Setup *setup) {
  if (!prefixes[statistic] || (statistic == STATISTIC_COVARIANCE) != (base == REYNOLDS_STRESS)) return false;
  if (base == TAWSS || base == OSI) return statistic == STATISTIC_NONE;
  if (base == VISCOSITY) return !field_named(setup, bases[base].name);
  if (base < WALL_TEMPERATURE || base >= BASES) return true;
  return field_named(setup, "temperature") && (use == ON_SURFACE || !field_named(setup, bases[base].name));
}

bool quantity_parse(Quantity *quantity, const char *name, QuantityUse use, const GridSetup *grid, Averages *averages,
                    const Node *node, Error *error) {
  const bool as_scalar = use == AS_SCALAR;
  g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(32, g_free, true);
  for (int base = 0; base < BASES + grid->whole->field_count; base++)
    for (int statistic = STATISTIC_NONE; statistic <= STATISTIC_MIN; statistic++) {
      if (!is_offered(base, (Statistic)statistic, use, grid->whole)) continue;
      g_ptr_array_add(known,
                      g_strconcat(prefixes[statistic],
                                  base < BASES ? bases[base].name : grid->whole->fields[base - BASES].name, NULL));
      if (g_ascii_strcasecmp(name, known->pdata[known->len - 1])) continue;
      const bool on_walls = base >= CP && base < BASES;
      if (base != PRESSURE && on_walls != (use == ON_SURFACE))
        return node_fail(node, NULL, error, "%s is %s", name,
                         on_walls
                             ? "known only on walls; use an output of type \"surface\""
                             : "not known on a surface; use cp, pressure, wall_shear_stress, y_plus, tawss or osi, "
                               "or with heat: temperature, heat_flux, heat_transfer_coefficient or radiated_flux");
      if (as_scalar && base < BASES && bases[base].magnitude < 0)
        return node_fail(node, NULL, error, "%s is not one number; use rms_speed", name);
      *quantity = base >= BASES ? quantity_of_field(&grid->whole->fields[base - BASES], (Statistic)statistic, averages)
                                : quantity_of(base, (Statistic)statistic, as_scalar, grid, averages);
      return true;
    }
  const char *nearest = nearest_word(name, (const char *const *)known->pdata);
  if (nearest) return node_fail(node, NULL, error, "\"%s\" is not a quantity; did you mean \"%s\"?", name, nearest);
  return node_fail(node, NULL, error, "\"%s\" is not a quantity; `whorl help quantities` lists them", name);
}

bool channel_is_magnitude(Channel channel) {
  return channel.scalar == SCALAR_SPEED || channel.scalar == SCALAR_STRAIN_RATE || channel.scalar == SCALAR_VISCOSITY ||
         channel.statistic == STATISTIC_RMS ||
         (channel.statistic == STATISTIC_COVARIANCE && channel.scalar == channel.partner);
}

Quantity quantity_of_mask(Scalar which) {
  return (Quantity){.name = "solid", .unit = "", .channels = channels_of(which, 1), .scale = 1};
}
