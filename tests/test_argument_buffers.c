// Argument buffers and their encoder.
#include "support.h"

enum { COUNT = 1 << 12 };

static wz_argument_encoder *encoder_for(wz_pipeline *pipeline, wz_buffer **buffer)
{
    const wz_type *type = wz_pipeline_get_info(pipeline)->bindings[0]->parameter->type;
    wz_argument_encoder *encoder;
    *buffer = buffer_of(NULL, type->size);
    OK(wz_argument_encoder_create(type, *buffer, 0, &encoder));
    return encoder;
}

static uint32_t id_of(wz_argument_encoder *encoder, const char *path)
{
    uint32_t id;
    OK(wz_argument_encoder_find(encoder, path, &id));
    return id;
}

// The caller releases it.
static wz_buffer *filled_with(float value)
{
    float *values = zeroed(COUNT * sizeof *values);
    for (int i = 0; i < COUNT; i++)
        values[i] = value;
    wz_buffer *buffer;
    OK(wz_buffer_create(device, &(wz_buffer_desc){.size = COUNT * sizeof *values, .data = values},
                        &buffer));
    return buffer;
}

TEST(members_have_metals_ids_and_take_only_what_fits)
{
    wz_buffer *model, *other = buffer_of(NULL, 16);
    wz_pipeline *pipeline = pipeline_of("arguments", "apply");
    wz_argument_encoder *e = encoder_for(pipeline, &model), *unmade;
    uint32_t id;
    assert_int_equal(id_of(e, "out"), 3);
    assert_int_equal(id_of(e, "layers[0].weights"), 4);
    assert_int_equal(id_of(e, "layers[1].bias"), 7);
    assert_int_equal(id_of(e, "shifts[2]"), 23);
    assert_int_equal(id_of(e, "table[1]"), 27);
    assert_int_equal(id_of(e, "table[1][2]"), 29);
    assert_int_equal(id_of(e, "rows[1][0]"), 32);
    FAILS(wz_argument_encoder_find(e, "shifts[3]", &id), WZ_ERROR_NOT_FOUND, "shifts[3]");
    FAILS(wz_argument_encoder_set_buffer(e, 8, other, 0), WZ_ERROR_NOT_FOUND, "id 8");
    FAILS(wz_argument_encoder_set_buffer(e, 5, other, 0), WZ_ERROR_INVALID, "is a value");
    FAILS(wz_argument_encoder_set_buffer(e, 3, other, 2), WZ_ERROR_INVALID, "multiple of 4");
    FAILS(wz_argument_encoder_set_bytes(e, 3, "address", 8), WZ_ERROR_INVALID, "is a pointer");
    FAILS(wz_argument_encoder_set_bytes(e, 22, "sixes", 6), WZ_ERROR_INVALID, "takes 2 bytes");
    FAILS(wz_argument_encoder_create(wz_pipeline_get_info(pipeline)->bindings[0]->parameter->type,
                                     other, 0, &unmade),
          WZ_ERROR_INVALID, "a buffer of 16");
    wz_argument_encoder_release(e);
}

DEVICE_TEST(slow_work_through_an_argument_buffer_keeps_its_order_and_its_buffers)
{
    wz_buffer *model, *outs[2], *weights = filled_with(10), *dropped = filled_with(100);
    wz_pipeline *pipeline = pipeline_of("arguments", "apply");
    wz_argument_encoder *e = encoder_for(pipeline, &model);
    OK(wz_argument_encoder_set_buffer(e, id_of(e, "layers[0].weights"), weights, 0));
    OK(wz_argument_encoder_set_buffer(e, id_of(e, "layers[1].weights"), dropped, 0));
    wz_buffer_release(dropped);
    OK(wz_argument_encoder_set_bytes(e, id_of(e, "layers[1].bias"), &(float){0.5f}, 4));
    OK(wz_argument_encoder_set_bytes(e, id_of(e, "rounds"), &(uint32_t){2000}, 4));
    OK(wz_argument_encoder_set_bytes(e, id_of(e, "shifts[1]"), (int16_t[]){1, 2}, 4));

    // The second dispatch sees the changes that follow the first, and the first does not.
    for (int i = 0; i < 2; i++) {
        outs[i] = buffer_of(NULL, (COUNT + 1) * sizeof(float));
        OK(wz_argument_encoder_set_buffer(e, id_of(e, "out"), outs[i], sizeof(float)));
        OK(wz_launch(queue, pipeline, wz_threads(COUNT), model));
        OK(wz_argument_encoder_set_buffer(e, id_of(e, "layers[1].weights"), NULL, 0));
        wz_buffer_release(filled_with(-1));
    }
    OK(wz_buffer_write(weights, 0, COUNT * sizeof(float), zeroed(COUNT * sizeof(float))));
    wz_buffer_release(weights);
    wz_argument_encoder_release(e);
    const float *second = contents_of(outs[1]), *first = contents_of(outs[0]);
    for (int i = 0; i < COUNT; i++)
        assert_true(first[1 + i] == 110.5f + (float)(i % 3) &&
                    second[1 + i] == (float)(10 + i % 3));
}

DEVICE_TEST(argument_buffers_point_to_each_other_but_not_in_a_circle)
{
    enum { LINKS = 5, NEXT = 0, VALUE = 1 };
    wz_pipeline *pipeline = pipeline_of("arguments", "sum_list");
    wz_buffer *links[LINKS], *values[LINKS], *sum = buffer_of(NULL, sizeof(int));
    wz_argument_encoder *encoders[LINKS];
    for (int i = 0; i < LINKS; i++) {
        encoders[i] = encoder_for(pipeline, &links[i]);
        values[i] = buffer_of(&(int){1 << i}, sizeof(int));
        OK(wz_argument_encoder_set_buffer(encoders[i], VALUE, values[i], 0));
        OK(wz_argument_encoder_set_buffer(encoders[i], NEXT, i ? links[i - 1] : NULL, 0));
    }
    FAILS(wz_argument_encoder_set_buffer(encoders[0], NEXT, links[LINKS - 1], 0), WZ_ERROR_INVALID,
          "circle");
    OK(wz_launch(queue, pipeline, wz_threads(1), links[LINKS - 1], sum));
    OK(wz_buffer_write(values[0], 0, sizeof(int), &(int){1000}));
    assert_int_equal(*(int *)contents_of(sum), (1 << LINKS) - 1);
    for (int i = 0; i < LINKS; i++)
        wz_argument_encoder_release(encoders[i]);
}
