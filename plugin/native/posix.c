/* Linux and macOS: posix_spawn and a socket pair. The child leaves when our end closes, so it
 * also leaves if the host is killed. */

#define _GNU_SOURCE /* for dladdr */

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "platform.h"
#include "posix.h"

struct Child {
    pid_t pid;
    int socket;
};

bool library_path(char path[PATH_BYTES]) {
    Dl_info library;
    return dladdr(&SEND_FLAGS, &library) && realpath(library.dli_fname, path);
}

FILE *open_for_reading(const char *path) { return fopen(path, "rb"); }

static bool spawn(pid_t *pid, char *const arguments[], int channel) {
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, channel, STDIN_FILENO);
    if (fcntl(STDERR_FILENO, F_GETFD) == 0) /* else the host closed it, and it may be our socket */
        posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDERR_FILENO);
    else
        posix_spawn_file_actions_addopen(&files, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&files, STDERR_FILENO, STDOUT_FILENO);
    close_host_files(&files);
    posix_spawnattr_init(&attributes);
    /* In a process group of its own, it leaves Ctrl-C to the host. */
    posix_spawnattr_setflags(&attributes, (short)(POSIX_SPAWN_SETPGROUP | SPAWN_FLAGS));
    int error = posix_spawn(pid, arguments[0], &files, &attributes, arguments, host_environment());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    return error == 0;
}

Child *child_start(const char *python, const char *script) {
    char *const arguments[] = {(char *)python, "-I", (char *)script, NULL};
    const int size = CHANNEL_BYTES;
    int ends[2];
    if (!socket_pair(ends)) return NULL;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    setsockopt(ends[0], SOL_SOCKET, SO_SNDBUF, &size, sizeof size);
    Child *child = malloc(sizeof *child);
    if (child && spawn(&child->pid, arguments, ends[1])) {
        child->socket = ends[0];
    } else {
        close(ends[0]);
        free(child);
        child = NULL;
    }
    close(ends[1]);
    return child;
}

long child_transfer(Child *child, bool writing, char *bytes, size_t size) {
    struct pollfd ready = {.fd = child->socket, .events = writing ? POLLOUT : POLLIN};
    while (poll(&ready, 1, WAIT_MILLISECONDS) < 0 && errno == EINTR) {}
    ssize_t count = writing ? send(child->socket, bytes, size, SEND_FLAGS)
                            : recv(child->socket, bytes, size, 0);
    if (count > 0) return count;
    return count < 0 && errno == EAGAIN ? 0 : -1;
}

void child_stop(Child *child) {
    /* A host that reaps children itself may have freed the number for another process. */
    if (waitpid(child->pid, NULL, WNOHANG) == 0) {
        kill(-child->pid, SIGKILL);
        while (waitpid(child->pid, NULL, 0) < 0 && errno == EINTR) {}
    }
    close(child->socket);
    free(child);
}
