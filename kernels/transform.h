/* PARALLEL_TRANSFORM(name, In, Out, function) defines name(stream, count, in, out), which sets out[i] =
 * function(in[i]). Include a back end's launch header first. */
#pragma once

#define PARALLEL_TRANSFORM(name, In, Out, function)                                                                    \
  typedef In name##_in;                                                                                                \
  typedef Out name##_out;                                                                                              \
  typedef struct {                                                                                                     \
    const name##_in *in;                                                                                               \
    name##_out *out;                                                                                                   \
  } name##_arguments;                                                                                                  \
  OPERATOR void name##_item(const name##_arguments *a, size_t item) { a->out[item] = function(a->in[item]); }          \
  PARALLEL_FOR(name##_all, name##_arguments, name##_item)                                                              \
  static void name(Stream stream, size_t count, const name##_in *in, name##_out *out) {                                \
    const name##_arguments a = {in, out};                                                                              \
    name##_all(stream, count, &a);                                                                                     \
  }
