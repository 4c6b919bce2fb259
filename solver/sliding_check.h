/* A wall stays in place, so its velocity must lie along it: any other part pumps fluid through it. */
#pragma once
#include "solver/setup.h"

/* Warns of moving faces and spinning bodies that do. Collective. */
void sliding_check(Setup *setup);
