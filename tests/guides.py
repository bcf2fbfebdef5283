"""Running the examples of a page of Markdown."""

import doctest
import re


def examples(page):
    """The language and code of each fenced block."""
    return re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)


def run_python(language, code, names):
    """A `python` or `pycon` block, which may use and add to the page's `names`."""
    if language == "python":
        exec(code, names)
    else:
        test = doctest.DocTestParser().get_doctest(code, names, "example", None, 0)
        assert doctest.DocTestRunner().run(test, clear_globs=False).failed == 0
        names.update(test.globs)
