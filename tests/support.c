#include "support.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { GUARD_BYTE = 0xa5 };

typedef enum owned_kind { MEMORY, LIBRARY, BUFFER, GUARDED_BUFFER } owned_kind;

static struct owned {
    struct owned *previous;
    owned_kind kind;
    void *object;
} *last_owned;

static void *own(owned_kind kind, void *object)
{
    struct owned *entry = malloc(sizeof *entry);
    if (!entry || !object)
        abort();
    *entry = (struct owned){last_owned, kind, object};
    last_owned = entry;
    return object;
}

static bool guards_are_whole(wz_buffer *buffer)
{
    unsigned char guards[2 * GUARD_SIZE];
    if (wz_buffer_read(buffer, 0, GUARD_SIZE, guards) ||
        wz_buffer_read(buffer, wz_buffer_size(buffer) - GUARD_SIZE, GUARD_SIZE,
                       guards + GUARD_SIZE))
        return false;
    return guards[0] == GUARD_BYTE && memcmp(guards, guards + 1, sizeof guards - 1) == 0;
}

int release_test_objects(void **state)
{
    int damaged = 0;
    for (struct owned *entry; (entry = last_owned); free(entry)) {
        last_owned = entry->previous;
        if (entry->kind == GUARDED_BUFFER && !guards_are_whole(entry->object)) {
            print_error("a kernel wrote outside its output\n");
            damaged = -1;
        }
        if (entry->kind == MEMORY)
            free(entry->object);
        else if (entry->kind == LIBRARY)
            wz_library_release(entry->object);
        else
            wz_buffer_release(entry->object);
    }
    return damaged;
}

void expect_words(const char *text, const char *words, const char *file, int line)
{
    if (strstr(text, words))
        return;
    print_error("expected \"%s\" in: %s\n", words, text);
    _fail(file, line);
}

void expect_status(wz_status found, wz_status wanted, const char *words, const char *call,
                   const char *file, int line)
{
    if (found != wanted) {
        print_error("%s gave status %d, not %d: %s\n", call, found, wanted,
                    found ? wz_last_error() : "");
        _fail(file, line);
    }
    expect_words(wz_last_error(), words, file, line);
}

void *zeroed(size_t size)
{
    return own(MEMORY, calloc(size + 1, 1));
}

char *text_of(const char *pattern, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, pattern);
    int length = vasprintf(&text, pattern, arguments);
    va_end(arguments);
    return own(MEMORY, length < 0 ? NULL : text);
}

wz_library *library_of(const wz_library_desc *desc)
{
    wz_library *library;
    OK(wz_library_create(device, desc, &library));
    return own(LIBRARY, library);
}

wz_pipeline *pipeline_in(wz_library *library, const char *kernel)
{
    wz_pipeline *pipeline;
    OK(wz_library_pipeline(library, kernel, NULL, &pipeline));
    return pipeline;
}

wz_pipeline *pipeline_of(const char *file, const char *kernel)
{
    return pipeline_in(
        library_of(&(wz_library_desc){.path = text_of("tests/kernels/%s.metal", file)}), kernel);
}

wz_buffer *buffer_of(const void *data, size_t size)
{
    wz_buffer *buffer;
    OK(wz_buffer_create(device, &(wz_buffer_desc){.size = size, .data = data}, &buffer));
    return own(BUFFER, buffer);
}

wz_buffer *guarded_buffer(size_t size)
{
    size += 2 * (size_t)GUARD_SIZE;
    wz_buffer *buffer = buffer_of(memset(zeroed(size), GUARD_BYTE, size), size);
    last_owned->kind = GUARDED_BUFFER;
    return buffer;
}

void *contents_of(wz_buffer *buffer)
{
    void *contents = zeroed(wz_buffer_size(buffer));
    OK(wz_buffer_read(buffer, 0, wz_buffer_size(buffer), contents));
    return contents;
}

char *scratch_path(const char *name)
{
    return text_of("%s/%s", getenv("WOOTZ_TEST_FOLDER"), name);
}

char *write_file(const char *name, const void *data, size_t size)
{
    char *path = scratch_path(name);
    FILE *file = fopen(path, "wb");
    if (!file)
        abort();
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return path;
}

char *write_text(const char *name, const char *text)
{
    return write_file(name, text, strlen(text));
}

char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return NULL;
    fseek(file, 0, SEEK_END);
    size_t length = (size_t)ftell(file);
    char *contents = zeroed(length);
    fseek(file, 0, SEEK_SET);
    assert_int_equal(fread(contents, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return contents;
}

char *program_path(const char *name)
{
    char self[PATH_MAX];
    assert_non_null(realpath("/proc/self/exe", self));
    return text_of("%.*s/%s", (int)(strrchr(self, '/') - self), self, name);
}

struct child {
    pid_t pid;
    char *streams[2];
};

child *start_program(const char *const *arguments)
{
    static unsigned started;
    child *c = zeroed(sizeof *c);
    size_t count = 0;
    while (arguments[count])
        count++;
    const char **command = zeroed((count + 2) * sizeof *command);
    command[0] = "env";
    memcpy(command + 1, arguments, count * sizeof *command);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = 0; i < 2; i++) {
        c->streams[i] = scratch_path(text_of("stream-%u", started++));
        posix_spawn_file_actions_addopen(&actions, i + 1, c->streams[i],
                                         O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    assert_int_equal(posix_spawnp(&c->pid, command[0], &actions, NULL, (char **)command, environ),
                     0);
    posix_spawn_file_actions_destroy(&actions);
    return c;
}

outcome finish_program(child *started)
{
    int status;
    assert_int_equal(waitpid(started->pid, &status, 0), started->pid);
    return (outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                     read_file(started->streams[0], NULL), read_file(started->streams[1], NULL)};
}
