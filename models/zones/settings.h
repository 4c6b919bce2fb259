/* What a case says about its zones, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"
#include "models/zones/fan_curve.h"

extern const Model zones_model;

typedef enum { ZONE_POROUS, ZONE_SCREEN, ZONE_FAN } ZoneKind;

typedef struct {
  Body shape;
  ZoneKind kind;
  Vec permeability, inertial;
  double loss, open_area;
  Vec direction;
  double pressure_rise;
  const char *curve_path;
  FanCurve curve; /* it has no points if the rise is constant */
} Zone;

typedef struct {
  GPtrArray *zones;
} ZoneSettings;

static inline GPtrArray *case_zones(const Case *c) {
  return ((ZoneSettings *)c->model_settings[model_row(&zones_model)])->zones;
}
static inline const Zone *case_zone(const Case *c, guint index) { return case_zones(c)->pdata[index]; }

/* The model's hooks for the case file. */
extern const ModelKeys zones_keys[];
bool zones_check(Case *c, Error *error);
