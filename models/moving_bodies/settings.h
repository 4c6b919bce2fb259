/* What a case says about bodies that move, in SI units. settings.c describes each key. */
#pragma once
#include "case/model.h"

extern const Model moving_bodies_model;

typedef struct {
  Expression displacement[3];
  struct {
    double density, mass, stiffness, damping, friction;
    unsigned axes; /* a bit for each of x, y, z, rx, ry and rz */
    struct {
      Vec center, axis;
    } hinge;
  } free;
  /* These are set once the body is known to move. */
  const Body *body;
  Vec stream;         /* the velocity of the open stream that it lies in, or zero */
  Vec velocity, spin; /* of a driven body, when it is fastest */
} BodyMotion;

typedef struct {
  GPtrArray *motions; /* BodyMotion: one for each body of the file */
  bool has_taken;
} MotionSettings;

static inline MotionSettings *motion_settings(const Case *c) {
  return c->model_settings[model_row(&moving_bodies_model)];
}

static inline bool motion_is_free(const BodyMotion *m) { return node_given(m->body->is.node, "free"); }
static inline bool motion_is_hinged(const BodyMotion *m) { return node_given(m->body->is.node, "free.hinge"); }
static inline bool motion_spins(const BodyMotion *m) { return node_given(m->body->is.node, "spin"); }

/* Whether its keys alone say that it moves. A constant spin moves a body only if that is not round. */
bool body_is_told_to_move(const Body *body);
/* Returns the motions of the bodies that move, in the order of the case. The caller frees the list. */
GPtrArray *moving_motions(const Case *c);

/* The model's hooks for the case file. */
extern const ModelKeys moving_bodies_keys[];
bool moving_bodies_check(Case *c, Error *error);
