/* The motion of a rigid body, on the host, in the lattice units of its grid. Every rank finds the same. */
#pragma once
#include "models/moving_bodies/settings.h"
#include "models/moving_bodies/surface.h"
#include "numerics/numerics.h"

/* The formulas of a driven body. These alone are in SI units. */
typedef struct {
  Formula *displacement[3], *rate;
} Drive;

Drive drive_create(const BodyMotion *motion);
void drive_free(Drive *drive);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drive, drive_free)
Vec drive_displacement(const Drive *drive, double time);
double drive_rate(const Drive *drive, double time);

/* What stays the same during a run. */
typedef struct {
  const BodyMotion *motion;
  const Numerics *numerics;
  Drive drive;
  Solid solid;
  Vec pivot;             /* at the start: the centre of the spin, of the hinge, or else of the solid */
  Vec axis;              /* of the spin or the hinge, or else z */
  Bounds reach;          /* about the pivot */
  unsigned free_axes;    /* as BodyMotion.free.axes */
  double radius, extent; /* the greatest distances from the axis and from the pivot */
  double density;
  bool floats_on_lattice; /* gravity acts on the fluid too, so the load on the surface includes the buoyancy */
} RigidBody;

/* Fails if the surface is not closed. */
bool rigid_create(RigidBody *body, const Case *c, const BodyMotion *motion, const Numerics *numerics,
                  const BodySurface *surface, Error *error);

/* Where a body is halfway through a step, and how it moves. */
typedef struct {
  Vec pivot, axes[3]; /* the axes of the body's frame, which at the start are the lattice's */
  Vec turned;         /* the integral of the spin */
  Vec velocity, spin;
} Placement;

/* All doubles, so checkpoints store it as it is. */
typedef struct {
  Placement before, now, next;             /* of the last step, of the one to come, and of the one after it */
  Vec force[2], torque[2];                 /* the fluid's in the last two steps; the torque is about the pivot */
  Vec slipped_force[2], slipped_torque[2]; /* see BodyCell.slipped; smoothed once and twice, in the body's frame */
  Vec acceleration, angular_acceleration;
  double wetted; /* the area that its links cover */
} RigidState;

RigidState rigid_start(const RigidBody *body);
/* Moves on to the next step. A free body's velocity follows from the loads of the last, and contacts may then change
 * it. */
void rigid_advance(const RigidBody *body, RigidState *state, Vec gravity);
/* Finds the place in the step after that, once `steps` have been taken. */
void rigid_plan_next(const RigidBody *body, RigidState *state, int64_t steps);

/* The fluid's load, as the mean of the last two steps. */
Vec rigid_force(const RigidBody *body, const RigidState *state);
Vec rigid_torque(const RigidBody *body, const RigidState *state);

/* Returns a bound on how far any point of the surface moves in the next step. */
double rigid_travel(const RigidBody *body, const RigidState *state);

BodyFrame rigid_frame(const RigidBody *body, const Placement *placement);
/* Returns where a point of the body's starting place has gone. */
Vec rigid_place(const RigidBody *body, const Placement *placement, Vec point);

/* How a body yields to impulses along each axis, and about each. A driven body does not. */
typedef struct {
  Vec sliding, turning[3];
} Mobility;

typedef struct {
  Vec velocity, spin;
} Response;

Mobility rigid_mobility(const RigidBody *body, const RigidState *state);
Response mobility_response(const Mobility *mobility, Vec arm, Vec impulse);
