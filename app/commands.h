/* The commands of the program. Each runs on all ranks, and prints from rank 0. */
#pragma once
#include "app/options.h"
#include "comm/world.h"

bool command_run(const Options *options, const World *world, Error *error);
bool command_check(const Options *options, const World *world, Error *error);
bool command_tunnel(const Options *options, const World *world, Error *error);
bool command_wind(const Options *options, const World *world, Error *error);
bool command_sweep(const Options *options, const World *world, Error *error);
bool command_converge(const Options *options, const World *world, Error *error);
bool command_permeability(const Options *options, const World *world, Error *error);
bool command_diffusivity(const Options *options, const World *world, Error *error);
bool command_drainage(const Options *options, const World *world, Error *error);
bool command_bench(const Options *options, const World *world, Error *error);
bool command_validate(const Options *options, const World *world, Error *error);
bool command_new(const Options *options, const World *world, Error *error);
bool command_help(const Options *options, const World *world, Error *error);
bool command_usage(const Options *options, const World *world, Error *error);
bool command_info(const Options *options, const World *world, Error *error);
