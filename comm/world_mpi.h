/* The inside of a World, for this folder alone. */
#pragma once
#include <glib.h>
#include <mpi.h>

#include "comm/world.h"

typedef struct Relay Relay;

struct World {
  MPI_Comm comm;
  int rank, size, node_rank, node_size;
  int node; /* the first rank on this machine */
  Transport transport;
  GPtrArray *relays; /* that this world's thread serves */
  Relay *relay;      /* or, in another thread's world, its own */
};

typedef struct {
  enum { MESSAGE_REDUCE, MESSAGE_SCAN, MESSAGE_BROADCAST, MESSAGE_SEND, MESSAGE_RECEIVE } kind;
  void *data; /* in and out */
  size_t count;
  MPI_Datatype type;
  MPI_Op operation;
  int peer; /* or the root */
} Message;

/* Returns once it is complete, on whichever thread has the world. */
void world_pass(const World *world, Message message);
/* MPI_Waitall, which serves the other threads meanwhile. */
void world_wait(const World *world, int count, MPI_Request *requests);

/* Whatever `server`'s thread has to do for another thread's world. */
Relay *relay_create(const World *server, MPI_Comm comm);
void relay_free(Relay *relay);
