/* Finds the bodies whose boundary layers stay laminar, although the case has the wall model. */
#pragma once
#include "setup/setup.h"

/* Sets Body.is_laminar, and gives a reason for each such body. */
void laminar_bodies_find(Setup *setup, const Scene *scene);
