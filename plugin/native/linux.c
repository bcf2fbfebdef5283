#include <dirent.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "posix.h"

extern char **environ;

const int SEND_FLAGS = MSG_NOSIGNAL;
const short SPAWN_FLAGS = 0;

bool socket_pair(int ends[2]) {
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0;
}

/* One by one, because only glibc 2.34 and later can close a whole range at a spawn. */
void close_host_files(posix_spawn_file_actions_t *files) {
    DIR *open_files = opendir("/proc/self/fd");
    if (!open_files) return;
    for (struct dirent *entry; (entry = readdir(open_files));) {
        int descriptor = atoi(entry->d_name);
        if (descriptor > STDERR_FILENO) posix_spawn_file_actions_addclose(files, descriptor);
    }
    closedir(open_files);
}

char **host_environment(void) { return environ; }
