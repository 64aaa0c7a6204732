#include "core/compiler.h"

#include "base/dependency.h"
#include "core/cache.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct process {
    pid_t pid; // zero until it is started
    int socket;
    int64_t version[3]; // of the file that it was started from
    bool is_busy;
} process;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t freed;
    process processes[MOST_COMPILERS];
    size_t limit;
    char folder[PATH_MAX], path[PATH_MAX + 32];
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER, .freed = PTHREAD_COND_INITIALIZER};

// At load time, as the library's own path may be relative and the program may change its folder.
__attribute__((constructor)) static void locate_compiler(void)
{
    Dl_info self;
    if (dladdr(&pool, &self) && realpath(self.dli_fname, pool.folder)) {
        *strrchr(pool.folder, '/') = '\0';
        snprintf(pool.path, sizeof pool.path, "%s/../bin/wootz-compiler", pool.folder);
    }
    long processors = sysconf(_SC_NPROCESSORS_ONLN);
    pool.limit = processors < 2                ? 2
                 : processors > MOST_COMPILERS ? MOST_COMPILERS
                                               : (size_t)processors;
}

const char *own_folder(void)
{
    return pool.folder;
}

size_t compiler_limit(void)
{
    return pool.limit;
}

static const char *compiler_path(void)
{
    const char *chosen = getenv("WOOTZ_COMPILER");
    return chosen && *chosen ? chosen : pool.path;
}

static wz_status cannot_start(int error)
{
    return fail(
        WZ_ERROR_COMPILE,
        "cannot start the compiler, %s: %s. It belongs in the bin folder beside libwootz's, "
        "or set WOOTZ_COMPILER to its path",
        compiler_path(), strerror(error));
}

static wz_status start(process *p)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets))
        return cannot_start(errno);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    int error = posix_spawn_file_actions_adddup2(&actions, sockets[1], STDIN_FILENO);
    error =
        error ? error
              : posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    error = error ? error : posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
    error = error ? error
                  : posix_spawn(&p->pid, compiler_path(), &actions, &attributes,
                                (char *[]){"wootz-compiler", NULL}, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    close(sockets[1]);
    if (error) {
        close(sockets[0]);
        p->pid = 0;
        return cannot_start(error);
    }
    p->socket = sockets[0];
    cache_counters.compiler_starts++;
    return WZ_OK;
}

// Returns its wait status. It exits when its socket closes.
static int stop(process *p)
{
    int status = 0;
    close(p->socket);
    while (waitpid(p->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    p->pid = 0;
    return status;
}

static process *acquire(void)
{
    process *found = NULL;
    pthread_mutex_lock(&pool.lock);
    while (!found) {
        for (process *p = pool.processes; p < pool.processes + pool.limit; p++)
            if (!p->is_busy && (!found || (p->pid && !found->pid)))
                found = p;
        if (!found)
            pthread_cond_wait(&pool.freed, &pool.lock);
    }
    found->is_busy = true;
    pthread_mutex_unlock(&pool.lock);
    return found;
}

static void release(process *p)
{
    pthread_mutex_lock(&pool.lock);
    p->is_busy = false;
    pthread_cond_signal(&pool.freed);
    pthread_mutex_unlock(&pool.lock);
}

void compiler_forget_processes(void)
{
    for (const process *p = pool.processes; p < pool.processes + pool.limit; p++)
        if (p->pid)
            close(p->socket);
}

static wz_status exchange(process *p, bytes request, message *reply)
{
    for (;;) {
        bool is_new = !p->pid;
        if (is_new)
            TRY(start(p));
        bytes block;
        if (message_send(p->socket, request) && message_receive(p->socket, &block) &&
            message_unpack(block, reply))
            break;
        int status = stop(p);
        // One that sat idle may have been killed meanwhile, so only a new one's death counts.
        if (is_new && WIFSIGNALED(status))
            return fail(WZ_ERROR_COMPILE, "the compiler crashed (%s)", strsignal(WTERMSIG(status)));
        if (is_new)
            return fail(WZ_ERROR_COMPILE, "the compiler, %s, exited with status %d and no reply",
                        compiler_path(), WEXITSTATUS(status));
    }
    if (!json_flag(reply->head, "failed"))
        return WZ_OK;
    set_error("%s", reply->parts[0].data);
    message_free(reply);
    stop(p);
    return WZ_ERROR_COMPILE;
}

static bool find_in_cache(cache_key key, message *reply)
{
    bytes block;
    if (getenv("WOOTZ_DUMP") || !cache_get(key, &block) || !message_unpack(block, reply))
        return false;
    if (json_object_get(reply->head, "cacheable") && !dependencies_unchanged(reply->parts[0])) {
        message_free(reply);
        return false;
    }
    cache_counters.disk_hits++;
    return true;
}

static wz_status answer(bytes request, message *reply)
{
    // The compiler is linked again whenever its headers or its clang change, so its file's size and
    // time stand for its version, and can be had without starting it.
    struct stat file;
    if (stat(compiler_path(), &file))
        return cannot_start(errno);
    int64_t version[] = {file.st_size, file.st_mtim.tv_sec, file.st_mtim.tv_nsec};
    cache_key key = cache_key_of((bytes[]){{(char *)version, sizeof version}, request}, 2);
    if (find_in_cache(key, reply))
        return WZ_OK;

    process *p = acquire();
    if (p->pid && memcmp(p->version, version, sizeof version) != 0)
        stop(p);
    memcpy(p->version, version, sizeof version);
    wz_status status = exchange(p, request, reply);
    release(p);
    cache_counters.compiles++;
    if (!status && !json_is_false(json_object_get(reply->head, "cacheable")))
        cache_put(key, reply->block);
    return status;
}

wz_status compiler_request(message request, message *reply)
{
    bytes block = {0};
    wz_status status =
        request.head && message_pack(&request, &block) ? answer(block, reply) : out_of_memory();
    json_decref(request.head);
    free(block.data);
    return status;
}
