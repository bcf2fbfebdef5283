#include <crt_externs.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>

#include "posix.h"

const int SEND_FLAGS = 0;
const short SPAWN_FLAGS = POSIX_SPAWN_CLOEXEC_DEFAULT; /* another thread may be in socket_pair */

bool socket_pair(int ends[2]) {
    const int on = 1;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return false;
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    setsockopt(ends[0], SOL_SOCKET, SO_NOSIGPIPE, &on, sizeof on);
    return true;
}

void close_host_files(posix_spawn_file_actions_t *files) { (void)files; } /* SPAWN_FLAGS does it */

char **host_environment(void) { return *_NSGetEnviron(); } /* a library cannot link `environ` */
