#include "compiler/frontend/clang.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int memory_descriptor(bytes contents, unsigned flags)
{
    int descriptor = memfd_create("wootz", flags);
    if (descriptor < 0 || !bytes_write_descriptor(descriptor, contents) ||
        lseek(descriptor, 0, SEEK_SET))
        fail("cannot make a file in memory: %m");
    return descriptor;
}

const char *memory_file(list *descriptors, bytes contents)
{
    int *descriptor = NEW(int, 1);
    list_add(descriptors, descriptor);
    return format("/proc/self/fd/%d", *descriptor = memory_descriptor(contents, 0));
}

static bytes read_back(int descriptor)
{
    bytes contents;
    if (!bytes_read_descriptor(descriptor, &contents))
        fail("cannot read clang's output: %m");
    bytes copy = copy_bytes(contents.data, contents.size);
    free(contents.data);
    close(descriptor);
    return copy;
}

void add_arguments(list *to, const char *const *arguments)
{
    while (*arguments)
        list_add(to, *arguments++);
}

clang_process start_clang(const list *arguments)
{
    list command = {0};
    // The build gives these flags, as the precompiled header must be made with the same.
    ADD_ARGUMENTS(&command, resource_path("bin/clang"), METAL_CLANG_FLAGS, "-w",
                  "-fno-caret-diagnostics");
    FOR_LIST (const char *, argument, *arguments)
        list_add(&command, argument);
    list_add(&command, NULL);

    // A socket, as writing to a pipe would kill us if clang had died.
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        fail("cannot make a socket: %m");
    clang_process started = {.input = ends[0],
                             .output = memory_descriptor((bytes){0}, MFD_CLOEXEC),
                             .diagnostics = memory_descriptor((bytes){0}, MFD_CLOEXEC)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, started.output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, started.diagnostics, STDERR_FILENO);
    int error = posix_spawn(&started.pid, command.items[0], &actions, NULL, (char **)command.items,
                            environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        fail("cannot start %s: %s", (char *)command.items[0], strerror(error));
    return started;
}

clang_result finish_clang(clang_process process, bytes input)
{
    // If clang stops reading, its status says why.
    for (ssize_t sent = 0; input.size && sent >= 0;)
        if ((sent = send(process.input, input.data, input.size, MSG_NOSIGNAL)) > 0)
            input = (bytes){input.data + sent, input.size - (size_t)sent};
    close(process.input);
    int status;
    while (waitpid(process.pid, &status, 0) < 0)
        if (errno != EINTR)
            fail("cannot wait for clang: %m");
    if (WIFSIGNALED(status))
        fail("clang crashed (%s)", strsignal(WTERMSIG(status)));
    return (clang_result){status == 0, read_back(process.output), read_back(process.diagnostics)};
}
