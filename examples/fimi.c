#include "fimi.h"

void read_fimi(struct reader *reader)
{
    for (uint64_t transaction = 0; next_line(reader); transaction++)
        while (reader->word[0]) {
            const uint64_t item = take_integer(reader, 10, "an item number from 0 to 2^64 - 1");
            const uint64_t record[] = {item, transaction};
            keep(reader, record, sizeof record);
        }
}
