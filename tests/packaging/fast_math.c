/* A user's program, built with -ffast-math and so flushing subnormals, still gets the digests of
 * the table's rows that contain its argument. */
#include "../../tools/table/solve.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

static bool flushes(void)
{
    volatile float smallest = FLT_MIN, half = smallest / 2;
    return half == 0;
}

int main(int argc, char **argv)
{
    int right = 0, wrong = 0;
    for (const char *const *line = table_lines; *line && argc == 2; line++) {
        if (!strstr(*line, argv[1]))
            continue;
        struct row row;
        const char *fault = row_create(&row, *line);
        const struct solution got =
            fault ? (struct solution){.status = LKS_OK} : solve_row(NULL, &row);
        if (!fault && got.status == LKS_OK && got.digest == row.digest)
            right++;
        else
            wrong++, printf("%s: %s\n", *line, fault ? fault : got.error);
        row_free(&row);
    }
    printf("%d right, %d wrong, and this program %s subnormals\n", right, wrong,
           flushes() ? "flushes" : "keeps");
    return right > 0 && wrong == 0 && flushes() ? 0 : 1;
}
