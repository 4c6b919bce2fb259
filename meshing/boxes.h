/* Covers scattered places with a few boxes, and measures boxes that overlap. All lengths are in m. */
#pragma once
#include "case/case.h"

/* Returns the part of a box that lies within the domain. */
Bounds box_in_domain(const Case *c, Bounds box);
/* Returns the volume of that part. */
double volume_in_domain(const Case *c, Bounds box);
/* Returns the volume within the domain that any of the boxes covers. */
double volume_of_union(const Case *c, const GArray *boxes);

/* Returns at most `most` Bounds, one of which holds each of the `places`. It reorders the places. */
GArray *boxes_around(const Case *c, GArray *places, guint most);

static inline GArray *boxes_create(void) { return g_array_new(false, false, sizeof(Bounds)); }
static inline Bounds boxes_at(const GArray *boxes, guint index) { return g_array_index(boxes, Bounds, index); }
static inline void boxes_add(GArray *boxes, Bounds box) { g_array_append_val(boxes, box); }
