/* The .npy reader. An input is a file, unless it starts with a brace: then its first line is a
 * header, and is given the right length, which a mutation would seldom keep. */
#include "../../tools/npy.h"
#include "fuzz.h"

enum { SIGNATURE = NPY_MAGIC_LENGTH + 2 };

static bool load(const char *path, struct array *array)
{
    start_capture();
    const bool loaded = npy_load(path, array);
    const char *err = end_capture().err;
    REQUIRE(loaded ? !*err || (is_message(err) && strstr(err, "note: ")) : is_message(err));
    return loaded;
}

/* As from a pipe, whose size is not known. */
static bool load_stream(struct bytes file, struct array *array)
{
    FILE *original = stdin;
    stdin = open_bytes(file);
    const bool loaded = load("-", array);
    (void)fclose(stdin);
    stdin = original;
    return loaded;
}

static void require_same(const struct array *a, const struct array *b)
{
    REQUIRE(a->dtype == b->dtype && a->count == b->count && a->view.rank == b->view.rank);
    REQUIRE(memcmp(a->view.shape, b->view.shape, sizeof a->view.shape) == 0);
    REQUIRE(memcmp(a->view.data, b->view.data, array_bytes(a)) == 0);
}

/* The strides reach the last element, and no further. */
static void check_layout(const struct array *array)
{
    const lks_array *view = &array->view;
    REQUIRE(view->rank >= 0 && view->rank <= LKS_MAX_RANK && view->data);
    REQUIRE(view->type == (int32_t)array->dtype->type);
    int64_t count = 1, last = 0;
    for (int axis = 0; axis < view->rank; axis++) {
        REQUIRE(view->shape[axis] >= 0 && view->stride[axis] > 0);
        REQUIRE(!__builtin_mul_overflow(count, view->shape[axis], &count));
    }
    for (int axis = 0; count > 0 && axis < view->rank; axis++)
        last += (view->shape[axis] - 1) * view->stride[axis];
    REQUIRE(count == array->count && (count == 0 || last == count - 1));
}

/* The elements are the bytes behind the header, in the byte order that it names. */
static void check_elements(struct bytes file, const struct array *array)
{
    const uint8_t *bytes = (const uint8_t *)file.at, *loaded = array->view.data;
    const size_t field = bytes[NPY_MAGIC_LENGTH] == 1 ? 2 : 4, start = SIGNATURE + field;
    size_t length = 0;
    for (size_t i = 0; i < field; i++)
        length |= (size_t)bytes[SIGNATURE + i] << 8 * i;
    REQUIRE(start + length + array_bytes(array) <= file.size);

    const bool swapped = memchr(bytes + start, NATIVE_ORDER == '<' ? '>' : '<', length);
    const size_t mirror = swapped ? lks_type_size(array->view.type) - 1 : 0;
    for (size_t i = 0; i < array_bytes(array); i++) {
        const uint8_t byte = bytes[start + length + (i ^ mirror)];
        REQUIRE(loaded[i] == (array->dtype->kind == BOOLEAN ? byte != 0 : byte));
    }
}

static void check_round_trip(const struct array *array)
{
    char *file;
    size_t size;
    FILE *stream = open_memstream(&file, &size);
    REQUIRE(stream && npy_write(stream, array) && fclose(stream) == 0);
    struct array again = {0};
    REQUIRE(load_stream((struct bytes){file, size}, &again));
    require_same(array, &again);
    array_free(&again);
    free(file);
}

static void check_file(struct bytes file)
{
    struct array array = {0}, streamed = {0};
    save("x.npy", file);
    const bool loaded = load("x.npy", &array);
    REQUIRE(load_stream(file, &streamed) == loaded);
    if (loaded) {
        check_layout(&array);
        check_elements(file, &array);
        require_same(&array, &streamed);
        check_round_trip(&array);
    }
    array_free(&array);
    array_free(&streamed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    if (!starts_with(input, "{")) {
        check_file(input);
        return 0;
    }
    take_until(&input, "\n");
    const size_t length = size - input.size;
    char prefix[SIGNATURE + 4] = NPY_MAGIC "\2", *file = malloc(sizeof prefix + size);
    REQUIRE(file);
    for (int i = 0; i < 4; i++)
        prefix[SIGNATURE + i] = (char)(length >> 8 * i & 0xff);
    memcpy(file, prefix, sizeof prefix);
    memcpy(file + sizeof prefix, data, size);
    check_file((struct bytes){file, sizeof prefix + size});
    free(file);
    return 0;
}
