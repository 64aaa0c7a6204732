// usage: wootz-tests [--device NAME] [WORDS...]
//
// Runs the tests that execute nothing once, and the others on every device that is present. With
// --device, only the latter run, and only there. With WORDS, only tests whose names have one of
// them.
#include "support.h"

#include <ftw.h>
#include <unistd.h>

enum { MOST_TESTS = 1024 };

wz_device *device;
wz_queue *queue;

static struct CMUnitTest tests[2][MOST_TESTS];
static size_t test_counts[2];

void add_test(scope where, const char *name, CMUnitTestFunction function, void *state)
{
    if (test_counts[where] == MOST_TESTS)
        abort();
    tests[where][test_counts[where]++] =
        (struct CMUnitTest){name, function, NULL, release_test_objects, state};
}

static void keep_matching(scope where, char **words)
{
    size_t kept = 0;
    for (size_t i = 0; i < test_counts[where]; i++) {
        bool matches = !*words;
        for (char **word = words; *word; word++)
            matches |= strstr(tests[where][i].name, *word) != NULL;
        if (matches)
            tests[where][kept++] = tests[where][i];
    }
    test_counts[where] = kept;
}

static int run_on(const char *name, scope where, size_t *total)
{
    if (wz_device_open(name, &device)) {
        printf("%s\n", wz_last_error());
        return 1;
    }
    queue = wz_device_queue(device);
    const wz_device_info *info = wz_device_get_info(device);
    printf("---- %s: %s (target %s)\n", info->name, info->description, info->target);
    *total += test_counts[where];
    return test_counts[where]
               ? _cmocka_run_group_tests(info->name, tests[where], test_counts[where], NULL, NULL)
               : 0;
}

static int run_everywhere(size_t *total)
{
    int failed = run_on("null", ONCE, total);
    for (size_t i = 0; i < wz_device_count(); i++)
        if (strcmp(wz_device_at(i)->name, "null") != 0)
            failed += run_on(wz_device_at(i)->name, ON_EACH_DEVICE, total);
    static const char *const backends[] = {"cuda", "cpu"};
    for (size_t i = 0; i < COUNT_OF(backends); i++)
        if (wz_device_open(backends[i], &device))
            printf("---- skipped %s: %s\n", backends[i], wz_last_error());
    return failed;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    return remove(path);
}

int main(int argc, char **argv)
{
    if (argc == 4 && strcmp(argv[1], "--scenario") == 0)
        return run_scenario(argv[2], argv[3]);
    setvbuf(stdout, NULL, _IOLBF, 0);
    char folder[] = "/tmp/wootz-tests-XXXXXX";
    if (access("tests/kernels", R_OK) || !mkdtemp(folder)) {
        fputs("wootz-tests must run in the repository's root, with /tmp writable\n", stderr);
        return EXIT_FAILURE;
    }
    setenv("WOOTZ_TEST_FOLDER", folder, true);
    setenv("WOOTZ_CACHE_DIR", folder, true);
    unsetenv("WOOTZ_DEVICE");

    const char *only = argc > 2 && strcmp(argv[1], "--device") == 0 ? argv[2] : NULL;
    add_kernel_checks();
    keep_matching(ON_EACH_DEVICE, argv + (only ? 3 : 1));
    keep_matching(ONCE, argv + (only ? 3 : 1));
    size_t total = 0;
    int failed = only ? run_on(only, ON_EACH_DEVICE, &total) : run_everywhere(&total);
    printf("%zu passed, %d failed\n", total - (size_t)failed, failed);
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return failed || !total ? EXIT_FAILURE : EXIT_SUCCESS;
}
