/* Lets other threads communicate through the one thread that calls MPI. Only one does, since an MPI library that must
 * serve several threads may give up the fast network.
 *
 * Another thread leaves its message in a Relay and sleeps. The MPI thread passes the message on whenever it is waiting
 * itself. It never blocks inside MPI, because the rank that it waits for may be waiting for that very message. */
#include "comm/world.h"
#include "comm/world_mpi.h"

struct Relay {
  const World *server;
  MPI_Comm comm;
  MPI_Request request; /* MPI_REQUEST_NULL until the message is under way */
  const Message *_Atomic waiting;
  GMutex lock;
  GCond passed;
};

Relay *relay_create(const World *server, MPI_Comm comm) {
  Relay *relay = g_new0(Relay, 1);
  *relay = (Relay){server, comm, MPI_REQUEST_NULL};
  g_mutex_init(&relay->lock);
  g_cond_init(&relay->passed);
  g_ptr_array_add(server->relays, relay);
  return relay;
}

void relay_free(Relay *relay) {
  g_ptr_array_remove(relay->server->relays, relay);
  g_mutex_clear(&relay->lock);
  g_cond_clear(&relay->passed);
  g_free(relay);
}

static void start(const Message *m, MPI_Comm comm, MPI_Request *request) {
  const int count = (int)m->count;
  switch (m->kind) {
  case MESSAGE_REDUCE: MPI_Iallreduce(MPI_IN_PLACE, m->data, count, m->type, m->operation, comm, request); break;
  case MESSAGE_SCAN: MPI_Iscan(MPI_IN_PLACE, m->data, count, m->type, m->operation, comm, request); break;
  case MESSAGE_BROADCAST: MPI_Ibcast(m->data, count, m->type, m->peer, comm, request); break;
  case MESSAGE_SEND: MPI_Isend(m->data, count, m->type, m->peer, 0, comm, request); break;
  case MESSAGE_RECEIVE: MPI_Irecv(m->data, count, m->type, m->peer, 0, comm, request); break;
  }
}

/* Starts or tests the waiting message, and wakes its thread once the message is complete. */
static void serve(Relay *relay) {
  const Message *message = relay->waiting;
  if (!message) return;
  if (relay->request == MPI_REQUEST_NULL) start(message, relay->comm, &relay->request);
  int is_done;
  MPI_Test(&relay->request, &is_done, MPI_STATUS_IGNORE);
  if (!is_done) return;
  g_mutex_lock(&relay->lock);
  relay->waiting = NULL;
  g_cond_signal(&relay->passed);
  g_mutex_unlock(&relay->lock);
}

void world_serve(const World *world) {
  for (guint i = 0; i < world->relays->len; i++) serve(world->relays->pdata[i]);
}

void world_wait(const World *world, int count, MPI_Request *requests) {
  for (int is_done = false; !is_done;) {
    world_serve(world);
    MPI_Testall(count, requests, &is_done, MPI_STATUSES_IGNORE);
  }
}

void world_pass(const World *world, Message message) {
  if (world->size == 1) return;
  Relay *relay = world->relay;
  if (!relay) {
    MPI_Request request;
    start(&message, world->comm, &request);
    world_wait(world, 1, &request);
    return;
  }
  g_mutex_lock(&relay->lock);
  relay->waiting = &message;
  while (relay->waiting) g_cond_wait(&relay->passed, &relay->lock);
  g_mutex_unlock(&relay->lock);
}
