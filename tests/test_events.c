// Events, their callbacks and times, and the trace.
#include "support.h"

#include <jansson.h>
#include <semaphore.h>

static wz_event *slow_event(wz_queue *on, wz_buffer *to)
{
    wz_event *event;
    wz_pipeline *copy = pipeline_of("dispatch", "slow_copy");
    OK(wz_event_begin(on, &event));
    OK(wz_launch(on, copy, wz_threads(1), buffer_of(&(uint32_t){5}, 4), to, 1000000));
    OK(wz_event_end(event));
    return event;
}

DEVICE_TEST(an_event_has_four_times_in_order_and_another_queue_can_follow_it)
{
    wz_queue *other;
    wz_event *later;
    wz_event_times first, second;
    OK(wz_queue_create(device, &other));
    wz_event *event = slow_event(queue, buffer_of(NULL, 4));
    assert_true(wz_queue_command_count(queue) >= 3);
    OK(wz_queue_follow(other, &event, 1));
    OK(wz_event_begin(other, &later));
    FAILS(wz_event_wait(later), WZ_ERROR_INVALID, "has not been ended");
    OK(wz_event_end(later));
    FAILS(wz_event_end(later), WZ_ERROR_INVALID, "already been ended");
    OK(wz_event_get_times(later, &second));
    bool is_complete;
    OK(wz_event_query(event, &is_complete));
    assert_true(is_complete);
    OK(wz_event_get_times(event, &first));
    assert_true(first.queued && first.queued <= first.submitted &&
                first.submitted <= first.started && first.started < first.ended);
    assert_true(first.started < second.started);
    wz_event_release(event);
    wz_event_release(later);
    wz_queue_release(other);
}

DEVICE_TEST(polling_an_event_starts_its_queue)
{
    wz_event *event = slow_event(queue, buffer_of(NULL, 4));
    for (bool is_complete = false; !is_complete;)
        OK(wz_event_query(event, &is_complete));
    assert_int_equal(wz_queue_command_count(queue), 0);
    wz_event_release(event);
}

typedef struct watcher {
    wz_buffer *buffer;
    uint32_t total;
    sem_t called;
} watcher;

static void add_result(wz_status status, void *context)
{
    watcher *w = context;
    uint32_t found = 0;
    if (!status && !wz_buffer_read(w->buffer, 0, sizeof found, &found))
        w->total += found;
    sem_post(&w->called);
}

DEVICE_TEST(callbacks_run_on_a_thread_that_may_use_wootz)
{
    watcher w = {buffer_of(NULL, 4)};
    sem_init(&w.called, 0, 0);
    wz_event *event = slow_event(queue, w.buffer);
    for (int i = 0; i < 3; i++)
        OK(wz_event_notify(event, add_result, &w));
    wz_event_release(event);
    for (int i = 0; i < 3; i++)
        sem_wait(&w.called);
    assert_int_equal(w.total, 15);
}

DEVICE_TEST(a_trace_is_json_with_an_entry_for_each_dispatch)
{
    const char *path = scratch_path("trace.json");
    assert_int_equal(
        RUN(text_of("WOOTZ_TRACE=%s", path),
            SCENARIO("run", write_text("traced.metal", "kernel void k(device int *x) { *x = 1; }")))
            .status,
        0);
    json_t *trace = json_load_file(path, 0, NULL);
    const char *name, *phase;
    double start, length;
    assert_int_equal(json_unpack(trace, "[{}, {s:s, s:s, s:f, s:f}!]", "name", &name, "ph", &phase,
                                 "ts", &start, "dur", &length),
                     0);
    assert_true(strcmp(name, "k") == 0 && strcmp(phase, "X") == 0 && start > 0 && length > 0);
    json_decref(trace);
}
