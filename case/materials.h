/* The properties of air and of water, for the keys that a case leaves out. */
#pragma once
#include "case/case.h"

/* Before the tree is read: adds an empty `heat` to a case that has a material and gives a temperature or watts. */
void material_imply_heat(Node *root);
/* Fills in the fluid's properties and notes them as defaults. Fails if one that is needed is missing. */
bool case_apply_material(Case *c, Error *error);
