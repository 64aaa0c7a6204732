#include "compiler/frontend/clang.h"

#include <errno.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int memory_descriptor(bytes contents)
{
    int descriptor = memfd_create("wootz", 0);
    if (descriptor < 0 || !bytes_write_descriptor(descriptor, contents) ||
        lseek(descriptor, 0, SEEK_SET))
        fail("cannot make a file in memory: %m");
    return descriptor;
}

const char *memory_file(bytes contents)
{
    return format("/proc/self/fd/%d", memory_descriptor(contents));
}

static bytes read_back(int descriptor)
{
    bytes contents;
    if (!bytes_read_descriptor(descriptor, &contents))
        fail("cannot read clang's output: %m");
    bytes copy = copy_bytes(contents.data, contents.size);
    free(contents.data);
    return copy;
}

void add_arguments(list *to, const char *const *arguments)
{
    while (*arguments)
        list_add(to, *arguments++);
}

clang_result run_clang(const list *arguments, bytes input)
{
    list command = {0};
    // The build gives these flags, as the precompiled header must be made with the same.
    ADD_ARGUMENTS(&command, resource_path("bin/clang"), METAL_CLANG_FLAGS, "-w",
                  "-fno-caret-diagnostics");
    FOR_LIST (const char *, argument, *arguments)
        list_add(&command, argument);
    list_add(&command, NULL);

    int streams[] = {memory_descriptor(input), memory_descriptor((bytes){0}),
                     memory_descriptor((bytes){0})};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 3; i++)
        posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child;
    int error =
        posix_spawn(&child, command.items[0], &actions, NULL, (char **)command.items, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        fail("cannot start %s: %s", (char *)command.items[0], strerror(error));

    int status;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            fail("cannot wait for clang: %m");
    clang_result result = {status == 0, read_back(streams[1]), read_back(streams[2])};
    // The compiler keeps no descriptor but its standard ones, so this closes the memory files.
    closefrom(STDERR_FILENO + 1);
    if (WIFSIGNALED(status))
        fail("clang crashed (%s)", strsignal(WTERMSIG(status)));
    return result;
}
