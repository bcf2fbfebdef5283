#include <sys/socket.h>

#include "posix.h"

extern char **environ;

const int SEND_FLAGS = MSG_NOSIGNAL;
const short SPAWN_FLAGS = 0;

bool socket_pair(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}

char **host_environment(void) { return environ; }
