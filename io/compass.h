/* The sixteen points of the compass. */
#pragma once

/* Returns the degrees clockwise from north of a word such as SW, NNE or north-east, or NaN for any other text. */
double compass_degrees(const char *word);
