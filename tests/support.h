// What the tests share. They run from the repository's root.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wootz/wootz.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// The device under test. Suites that execute nothing get `null`.
extern wz_device *device;
extern wz_queue *queue;

// ---- Registering

typedef enum scope { ON_EACH_DEVICE, ONCE } scope;
void add_test(scope where, const char *name, CMUnitTestFunction function, void *state);

#define REGISTER(where, name)                                                                      \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        add_test(where, #name, name, NULL);                                                        \
    }                                                                                              \
    static void name(void **state)
#define DEVICE_TEST(name) REGISTER(ON_EACH_DEVICE, name)
#define TEST(name) REGISTER(ONCE, name)

// Adds a test for each kernel in tests/kernels/checks.
void add_kernel_checks(void);

// ---- Asserting

#define OK(call) expect_status(call, WZ_OK, "", #call, __FILE__, __LINE__)
#define FAILS(call, status, words) expect_status(call, status, words, #call, __FILE__, __LINE__)
#define CONTAINS(text, words) expect_words(text, words, __FILE__, __LINE__)
void expect_status(wz_status found, wz_status wanted, const char *words, const char *call,
                   const char *file, int line);
void expect_words(const char *text, const char *words, const char *file, int line);

// ---- Making things, which are released when the test ends

void *zeroed(size_t size);
__attribute__((format(printf, 1, 2))) char *text_of(const char *pattern, ...);
wz_library *library_of(const wz_library_desc *desc);
wz_pipeline *pipeline_in(wz_library *library, const char *kernel);
wz_pipeline *pipeline_of(const char *file, const char *kernel); // the file is in tests/kernels
wz_buffer *buffer_of(const void *data, size_t size);
void *contents_of(wz_buffer *buffer);
int release_test_objects(void **state);

// A buffer with a pattern on both sides, which is checked when the test ends. Bind it with GUARDED.
enum { GUARD_SIZE = 256 };
wz_buffer *guarded_buffer(size_t size);
#define GUARDED(buffer) wz_buffer_at(buffer, GUARD_SIZE)
#define GUARDED_CONTENTS(buffer) ((void *)((char *)contents_of(buffer) + GUARD_SIZE))

// ---- Files and processes

// The folder is new for each run of the suite.
char *scratch_path(const char *name);
char *write_file(const char *name, const void *data, size_t size);
char *write_text(const char *name, const char *text);
char *read_file(const char *path, size_t *size); // NULL if it is absent

// A program beside the suite's own.
char *program_path(const char *name);

typedef struct outcome {
    int status; // the exit status, or 128 plus a signal
    char *output, *errors;
} outcome;

// Arguments of the form NAME=VALUE ahead of the program go in its environment, as with env(1).
typedef struct child child;
child *start_program(const char *const *arguments);
outcome finish_program(child *started);
#define START(...) start_program((const char *const[]){__VA_ARGS__, NULL})
#define RUN(...) finish_program(START(__VA_ARGS__))

// Scenarios that need a process of their own run as `wootz-tests --scenario NAME ARGUMENT`.
int run_scenario(const char *name, const char *argument);
#define SCENARIO(which, argument)                                                                  \
    text_of("WOOTZ_DEVICE=%s", wz_device_get_info(device)->name), program_path("wootz-tests"),     \
        "--scenario", which, argument

static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 32);
}
