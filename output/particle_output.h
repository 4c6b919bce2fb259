/* Writes a group of a model's particles as VTK vertices, in the order of their ids. */
#pragma once
#include "output/output.h"

enum { MAX_PARTICLE_ARRAYS = 4, MAX_PARTICLE_NUMBERS = 8 };

/* One particle as a file shows it, in SI units. */
typedef struct {
  Vec position, velocity;
  double more[MAX_PARTICLE_NUMBERS]; /* the components of the source's own arrays, in turn */
} ParticleValues;

/* Records on the device, in a layout that only their model knows. */
typedef struct {
  const void *on_device;
  size_t count;
} ParticleRecords;

typedef struct {
  Named is;
  guint group;  /* the model's own number for it */
  double every; /* in s; 0 for the default */
  size_t record_bytes, usual_records;
  VtkArray arrays[MAX_PARTICLE_ARRAYS]; /* besides `velocity` and `id`; unused entries have no name */
  ParticleRecords (*records)(const Lattice *lattice, guint group); /* this rank's share of one grid */
  /* The writer's thread calls these two on copies of the records. A particle
   * whose id is negative is left out. */
  int64_t (*id)(const GridSetup *grid, const void *record);
  ParticleValues (*values)(const GridSetup *grid, const void *record, double time);
} ParticleSource;

extern const OutputKind particle_output;
