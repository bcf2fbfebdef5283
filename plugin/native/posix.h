/* What posix.c needs from linux.c or macos.c. Writing to a dead child must not raise SIGPIPE in
 * the host, and no other child may inherit a socket; each system has its own way to say so. */

#ifndef POSIX_H
#define POSIX_H

#include <spawn.h>
#include <stdbool.h>

extern const int SEND_FLAGS;
extern const short SPAWN_FLAGS;

bool socket_pair(int ends[2]);
/* The child must keep none of the host's files open: a pipe or a lock would outlive its owner. */
void close_host_files(posix_spawn_file_actions_t *files);
char **host_environment(void);

#endif
