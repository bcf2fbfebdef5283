#include "worker.h"

#include <stdarg.h>
#include <string.h>

#include "descriptors.h"

/* How long a worker may do nothing before it counts as stuck. It also gets a second for every
 * AUDIO_SECONDS_PER_SECOND that it has to analyse, which is about fifty times what it needs. */
#ifndef PATIENCE_SECONDS
#define PATIENCE_SECONDS 60
#endif
#define AUDIO_SECONDS_PER_SECOND 10

#define MEND "run 'chordpath vamp install'"

/* The launcher has the library's name with another extension. */
static bool find_launcher(char path[PATH_BYTES]) {
    char *extension = library_path(path) ? strrchr(path, '.') : NULL;
    if (!extension || extension + sizeof LAUNCHER_SUFFIX > path + PATH_BYTES) return false;
    strcpy(extension, LAUNCHER_SUFFIX);
    return true;
}

/* The launcher's first line is "#!" and the interpreter's path. */
static bool read_python(const char *launcher, char python[PATH_BYTES]) {
    FILE *file = open_for_reading(launcher);
    if (!file) return false;
    bool found = fgetc(file) == '#' && fgetc(file) == '!' && fgets(python, PATH_BYTES, file);
    fclose(file);
    if (found) python[strcspn(python, "\r\n")] = '\0';
    return found;
}

void worker_start(Worker *worker) {
    char launcher[PATH_BYTES], python[PATH_BYTES];
    if (!find_launcher(launcher))
        worker_fail(worker, "the plugin cannot find its own folder; " MEND);
    else if (!read_python(launcher, python))
        worker_fail(worker, "%s is missing or damaged; " MEND, launcher);
    else if (!(worker->child = child_start(python, launcher)))
        worker_fail(worker, "cannot start %s; if that environment has moved or gone, " MEND
                            " from the one that has chordpath now", python);
}

/* False if the worker has gone, or is stuck, which is an error. */
static bool transfer(Worker *worker, bool writing, char *bytes, size_t size) {
    const double patience = PATIENCE_SECONDS + worker->seconds_sent / AUDIO_SECONDS_PER_SECOND;
    double idle = 0; /* counted in waits, so that time spent suspended is left out */
    while (size > 0 && worker->child) {
        long count = child_transfer(worker->child, writing, bytes, size);
        if (count < 0) return false;
        idle = count > 0 ? 0 : idle + WAIT_MILLISECONDS / 1000.0;
        if (idle > patience)
            return worker_fail(worker, "Python did not answer for %.0f seconds", patience);
        bytes += count;
        size -= (size_t)count;
    }
    return worker->child != NULL;
}

bool worker_send(Worker *worker, const void *bytes, size_t size) {
    if (transfer(worker, true, (char *)bytes, size)) return true;
    worker_succeeded(worker); /* it may have said why it left */
    return worker_fail(worker, "Python answered before the audio had ended; " MEND);
}

bool worker_receive(Worker *worker, void *bytes, size_t size) {
    return transfer(worker, false, bytes, size) ||
           worker_fail(worker, "Python was killed or crashed; if that happens again, " MEND);
}

bool worker_succeeded(Worker *worker) {
    char line[ERROR_BYTES];
    int length = 0;
    for (; length < ERROR_BYTES; length++) {
        if (!worker_receive(worker, &line[length], 1)) return false;
        if (line[length] == '\n') break;
    }
    return length == 0 || worker_fail(worker, "%.*s", length, line);
}

bool worker_fail(Worker *worker, const char *format, ...) {
    worker_stop(worker);
    if (worker->error[0]) return false;
    va_list arguments;
    va_start(arguments, format);
    strcpy(worker->error, ERROR_PREFIX);
    const size_t used = sizeof ERROR_PREFIX - 1;
    vsnprintf(worker->error + used, ERROR_BYTES - used, format, arguments);
    va_end(arguments);
    for (char *letter = worker->error; *letter; letter++) /* hosts disagree about encodings */
        if (*letter < ' ' || *letter > '~') *letter = '?';
    return false;
}

void worker_stop(Worker *worker) {
    if (worker->child) child_stop(worker->child);
    worker->child = NULL;
}
