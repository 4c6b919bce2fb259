/* The private parts of a World. Only the files in comm/ include this header. */
#pragma once
#include <glib.h>
#include <mpi.h>
#include <stdbool.h>

typedef struct World World;
typedef struct Relay Relay;

struct World {
  MPI_Comm comm;
  int rank, size, node_rank, node_size;
  int node;          /* the first rank on this machine */
  int transport;     /* a Transport */
  GPtrArray *relays; /* the relays of other threads, which this world's thread serves */
  Relay *relay;      /* set only in a world from world_for_thread: its own relay */
};

typedef struct {
  enum { MESSAGE_REDUCE, MESSAGE_SCAN, MESSAGE_BROADCAST, MESSAGE_SEND, MESSAGE_RECEIVE } kind;
  void *data; /* holds the input, and receives the result */
  size_t count;
  MPI_Datatype type;
  MPI_Op operation;
  int peer; /* the other rank, or the root of a broadcast */
} Message;

/* Carries out a message and returns once it is complete. Any thread may call this on its own world. */
void world_pass(const World *world, Message message);
/* Waits as MPI_Waitall does, and serves the other threads' messages meanwhile. */
void world_wait(const World *world, int count, MPI_Request *requests);

/* Creates a relay, through which the thread that uses `server` passes another thread's messages on `comm`. */
Relay *relay_create(const World *server, MPI_Comm comm);
void relay_free(Relay *relay);
