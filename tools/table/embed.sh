#!/bin/sh
# Prints the table in the file $1 as C: a string for each line, without comments and padding.
set -eu
echo '#include "table/row.h"'
echo 'const char *const table_lines[] = {'
sed 's/#.*//; s/[[:space:]]\{1,\}/ /g; s/ $//; s/.*/"&",/' "$1"
echo 'NULL};'
