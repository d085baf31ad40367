/* The examples' readers of text. Each input is read as a FIMI file, and as NIST's points. */
#include "../../examples/fimi.h"
#include "../../examples/nist.h"
#include "fuzz.h"

#include <math.h>

static void finish(struct reader *reader)
{
    (void)fclose(reader->file);
    REQUIRE(reader->count <= reader->room && is_plain(reader->error));
    REQUIRE(!reader->error[0] || strstr(reader->error, ": expected "));
}

static bool parse_item(struct bytes word, uint64_t *item)
{
    *item = 0;
    for (size_t i = 0; i < word.size; i++)
        if (word.at[i] < '0' || word.at[i] > '9' || __builtin_mul_overflow(*item, 10, item) ||
            __builtin_add_overflow(*item, word.at[i] - '0', item))
            return false;
    return word.size < sizeof((struct reader *)NULL)->word;
}

/* Reads the text again, as fimi.h and reader.h describe it, and requires the reader's records.
 * Returns the line of the first word that is no item, or 0. */
static int64_t replay_fimi(struct bytes text, const struct reader *reader)
{
    const uint64_t(*records)[2] = reader->records;
    uint64_t transaction = 0, item;
    size_t count = 0, earlier = 0;
    int64_t line = 1;
    for (size_t i = 0, start = 0; i <= text.size; i++) {
        const int c = i < text.size ? text.at[i] : '\n';
        if (c != ' ' && c != '\t' && c != '\n' && c != '\r')
            continue;
        struct bytes word = {text.at + start, i - start};
        while (line == 1 && starts_with(word, "\xef\xbb\xbf"))
            word = (struct bytes){word.at + 3, word.size - 3};
        if (!parse_item(word, &item))
            return line;
        if (word.size > 0) {
            REQUIRE(count < reader->count);
            REQUIRE(records[count][0] == item && records[count][1] == transaction);
            count++;
        }
        if (c == '\r' || (c == '\n' && (i == 0 || text.at[i - 1] != '\r'))) {
            line++;
            transaction += count > earlier;
            earlier = count;
        }
        start = i + 1;
    }
    REQUIRE(count == reader->count);
    return 0;
}

static void check_fimi(struct bytes text)
{
    struct reader reader = {.file = open_bytes(text)};
    read_fimi(&reader);
    finish(&reader);
    REQUIRE(replay_fimi(text, &reader) == strtoll(reader.error + strlen("line"), NULL, 10));
    free(reader.records);
}

static struct reader read_points(struct bytes text)
{
    struct reader reader = {.file = open_bytes(text)};
    double certified[2];
    read_nist(&reader, certified);
    finish(&reader);
    REQUIRE(reader.error[0] || (!isinf(certified[0]) && !isinf(certified[1])));
    return reader;
}

/* The points are finite, and have the same bits once they are written and read again. */
static void check_round_trip(const struct reader *reader)
{
    const double *numbers = reader->records;
    start_capture();
    for (size_t i = 0; i < 2 * reader->count; i++) {
        REQUIRE(isfinite(numbers[i]));
        printf("%.17g%c", numbers[i], i % 2 ? '\n' : ' ');
    }
    const char *text = end_capture().out;
    const struct reader again = read_points((struct bytes){text, strlen(text)});
    REQUIRE(!again.error[0] && again.count == reader->count);
    REQUIRE(memcmp(again.records, numbers, 2 * again.count * sizeof *numbers) == 0);
    free(again.records);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct bytes text = {(const char *)data, size};
    check_fimi(text);
    const struct reader points = read_points(text);
    if (!points.error[0] && points.count > 0)
        check_round_trip(&points);
    free(points.records);
    return 0;
}
