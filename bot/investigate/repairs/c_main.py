"""Gives a `main` to a fragment of C or C++: loose statements, functions, unit tests or a fuzzer's harness."""

import re
import textwrap
from itertools import count

from bot.investigate.repairs.editing import split_after_functions, unused_functions

# static int parse(const char *text) {
_FUNCTION = re.compile(
    r"(?!(?:else|return|try|do|if|for|while|switch|catch)\b)[A-Za-z_][^=;(){}\n]{0,200}[ *&][\w:~]+ ?\("
)
# static void test_parse(void) {
_PLAIN_FUNCTION = re.compile(r"^(?:static )?(?:void|int|bool) (\w+) ?\((?:void)?\)\s?\{", re.MULTILINE)
# TEST(Ring, Grows) {
# TEST_CASE("a ring grows") {
_TEST_HEAD = re.compile(r"^[A-Z_]{0,30}TEST[A-Z_]{0,30} ?\(.{0,300}\)(?=\s{0,9}\{)", re.MULTILINE)
# #include <gtest/gtest.h>
TEST_FRAMEWORK = re.compile(r"^#include ?[<\"].{0,40}(?:gtest|gmock|catch|doctest|boost/test).{0,80}$", re.MULTILINE)
# EXPECT_EQ(ring.size(), 3);
_CHECK = re.compile(r"\b((?:BOOST_)?(?:EXPECT|ASSERT|REQUIRE|CHECK)(?:_[A-Z_]{1,30})?) ?\(")
# SECTION("when it is empty") {
_SECTION = re.compile(r"\b(?:SECTION|SUBCASE) ?\(.{0,300}\)")
_HARNESS = "LLVMFuzzerTestOneInput("
# The buffer has the file's exact size, so that a sanitizer sees a read past its end.
_HARNESS_DRIVER = """\
FILE *input = argc > 1 ? fopen(argv[1], "rb") : NULL;
if (!input) return 2;
fseek(input, 0, SEEK_END);
size_t size = ftell(input);
uint8_t *data = (uint8_t *)malloc(size);
rewind(input);
LLVMFuzzerTestOneInput(data, fread(data, 1, size, input));
free(data);
"""


def with_main(source: str) -> str:
    """Return the source with a `main` that holds its loose statements or, if it has none, calls its functions."""
    definitions, rest = split_after_functions(_tests_as_functions(textwrap.dedent(source)), _FUNCTION)
    directives = [line for line in rest.splitlines(keepends=True) if line.startswith("#")]
    statements = "".join(line for line in rest.splitlines(keepends=True) if not line.startswith("#"))
    if _HARNESS in definitions and _HARNESS not in statements:
        statements += _HARNESS_DRIVER
    elif ";" not in statements:
        statements += "".join(f"\n{name}();" for name in unused_functions(definitions, _PLAIN_FUNCTION))
    body = textwrap.indent(f"{statements.strip()}\nreturn 0;", "    ")
    return "".join([definitions, *directives, "\nint main(int argc, char **argv) {\n", body, "\n}\n"])


def _tests_as_functions(source: str) -> str:
    """Turn a test framework's cases into functions, and its checks into macros that only evaluate their arguments."""
    if not _TEST_HEAD.search(source):
        return source
    numbers = count(1)
    plain = _TEST_HEAD.sub(lambda _: f"static void test_{next(numbers)}(void)", TEST_FRAMEWORK.sub("", source))
    macros = map(_macro_for, dict.fromkeys(_CHECK.findall(source)))
    return "".join([*macros, _SECTION.sub("", plain)])


def _macro_for(check: str) -> str:
    if "THROW" in check and "NO" not in check:
        return f"#define {check}(statement, ...) try {{ statement; }} catch (...) {{}}\n"
    return f"#define {check}(...) do {{ __VA_ARGS__; }} while (0)\n"
