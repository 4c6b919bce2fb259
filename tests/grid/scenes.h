/* A case and its bodies, without a solver. */
#pragma once
#include "case/read.h"
#include "geometry/scene.h"
#include "tests/support.h"

/* Reads a domain, bodies and regions, and adds the rest that a case needs. */
static inline Case *case_of_geometry(const char *geometry) {
  g_autofree char *text = g_strconcat("fluid = { density = 1; kinematic_viscosity = 0.1; };"
                                      "reference = { velocity = 1; length = 1; }; time = { steps = 0; };",
                                      geometry, NULL);
  Error error = {0};
  Case *c = case_from_text("case.cfg", text, NULL, &error);
  assert_string_equal(error.message, "");
  return c;
}

static inline Units units_of_case(const Case *c) {
  return (Units){.spacing = c->domain.spacing, .time_step = 1, .density = 1, .dimensions = c->dimensions};
}

static inline Scene *scene_of_level(const Case *c, int level) {
  const Units root = units_of_case(c), units = units_of_level(&root, level);
  g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
  Error error = {0};
  Scene *scene = scene_create(c, &units, warnings, &error);
  assert_string_equal(error.message, "");
  return scene;
}
