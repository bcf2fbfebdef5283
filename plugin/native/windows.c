/* Windows: CreateProcess and a named pipe, since an anonymous one cannot time out. The child is in
 * a job that ends when our handle closes, so it also ends if the host is killed. */

#include <stdlib.h>
#include <wchar.h>
#include <windows.h>

#include "platform.h"

struct Child {
    HANDLE job, pipe, transferred;
    OVERLAPPED transfer;
    bool waiting; /* a transfer that times out goes on: cancelling it could lose count of bytes */
};

static const char in_this_library;

static bool widen(const char *text, wchar_t wide[PATH_BYTES]) {
    return MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, PATH_BYTES) > 0;
}

static void close_handle(HANDLE handle) {
    if (handle && handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
}

bool library_path(char path[PATH_BYTES]) {
    const DWORD by_address =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE library;
    wchar_t wide[PATH_BYTES];
    if (!GetModuleHandleExA(by_address, &in_this_library, &library)) return false;
    if (!GetModuleFileNameW(library, wide, PATH_BYTES)) return false;
    HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL);
    GetFinalPathNameByHandleW(file, wide, PATH_BYTES, 0); /* some drives cannot; the name stays */
    close_handle(file);
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, PATH_BYTES, NULL, NULL) > 0;
}

FILE *open_for_reading(const char *path) {
    wchar_t wide[PATH_BYTES];
    return widen(path, wide) ? _wfopen(wide, L"rb") : NULL;
}

/* The host's standard error, or nowhere if it has none, as a handle that a child can inherit. */
static HANDLE printing_handle(SECURITY_ATTRIBUTES *inherited) {
    HANDLE self = GetCurrentProcess(), error = GetStdHandle(STD_ERROR_HANDLE), copy;
    if (GetFileType(error) != FILE_TYPE_UNKNOWN &&
        DuplicateHandle(self, error, self, &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    return CreateFileW(L"NUL", GENERIC_WRITE, FILE_SHARE_WRITE, inherited, OPEN_EXISTING, 0, NULL);
}

/* Starts the command in the job, with the channel and the printing handle and no others. */
static bool spawn(HANDLE job, wchar_t *command, HANDLE handles[2]) {
    const DWORD flags = CREATE_SUSPENDED | CREATE_NO_WINDOW | EXTENDED_STARTUPINFO_PRESENT;
    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW startup = {
        .StartupInfo = {.cb = sizeof startup,
                        .dwFlags = STARTF_USESTDHANDLES,
                        .hStdInput = handles[0],
                        .hStdOutput = handles[1],
                        .hStdError = handles[1]},
        .lpAttributeList = malloc(size),
    };
    PROCESS_INFORMATION process = {0};
    bool started = false;
    if (InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size)) {
        started = UpdateProcThreadAttribute(startup.lpAttributeList, 0,
                                            PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles,
                                            2 * sizeof *handles, NULL, NULL) &&
                  CreateProcessW(NULL, command, NULL, NULL, TRUE, flags, NULL, NULL,
                                 &startup.StartupInfo, &process);
        DeleteProcThreadAttributeList(startup.lpAttributeList);
    }
    free(startup.lpAttributeList);
    if (!started) return false;
    started = AssignProcessToJobObject(job, process.hProcess);
    if (started)
        ResumeThread(process.hThread);
    else
        TerminateProcess(process.hProcess, 1);
    CloseHandle(process.hThread);
    CloseHandle(process.hProcess);
    return started;
}

Child *child_start(const char *python, const char *script) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {
        .BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE};
    SECURITY_ATTRIBUTES inherited = {.nLength = sizeof inherited, .bInheritHandle = TRUE};
    static volatile LONG pipes_made;
    char name[64], line[PATH_BYTES];
    wchar_t command[PATH_BYTES];
    /* A Windows path holds no quotation mark. */
    if (snprintf(line, sizeof line, "\"%s\" -I \"%s\"", python, script) >= PATH_BYTES) return NULL;
    Child *child = widen(line, command) ? calloc(1, sizeof *child) : NULL;
    if (!child) return NULL;
    snprintf(name, sizeof name, "\\\\.\\pipe\\chordpath-%lu-%ld", GetCurrentProcessId(),
             InterlockedIncrement(&pipes_made));
    child->job = CreateJobObjectW(NULL, NULL);
    child->transferred = CreateEventW(NULL, TRUE, FALSE, NULL);
    child->pipe = CreateNamedPipeA(
        name, PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
        PIPE_REJECT_REMOTE_CLIENTS, 1, CHANNEL_BYTES, CHANNEL_BYTES, 0, NULL);
    HANDLE handles[2] = {INVALID_HANDLE_VALUE, printing_handle(&inherited)};
    if (child->pipe != INVALID_HANDLE_VALUE)
        handles[0] =
            CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, &inherited, OPEN_EXISTING, 0, NULL);
    bool started = handles[0] != INVALID_HANDLE_VALUE && child->transferred &&
                   SetInformationJobObject(child->job, JobObjectExtendedLimitInformation, &limits,
                                           sizeof limits) &&
                   spawn(child->job, command, handles);
    close_handle(handles[0]);
    close_handle(handles[1]);
    if (started) return child;
    child_stop(child);
    return NULL;
}

long child_transfer(Child *child, bool writing, char *bytes, size_t size) {
    DWORD count = 0, wanted = size < CHANNEL_BYTES ? (DWORD)size : CHANNEL_BYTES;
    if (!child->waiting) {
        child->transfer = (OVERLAPPED){.hEvent = child->transferred};
        BOOL done = writing ? WriteFile(child->pipe, bytes, wanted, NULL, &child->transfer)
                            : ReadFile(child->pipe, bytes, wanted, NULL, &child->transfer);
        if (!done && GetLastError() != ERROR_IO_PENDING) return -1;
    }
    child->waiting = WaitForSingleObject(child->transferred, WAIT_MILLISECONDS) == WAIT_TIMEOUT;
    if (child->waiting) return 0;
    return GetOverlappedResult(child->pipe, &child->transfer, &count, FALSE) ? (long)count : -1;
}

void child_stop(Child *child) {
    DWORD count;
    close_handle(child->job);
    if (child->waiting) { /* the system must let go of the caller's bytes */
        CancelIoEx(child->pipe, &child->transfer);
        GetOverlappedResult(child->pipe, &child->transfer, &count, TRUE);
    }
    close_handle(child->pipe);
    close_handle(child->transferred);
    free(child);
}
