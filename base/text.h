/* Numbers as text. */
#pragma once

/* Returned by value, so that it can stand in a printf's arguments. */
typedef struct {
  char text[40];
} NumberText;

/* The shortest text that reads back as the same double. */
NumberText number_text(double value);
