/* The CUDA back end. */
#pragma once
#include "lattice/backend.h"

/* These exist only in a build with the CUDA toolkit, which defines WHORL_CUDA. */
extern const Backend cuda_backend;
extern const Utilities cuda_utilities;
