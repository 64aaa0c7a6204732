// The public headers must work from C++.
#include <wootz/wootz.h>

wz_status launch_from_cpp(wz_queue *queue, wz_pipeline *pipeline, wz_buffer *buffer)
{
    const float parameters[2] = {1, 2};
    const wz_status status = wz_launch(queue, pipeline, wz_threads(1));
    return status ? status
                  : wz_launch(queue, pipeline, wz_group_size(wz_groups(2, 2), 64), buffer,
                              wz_buffer_at(buffer, 4), 2.0f, true, short(3), size_t(4),
                              wz_value(parameters), wz_threadgroup_memory(16));
}
