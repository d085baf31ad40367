#include "report.h"

#include "problem.h"

#include <stdio.h>

/* The fastest peer's time over lockstep's. */
static double ratio_of(const struct result *result)
{
    return result->timings[1].seconds / result->timings[0].seconds;
}

/* Of a time in microseconds. */
static int decimals(const struct timing *timing)
{
    return timing->seconds < 2e-6 ? 3 : 1;
}

static void table_begin(const struct machine *machine)
{
    printf("CPU: %s, %s, %d threads\n", machine->cpu, machine->isa, machine->threads);
    printf("GPU: %s\n", machine->gpu ? machine->gpu : "none");
    for (const struct peer *const *peer = machine->peers; *peer; peer++)
        if ((*peer)->version)
            printf("%s: %s\n", (*peer)->name, (*peer)->version());
    printf("\n%-48s %11s %15s  %-17s %11s %6s\n", "row", "lockstep us", "rate", "fastest peer",
           "peer us", "ratio");
}

static void table_row(const struct row *row, const struct result *result)
{
    const char *unit;
    const struct timing *timings = result->timings;
    const double rate = rate_of(row, timings[0].seconds, &unit);
    printf("%-48s %11.*f %7.1f %-7s  ", row->name, decimals(timings), timings[0].seconds * 1e6,
           rate, unit);
    if (result->count == 1)
        puts("none");
    else
        printf("%-17s %11.*f %6.2f\n", timings[1].peer->name, decimals(timings + 1),
               timings[1].seconds * 1e6, ratio_of(result));
}

static void long_table_row(const struct row *row, const struct result *result)
{
    const struct timing *timings = result->timings;
    table_row(row, result);
    for (int i = 2; i < result->count; i++)
        printf("%78s%-17s %11.*f %6.2f\n", "", timings[i].peer->name, decimals(timings + i),
               timings[i].seconds * 1e6, timings[i].seconds / timings[0].seconds);
}

static void table_untimed(const struct row *row, const char *verdict, const char *reason)
{
    printf("%-48s %s: %s\n", row->name, verdict, reason);
}

static void table_end(void) {}

const struct format table_format = {table_begin, table_row, table_untimed, table_end};
const struct format long_table_format = {table_begin, long_table_row, table_untimed, table_end};

/* Prints `before`, then a JSON string or null. */
static void put_string(const char *before, const char *text)
{
    printf(text ? "%s\"" : "%snull", before);
    for (const char *c = text; c && *c; c++)
        printf(*c == '"' || *c == '\\' || (unsigned char)*c < ' ' ? "\\u%04x" : "%c", *c);
    if (text)
        putchar('"');
}

static void json_begin(const struct machine *machine)
{
    put_string("{\"cpu\": ", machine->cpu);
    put_string(", \"isa\": ", machine->isa);
    printf(", \"threads\": %d", machine->threads);
    put_string(", \"gpu\": ", machine->gpu);
    printf(",\n \"peers\": {");
    const char *separator = "";
    for (const struct peer *const *peer = machine->peers; *peer; peer++)
        if ((*peer)->version) {
            put_string(separator, (*peer)->name);
            put_string(": ", (*peer)->version());
            separator = ", ";
        }
    printf("},\n \"rows\": [");
}

static void json_open_row(const struct row *row)
{
    static bool any;
    put_string(any ? ",\n  {\"name\": " : "\n  {\"name\": ", row->name);
    any = true;
}

static void json_row(const struct row *row, const struct result *result)
{
    const char *unit;
    json_open_row(row);
    printf(", \"seconds\": %.4e, \"rate\": %.1f", result->timings[0].seconds,
           rate_of(row, result->timings[0].seconds, &unit));
    put_string(", \"unit\": ", unit);
    printf(", \"peer_seconds\": {");
    for (int i = 1; i < result->count; i++) {
        put_string(i == 1 ? "" : ", ", result->timings[i].peer->name);
        printf(": %.4e", result->timings[i].seconds);
    }
    if (result->count == 1)
        printf("}, \"ratio\": null}");
    else
        printf("}, \"ratio\": %.3f}", ratio_of(result));
}

static void json_untimed(const struct row *row, const char *verdict, const char *reason)
{
    json_open_row(row);
    put_string(", ", verdict);
    put_string(": ", reason);
    putchar('}');
}

static void json_end(void)
{
    puts("\n ]}");
}

const struct format json_format = {json_begin, json_row, json_untimed, json_end};
