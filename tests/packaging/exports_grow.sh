#!/bin/sh
# Every name that a commit has ever listed in exports/ is still in the same list.
set -eu
cd "$(dirname "$0")/exports"

if [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" != false ] ||
    [ -z "$(git log -1 --format=%H -- . 2>/dev/null)" ]; then
    echo "The lists have no full git history here"
    exit 77
fi

status=0
for commit in $(git log --full-history --format=%h -- .); do
    for list in $(git ls-tree --name-only "$commit"); do
        current=$list
        [ -f "$list" ] || current=/dev/null
        for gone in $(git show "$commit:./$list" | grep -Fvxf "$current"); do
            echo "$gone is gone from $list. Commit $commit has it, so programs may use it"
            status=1
        done
    done
done
exit $status
