#!/bin/sh
# only_grows.sh lets a list grow, and notices a line that changes or goes, even once committed.
set -eu
check=$(realpath "$(dirname "$0")/only_grows.sh")
command -v git >/dev/null || exit 77
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE
git init --quiet
mkdir lists

commit() {
    git add --all
    git -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message lists
}

# expect STATUS TEXT: of the check, on the file and on its folder, when the file holds this text.
expect() {
    printf '%b' "$2" >lists/rows
    for path in lists/rows lists; do
        status=0
        "$check" "$work/$path" || status=$?
        [ "$status" = "$1" ] || { echo "$path with \"$2\" gives $status, not $1" && exit 1; }
    done
}

expect 77 '# old\n01  sum\n02  max\n'
commit
expect 0 '# new\n02 max\n\n03 min\n01 sum # why\n'
expect 1 '01 sum\n'
expect 1 ''
expect 1 '01 sum\n12 max\n'
commit
expect 1 '01 sum\n12 max\n'
