/* What a case says about heat and species, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"
#include "models/heat/kernels.h"
#include "models/heat/solids/conductor.h"
#include "setup/setup.h"

extern const Model heat_model;

/* A number or a formula for the temperature, and then one for each species. */
typedef struct {
  Expression of[MAX_ADVECTED];
} Amounts;

/* What a boundary or a body imposes: fixed values, or fluxes into the fluid. Or it gains the flux
 * transfer (ambient - T)   from its surroundings. */
typedef struct {
  Amounts fixed, flux;
  Expression transfer, ambient;
  double emissivity;
} Exchange;

/* Returns the temperature that a surface is held at or drawn to, or NULL. */
static inline const Expression *exchange_temperature(const Exchange *exchange) {
  return exchange->transfer.node ? &exchange->ambient : exchange->fixed.of[0].node ? exchange->fixed.of : NULL;
}
static inline bool exchange_passes_heat(const Exchange *exchange) {
  return exchange_temperature(exchange) || exchange->flux.of[0].node;
}
/* Evaluates `formula`, which is the exchange's `transfer`, at a point in m. It refuses a negative value. */
double exchange_transfer_at(const Exchange *exchange, Formula *formula, Vec point, Error *error);

typedef struct {
  Named is;
  double diffusivity, turbulent_schmidt;
  Expression initial;
  bool age, residence_time;
  double release;     /* in s */
  char step_text[48]; /* the formula of `step` */
  Expression step;    /* what flows in, for a residence time */
} Species;

typedef struct {
  Body shape;
  Exchange exchange; /* its `flux` is what the whole source adds per second */
} Source;

/* A quantity's gain scales the greatest value that the case imposes to about this. */
#define ADVECTED_REACH (1.0 / 32)

/* One quantity that the flow carries. Its lattice holds the quantity less `level`, in the quantity's own unit. */
typedef struct {
  const char *name, *column; /* its name as an output quantity, and its name in results and tables */
  int amount_index;          /* its index in Amounts: 0 for the temperature */
  Expression initial;
  double diffusivity, eddy_share; /* in lattice units */
  double level;                   /* the reference temperature in K, or 0 for a species */
  double gain;                    /* see FieldView */
  double capacity; /* the amount per m³ for each unit of the quantity: J/(m³ K) for heat if it is known, or else 1 */
  bool is_bounded; /* carried by models/heat/upwind.h, and not by a collision */
  bool is_age;
  ValueRange range; /* of the initial and the fixed values */
} Advected;

typedef struct {
  Advected of[MAX_ADVECTED];
  int count;
  Vec buoyancy;                      /* the acceleration for each kelvin, in lattice units */
  double temperature_difference;     /* in K, for Nusselt numbers; 0 if only heat fluxes and sources make one */
  double start_temperature;          /* the mean at the start, in K */
  double least_temperature;          /* of the initial and the fixed ones, in K */
  double plume_length, plume_factor; /* see AdvectionView */
} AdvectedSet;

/* That of paint, plastic, plaster and glass. It applies in a case that radiates, to a surface that gives none. */
#define USUAL_EMISSIVITY 0.9

enum { SOLIDS_STEADY, SOLIDS_TRANSIENT };

typedef struct {
  double diffusivity, expansion, reference_temperature, heat_capacity, turbulent_prandtl;
  double temperature_difference;
  Expression initial_temperature;
  GPtrArray *species, *sources;
  GPtrArray *on_boundaries, *on_bodies; /* an Exchange for each, in the case's order */
  GPtrArray *conductors;                /* a Conductor for each body */
  int solids;
  const Node *radiates; /* the first `emissivity` of the case, or NULL */
  AdvectedSet advected; /* in the units of level 0, once the numerics are chosen */
} HeatSettings;

static inline HeatSettings *heat_settings(const Case *c) { return c->model_settings[model_row(&heat_model)]; }
static inline const Species *case_species(const Case *c, guint index) {
  return heat_settings(c)->species->pdata[index];
}
static inline const Source *case_source(const Case *c, guint index) { return heat_settings(c)->sources->pdata[index]; }
static inline const Exchange *boundary_exchange(const Case *c, guint index) {
  return heat_settings(c)->on_boundaries->pdata[index];
}
static inline const Exchange *body_exchange(const Case *c, const Body *body) {
  return heat_settings(c)->on_bodies->pdata[body->index];
}
static inline const Conductor *body_conductor(const Case *c, const Body *body) {
  return heat_settings(c)->conductors->pdata[body->index];
}
/* The wall that no boundary names is insulated. */
static inline const Exchange *surface_exchange(const Case *c, const Surface *surface) {
  static const Exchange insulated;
  guint index;
  if (surface->body) return body_exchange(c, surface->body);
  return g_ptr_array_find(c->boundaries, surface->boundary, &index) ? boundary_exchange(c, index) : &insulated;
}
static inline bool case_has_heat(const Case *c) { return heat_settings(c)->diffusivity > 0; }
static inline bool case_radiates(const Case *c) { return heat_settings(c)->radiates; }
static inline bool case_has_heat_capacity(const Case *c) { return heat_settings(c)->heat_capacity > 0; }

static inline bool advected_is_heat(const Advected *advected) { return advected->amount_index == 0; }
static inline const char *advected_unit(const Advected *advected) {
  return advected->is_age ? "s" : advected->amount_index ? "amount/m³" : "K";
}
/* Returns NULL for the temperature. */
static inline Species *advected_species(const Case *c, const Advected *advected) {
  return advected->amount_index ? heat_settings(c)->species->pdata[advected->amount_index - 1] : NULL;
}

/* Whether this is the name of a quantity of heat on walls, or of a statistic of one. It may be NULL. */
bool names_heat(const char *quantity);

/* The model's hooks for the case file. */
extern const ModelKeys heat_model_keys[];
void heat_imply_keys(Node *root);
bool heat_check(Case *c, Error *error);
const char *heat_free_on_resuming(const Case *c);
