// Visible functions: linked by name or through tables, and stitched.
#include "support.h"

enum { THREADS = 96 };

static wz_library *callees(void)
{
    return library_of(&(wz_library_desc){.path = "tests/kernels/callees.metal"});
}

static wz_function *function_in(wz_library *library, const char *name, const char *linked_as)
{
    wz_function *function;
    OK(wz_library_function(library, name, &(wz_function_desc){.name = linked_as}, &function));
    return function;
}

static wz_status link_caller(const char *kernel, wz_function *const *functions, size_t count,
                             wz_pipeline **pipeline)
{
    return wz_library_pipeline(
        library_of(&(wz_library_desc){.path = "tests/kernels/callers.metal"}), kernel,
        &(wz_pipeline_desc){.linked_functions = functions, .linked_function_count = count},
        pipeline);
}

static const float *output_of(const char *kernel, wz_function *function, size_t threads)
{
    wz_pipeline *pipeline;
    wz_buffer *out = buffer_of(NULL, THREADS * sizeof(float));
    OK(link_caller(kernel, &function, function != NULL, &pipeline));
    OK(wz_launch(queue, pipeline, wz_group_size(wz_threads(threads), 32), out));
    return contents_of(out);
}

TEST(a_library_lists_its_visible_functions)
{
    wz_library *library = callees();
    wz_function *function;
    assert_int_equal(wz_library_kernel_count(library), 0);
    assert_int_equal(wz_library_function_count(library), 9);
    assert_string_equal(wz_library_function_name(library, 8), "store");
    assert_null(wz_library_function_name(library, 9));
    assert_ptr_equal(function_in(library, "square", NULL), function_in(library, "square", NULL));
    FAILS(wz_library_function(library, "sqare", NULL, &function), WZ_ERROR_NOT_FOUND, "\"square\"");
}

DEVICE_TEST(a_kernel_calls_the_function_that_is_linked_under_its_name)
{
    wz_library *library = callees();
    const float *squares =
                    output_of("direct", function_in(library, "square", "transform"), THREADS),
                *waves = output_of("direct", function_in(library, "wave", "transform"), THREADS),
                *sums =
                    output_of("direct", function_in(library, "across_lanes", "transform"), THREADS);
    for (int i = 0; i < THREADS; i++) {
        assert_true(squares[i] == (float)(i * i));
        assert_true(waves[i] == (float)(i % 2 * (2 - i % 4)));
        assert_int_equal(sums[i], 496 + 1024 * (i / 32));
    }
    assert_memory_equal(output_of("with_aggregates", function_in(library, "widen", NULL), 1),
                        ((float[]){1, 5, 11}), 3 * sizeof(float));
}

DEVICE_TEST(each_thread_calls_its_own_entry_of_a_table)
{
    wz_library *library = callees();
    wz_function *linked[4] = {function_in(library, "square", NULL),
                              function_in(library, "whole", NULL)};
    for (int i = 2; i < 4; i++)
        OK(wz_library_function(
            library, "scaled",
            &(wz_function_desc){.constants = &(wz_constant){.value = {wz_integer(i)}},
                                .constant_count = 1,
                                .name = text_of("times_%d", i)},
            &linked[i]));
    wz_pipeline *pipeline;
    wz_buffer *table, *out = buffer_of(NULL, THREADS * sizeof(float));
    OK(link_caller("through_table", linked, 4, &pipeline));
    OK(wz_function_table_create(
        pipeline, (wz_function *[]){linked[3], linked[0], linked[2], NULL, linked[1]}, 5, &table));
    OK(wz_launch(queue, pipeline, wz_threads(THREADS), out, table));
    wz_buffer_release(table);
    // The last three are absent, of another type, and past the end.
    const float *results = contents_of(out);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(results[i], i * ((int[]){3, i, 2, 0, 0, 0})[i % 6]);
}

