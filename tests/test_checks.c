// Kernels that check themselves; tests/kernels/checks/check.h says how they are written.
#include "support.h"

#include <glob.h>

enum { THREADS = 128, GROUP_THREADS = 64, MEMORY_SIZE = 1 << 16 };

typedef struct check {
    struct check *next;
    char path[128], kernel[64], name[192];
} check;

static check *checks;

// A value that the compiler knows to be the same in all lanes takes other code than one it does
// not.
static void run_check(void **state)
{
    const check *c = *state;
    for (int varying = 0; varying < 2; varying++) {
        wz_library *library = library_of(&(wz_library_desc){.path = c->path});
        wz_pipeline *pipeline;
        wz_constant constant = {.name = "varying", .value = {wz_integer(varying)}};
        OK(wz_library_pipeline(library, c->kernel,
                               &(wz_pipeline_desc){.constants = &constant, .constant_count = 1},
                               &pipeline));
        wz_buffer *results = buffer_of(NULL, sizeof(uint32_t[THREADS][2]));
        OK(wz_launch(queue, pipeline, wz_group_size(wz_threads(THREADS), GROUP_THREADS), results,
                     buffer_of(NULL, sizeof(uint32_t[THREADS])), buffer_of(NULL, MEMORY_SIZE)));
        const uint32_t (*found)[2] = contents_of(results);
        uint32_t passed = 0;
        for (size_t i = 0; i < THREADS; passed += found[i++][0])
            if (found[i][1])
                fail_msg("%s:%u fails in thread %zu, with %s values", c->path, found[i][1], i,
                         varying ? "varying" : "uniform");
        assert_true(passed > 0);
    }
}

void add_kernel_checks(void)
{
    glob_t files;
    if (glob("tests/kernels/checks/*.metal", 0, NULL, &files))
        abort();
    for (size_t i = 0; i < files.gl_pathc; i++) {
        const char *path = files.gl_pathv[i], *stem = strrchr(path, '/') + 1;
        for (const char *at = read_file(path, NULL); (at = strstr(at, "\nCHECKS(")); at++) {
            check *c = calloc(1, sizeof *c);
            if (!c || sscanf(at, " CHECKS(%63[^)])", c->kernel) != 1)
                abort();
            snprintf(c->path, sizeof c->path, "%s", path);
            snprintf(c->name, sizeof c->name, "%.*s: %s", (int)strcspn(stem, "."), stem, c->kernel);
            c->next = checks;
            checks = c;
            add_test(ON_EACH_DEVICE, c->name, run_check, c);
        }
    }
    globfree(&files);
    release_test_objects(NULL);
}
