#!/bin/sh
# Every line that a commit has ever had in $1, a file or a folder of lists, is still in the same
# file. Comments, spacing and order may change.
set -eu
cd "$(dirname "$1")"
name=$(basename "$1")

if [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" != false ] ||
    [ -z "$(git log -1 --format=%H -- "$name" 2>/dev/null)" ]; then
    echo "$name has no full git history here"
    exit 77
fi

entries() {
    sed 's/#.*//; s/[[:space:]]\{1,\}/ /g; s/ $//; /^$/d'
}

current=$(mktemp)
trap 'rm "$current"' EXIT
status=0
for commit in $(git log --full-history --format=%h -- "$name"); do
    for list in $(git ls-tree -r --name-only "$commit" -- "$name"); do
        if [ -f "$list" ]; then entries <"$list"; fi >"$current"
        if git show "$commit:./$list" | entries | grep -Fvxf "$current"; then
            echo "Those lines are gone from $list. Commit $commit has them, so users may rely on them"
            status=1
        fi
    done
done
exit $status