DEVICE_TEST(a_kernel_may_point_to_its_own_functions)
{
    const float *results = output_of("own_pointers", NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        assert_true(results[i] == (i % 2 ? (float)i / 2 : (float)-i));
}

TEST(functions_that_do_not_fit_are_not_linked)
{
    wz_library *library = callees();
    wz_function *clash[] = {function_in(library, "whole", "transform"),
                            function_in(library, "square", "transform")};
    wz_pipeline *pipeline;
    wz_buffer *table;
    FAILS(link_caller("direct", NULL, 0, &pipeline), WZ_ERROR_COMPILE, "transform");
    FAILS(link_caller("direct", clash, 1, &pipeline), WZ_ERROR_COMPILE, "other parameters");
    CONTAINS(wz_last_error(), "callers.metal:14:");
    FAILS(link_caller("direct", (wz_function *[]){function_in(library, "scaled", "transform")}, 1,
                      &pipeline),
          WZ_ERROR_COMPILE, "\"slope\" is needed");
    FAILS(link_caller("direct", clash, 2, &pipeline), WZ_ERROR_INVALID, "cannot be told apart");
    FAILS(link_caller("own_pointers", clash, 1, &pipeline), WZ_ERROR_COMPILE,
          "takes the address of a function");
    OK(link_caller("through_table", clash, 1, &pipeline));
    FAILS(wz_function_table_create(pipeline, clash, 2, &table), WZ_ERROR_INVALID, "not among");
}

#define NODE(name, ...)                                                                            \
    {function_in(library, name, NULL), (uint32_t[]){__VA_ARGS__},                                  \
     COUNT_OF(((uint32_t[]){__VA_ARGS__}))}

DEVICE_TEST(a_stitched_function_runs_its_graph)
{
    wz_library *library = callees(), *stitched;
    const wz_stitch_node formula[] = {NODE("square", 0), NODE("subtract", 0, 1)},
                         element[] = {NODE("load", 0, 2), NODE("load", 1, 2), NODE("square", 3),
                                      NODE("subtract", 5, 4), NODE("store", 1, 2, 6)};
    const wz_stitch_graph graphs[] = {
        {.name = "transform", .input_count = 1, .nodes = formula, .node_count = COUNT_OF(formula)},
        {.name = "element", .input_count = 3, .nodes = element, .node_count = COUNT_OF(element)}};
    wz_pipeline *pipeline;
    OK(wz_library_stitch(device, graphs, COUNT_OF(graphs), &stitched));
    const float *x = output_of("direct", function_in(stitched, "transform", NULL), THREADS);
    OK(link_caller("for_each", (wz_function *[]){function_in(stitched, "element", NULL)}, 1,
                   &pipeline));
    wz_library_release(stitched);
    wz_buffer *y = buffer_of(x, THREADS * sizeof *x);
    OK(wz_launch(queue, pipeline, wz_threads(48), buffer_of(x, THREADS * sizeof *x), y));
    const float *results = contents_of(y);
    for (int i = 0; i < 48; i++) {
        assert_true(x[i] == (float)(i - i * i));
        assert_true(results[i] == x[i] * x[i] - x[i]);
    }
}

TEST(a_graph_that_does_not_fit_together_is_refused)
{
    wz_library *library = callees(), *stitched;
    const struct {
        wz_stitch_node nodes[2];
        const char *words;
    } cases[] = {
        {{NODE("square", 0), NODE("square", 2)}, "only 2 come before it"},
        {{NODE("square", 0), NODE("subtract", 1)}, "subtract"},
        {{NODE("square", 0), NODE("whole", 1)}, "whole"},
        {{NODE("square", 0), NODE("whole", 0)}, "whole"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(wz_library_stitch(
            device,
            &(wz_stitch_graph){
                .name = "f", .input_count = 1, .nodes = cases[i].nodes, .node_count = 2},
            1, &stitched));
        CONTAINS(wz_last_error(), cases[i].words);
    }
}
