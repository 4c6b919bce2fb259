#pragma once
#include <stdlib.h>
#define TUNE(name, value) (getenv("T_" name) ? atof(getenv("T_" name)) : (value))
