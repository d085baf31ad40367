#!/bin/sh
# Prints C that defines strings. An argument that ends in a colon starts one of that name, and the
# others are files for it, whose #include lines are left out.
set -eu
echo '#include "jit/embedded.h"'
end=
for argument; do
    case $argument in
    *:)
        echo "${end}const unsigned char lks_text_${argument%:}[] = {"
        end='0}; '
        ;;
    *)
        test -r "$argument"
        echo "#line 1 \"$(basename "$argument")\"" | cat - "$argument" | sed 's/^#include.*//' |
            od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'
        ;;
    esac
done
echo "$end"
