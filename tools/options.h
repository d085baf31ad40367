/* Command-line options. An option holds both its description and the value that it was given. */
#ifndef TOOLS_OPTIONS_H
#define TOOLS_OPTIONS_H

#include <lockstep/lockstep.h>

#include <stdbool.h>

struct choice {
    const char *name;
    int value;
};

struct option {
    const char *name; /* without the dashes */
    char letter;      /* the short form, or 0 */
    enum { FLAG, TEXT, INTEGER, INTEGERS, CHOICE, INTERVAL, RISING_OR_FILE } takes;
    const char *placeholder, *help;
    int64_t least, most;          /* of an INTEGER, or each of the INTEGERS */
    int longest;                  /* how many INTEGERS there may be */
    const struct choice *choices; /* of a CHOICE; a NULL name ends them */
    const struct option *excludes;
    bool required;

    bool given;
    const char *text; /* the value as it was typed */
    int64_t integer;  /* of an INTEGER or a CHOICE; the default until one is given */
    double lo, hi;    /* of an INTERVAL */
    int length; /* of the INTEGERS, to which a repeated option adds; of a RISING list, 0 for a file
                 */
    int64_t integers[LKS_MAX_RANK];
};

/* Lists of options end with NULL. */
#define OPTIONS(...) ((struct option *const[]){__VA_ARGS__, NULL})

/* The option in `list` that a word such as "--name", "--name=value" or "-l" names, or NULL. */
struct option *option_find(struct option *const *list, const char *word);

/* Sets `option` from the words at *words, which start with its name and end with NULL, and steps
 * over those that it used. Reports a missing or bad value. */
bool option_parse(struct option *option, char ***words);

/* Writes the `length` numbers that a RISING_OR_FILE option lists. */
void option_numbers(const struct option *option, double *numbers);

#endif
