/* Finds the bodies that are ground, and maps their height. */
#pragma once
#include "case/case.h"

bool terrain_find(Case *c, Error *error);
