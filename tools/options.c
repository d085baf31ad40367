#include "options.h"

#include "message.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct option *option_find(struct option *const *list, const char *word)
{
    for (; list && *list; list++) {
        const size_t length = strlen((*list)->name);
        if (word[1] == '-'
                ? strcspn(word + 2, "=") == length && strncmp(word + 2, (*list)->name, length) == 0
                : word[1] == (*list)->letter)
            return *list;
    }
    return NULL;
}

/* The value in "--name=value", "-l=value" or "-lvalue", or NULL. */
static const char *attached_value(const char *word)
{
    const char *rest = word + 2 + (word[1] == '-' ? strcspn(word + 2, "=") : 0);
    return *rest ? rest + (*rest == '=') : NULL;
}

/* The next word, unless it is another option. Negative numbers and "-" are values. */
static const char *next_value(char ***words)
{
    return **words && strncmp(**words, "--", 2) != 0 ? *(*words)++ : NULL;
}

static bool parse_integer(const struct option *option, const char *text, size_t length,
                          int64_t *integer)
{
    char *end;
    errno = 0;
    *integer = strtoll(text, &end, 10);
    return (errno == 0 && length > 0 && end == text + length && *integer >= option->least &&
            *integer <= option->most) ||
           FAIL("--%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%.*s'",
                option->name, option->least, option->most, (int)length, text);
}

/* Takes "A,B,...". */
static bool parse_integers(struct option *option)
{
    for (const char *text = option->text;; text++) {
        const size_t length = strcspn(text, ",");
        if (option->length == option->longest)
            return FAIL("--%s takes at most %d number%s here", option->name, option->longest,
                        option->longest > 1 ? "s" : "");
        if (!parse_integer(option, text, length, &option->integers[option->length++]))
            return false;
        text += length;
        if (!*text)
            return true;
    }
}

static bool parse_choice(struct option *option)
{
    char names[256] = "";
    for (const struct choice *choice = option->choices; choice->name; choice++) {
        if (strcmp(option->text, choice->name) == 0) {
            option->integer = choice->value;
            return true;
        }
        const size_t length = strlen(names);
        (void)snprintf(names + length, sizeof names - length, "%s%s", length ? ", " : "",
                       choice->name);
    }
    return FAIL("--%s takes one of %s, not '%s'", option->name, names, option->text);
}

static bool read_number(const char *text, size_t length, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return length > 0 && end == text + length && !isnan(*number);
}

static bool parse_bound(const struct option *option, const char *text, size_t length, double *bound)
{
    return (read_number(text, length, bound) && isfinite(*bound)) ||
           FAIL("--%s takes two finite numbers, and '%.*s' is not one", option->name, (int)length,
                text);
}

/* Takes "LO HI" as two words, or "LO,HI" as one. */
static bool parse_interval(struct option *option, char ***words)
{
    const char *lo = option->text;
    const size_t length = strcspn(lo, ",");
    const char *hi = lo[length] ? lo + length + 1 : next_value(words);
    if (!hi)
        return FAIL("--%s needs two values: %s", option->name, option->placeholder);
    return parse_bound(option, lo, length, &option->lo) &&
           parse_bound(option, hi, strlen(hi), &option->hi) &&
           (option->lo < option->hi ||
            FAIL("--%s must rise, but %.*s is not below %s", option->name, (int)length, lo, hi));
}

/* A lone number is rather a list that is too short than a file's name. */
static bool names_file(const char *text)
{
    const char *suffix = strrchr(text, '.');
    double number;
    return strchr(text, ',') ? suffix && strcmp(suffix, ".npy") == 0
                             : !read_number(text, strlen(text), &number);
}

/* Takes "A,B,..." with A < B < ..., or leaves a file's name to the command. */
static bool parse_rising(struct option *option)
{
    option->length = 0;
    if (names_file(option->text))
        return true;
    double last = 0, number;
    for (const char *text = option->text, *before = NULL;; text++) {
        const size_t length = strcspn(text, ",");
        if (!read_number(text, length, &number))
            return FAIL("--%s takes numbers, and '%.*s' is not one", option->name, (int)length,
                        text);
        if (before && number <= last)
            return FAIL("--%s must rise, but %.*s is not below %.*s", option->name,
                        (int)strcspn(before, ","), before, (int)length, text);
        option->length++;
        last = number;
        before = text;
        text += length;
        if (!*text)
            return option->length > 1 ||
                   FAIL("--%s takes at least two numbers, parted by commas", option->name);
    }
}

void option_numbers(const struct option *option, double *numbers)
{
    const char *text = option->text;
    for (int i = 0; i < option->length; i++, text += strcspn(text, ",") + 1)
        numbers[i] = strtod(text, NULL);
}

bool option_parse(struct option *option, char ***words)
{
    const char *attached = attached_value(*(*words)++);
    option->given = true;
    if (option->takes == FLAG)
        return !attached || FAIL("--%s takes no value", option->name);

    option->text = attached ? attached : next_value(words);
    if (!option->text || !*option->text)
        return FAIL("--%s needs a value: %s", option->name, option->placeholder);
    switch (option->takes) {
    case INTEGER:
        return parse_integer(option, option->text, strlen(option->text), &option->integer);
    case INTEGERS: return parse_integers(option);
    case CHOICE: return parse_choice(option);
    case INTERVAL: return parse_interval(option, words);
    case RISING_OR_FILE: return parse_rising(option);
    default: return true;
    }
}
