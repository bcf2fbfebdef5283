/* One run of the Python worker: finding it, talking to it, and what went wrong.
 * chordpath_plugin/vamp/channel.py describes the messages. */

#ifndef WORKER_H
#define WORKER_H

#include "platform.h"

enum { ERROR_BYTES = 512 };

/* All zeros is a worker that has not started. */
typedef struct {
    Child *child;
    double seconds_sent;     /* of audio */
    char error[ERROR_BYTES]; /* the run's first error, or empty */
} Worker;

void worker_start(Worker *worker);

/* Both move all the bytes or return false. They wait a bounded time, and not at all after an error. */
bool worker_send(Worker *worker, const void *bytes, size_t size);
bool worker_receive(Worker *worker, void *bytes, size_t size);

/* Reads the line that opens the reply. True if features follow. */
bool worker_succeeded(Worker *worker);

/* Stops the worker and keeps the message, unless there is one already. Returns false. */
bool worker_fail(Worker *worker, const char *format, ...) __attribute__((format(printf, 2, 3)));

void worker_stop(Worker *worker);

#endif
