/* Turns a scan and the flags of `permeability` into the settings of a case. */
#pragma once
#include "app/options.h"

/* Adds the settings to the array, each as KEY=VALUE. Collective. */
bool scan_case_settings(const Options *options, const World *world, GPtrArray *settings, Error *error);
