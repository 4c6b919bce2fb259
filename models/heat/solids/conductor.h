/* What a case says about a body that conducts heat, in SI units. conductor.c describes each key. */
#pragma once
#include "case/keys.h"

typedef struct {
  Vec conductivity; /* 0 for a body that does not conduct */
  double density, heat_capacity;
  Expression power;
  int material;
} Conductor;

extern const Key conductor_keys[];

/* Lets a body's material have its other usual spelling. */
void conductor_respell(Node *body);
/* Fills in what the material gives, and refuses what cannot work. */
bool conductor_check(Case *c, Body *body, Conductor *conductor, bool is_transient, Error *error);
