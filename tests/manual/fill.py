"""fill.py TEMPLATE: prints it with the manual's snippets in place of its placeholders."""

import sys

import pages

path = sys.argv[1]
with open(path, encoding="utf-8") as file:
    template = file.read()


def snippet(placeholder):
    block = pages.snippet_for(placeholder)
    following = template.count("\n", 0, placeholder.end()) + 2
    return f'#line {block.line} "{block.page}"\n{block.text}#line {following} "{path}"'


print(f'#line 1 "{path}"')
print(pages.PLACEHOLDER.sub(snippet, template), end="")
