"""Code outside a definition that decides what it means, in Ruby, PHP, Kotlin, Swift and Bash."""

import pytest

from gitmem.code.reader import parse


@pytest.mark.parametrize(
    ("path", "source", "name", "one", "other"),
    [
        ("a.rb", "# frozen_string_literal: %s\ndef f; end", "f", "true", "false"),
        ("a.rb", "class A\n%s\ndef f; end\nend", "A.f", "", "private"),
        ("a.rb", "class A\n%s\ndef f; end\nend\nend", "A.f", "class << self", "begin"),
        ("a.rb", "X = [<<A, <<B].join  \na\nA\n%s\nB\n", "X", "b", "c"),
        ("a.rb", "def f; <<A; end # Note.\n%s\nA\n", "f", "b", "c"),
        ("a.php", "<?php declare(strict_types=%s);\nfunction f() {}", "f", "0", "1"),
        ("a.php", '<?php\n/** @Route("%s") */\nfunction f() {}', "f", "/a", "/b"),
        ("a.kt", "@A\n@B(%s)\nclass Z\n", "Z", "1", "2"),
        ("a.kt", "@A(1) const val X = %s\nfun f() {}\n", "X", "1", "2"),
        ("a.kt", "@Target(%s)\nannotation class Z\n\nfun f() {}\n", "Z", "A.B", "A.C"),
        ("a.swift", "#if %s\n#else\nfunc f() {}\n#endif", "f", "A", "B"),
        ("a.swift", "// swift-tools-version:%s\nlet package = P()", "package", "5.5", "6.0"),
        ("a.sh", "#!/bin/%s\nf() { a; }", "f", "sh", "bash"),
        ("a.sh", "f() { a; } >%s", "f", "b", "c"),
    ],
)
def test_it_counts_towards_the_definition(path, source, name, one, other):
    first, second = (parse(path, (source % part).encode()).symbols[name] for part in (one, other))
    assert first.fingerprint != second.fingerprint
