#pragma once
#include "case/model.h"

/* The hook Model.take_bodies. */
bool moving_bodies_take(Case *c, Error *error);
