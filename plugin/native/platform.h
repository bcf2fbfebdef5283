/* What differs between systems: where the library lies, and the child process with its channel.
 * Paths are UTF-8 on Windows. */

#ifndef PLATFORM_H
#define PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#ifdef _WIN32
#define EXPORTED __declspec(dllexport)
#else
#define EXPORTED __attribute__((visibility("default")))
#endif

#define PATH_BYTES 4096
#define CHANNEL_BYTES (1 << 20)
#define WAIT_MILLISECONDS 100

typedef struct Child Child;

/* This library's own file, with links resolved. */
bool library_path(char path[PATH_BYTES]);

FILE *open_for_reading(const char *path);

/* Runs `python -I script`, or returns NULL. The child's standard input is a channel in both
 * directions, and whatever it prints goes to the host's standard error. */
Child *child_start(const char *python, const char *script);

/* Writes or reads some of the bytes, waiting WAIT_MILLISECONDS at most.
 * Returns how many, or -1 once the child has gone. After 0, repeat the call or stop the child. */
long child_transfer(Child *child, bool writing, char *bytes, size_t size);

/* Ends the child if it still runs, and frees it. */
void child_stop(Child *child);

#endif
