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


def bash_fingerprints(source, one, other):
    return {parse("a.sh", (source % part).encode()).symbols["X"].fingerprint for part in (one, other)}


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        ('[ %s "$X" ] && X=1', "-z", "-n"),
        ("a %s X=1", "&&", "||"),
        ("%sX=1", "", "a && "),
        ("%s && b || export X=1", "a", "c"),
        ("%s && { b; X=1; }", "a", "c"),
        ("%s && Y=2 X=1", "a", "c"),
        ("X=0\nif %s; then X=1; fi\nX+=2", "a", "! a"),
        ("if a; then b; %s X=1; fi", "", "else"),
        ("if %s; then b; elif c; then X=1; fi", "a", "d"),
        ("if a; then b; elif %s; then X=1; fi", "c", "d"),
        ("if a; then b; elif %s; then b; else X=1; fi", "c", "d"),
        ("if %s; then\nif b; then X=1; fi\nfi", "a", "c"),
        ("case %s in a) X=1;; esac", "$1", "$2"),
        ("case $1 in a|%s) X=1;; esac", "b", "c"),
        ("case $1 in %s) b;; *) X=1;; esac", "a", "c"),
        ("case $1 in a) b %s c) X=1;; esac", ";;", ";&"),
        ("%s a; do X=1; done", "while", "until"),
        ("while read a; do X=$a; done <%s", "b", "c"),
        ("%s | while read a; do X=$a; done", "b", "c"),
        ("for a in %s; do X=$a; done", "1", "1 2"),
        ("for ((i=0; i<%s; i++)); do X=$i; done", "1", "2"),
        (': "${X:=%s}"', "1", "2"),
        (': "${X%s1}"\nX+=2', ":=", "="),
        ("%s && : ${X=1}", "a", "b"),
        ("X=0\nY=${X:=%s}", "1", "2"),
        ("if %s; then X() { b; }; fi", "a", "c"),
    ],
)
def test_what_guards_a_bash_definition_counts_towards_it(source, one, other):
    assert len(bash_fingerprints(source, one, other)) == 2


@pytest.mark.parametrize(
    ("source", "one", "other"),
    [
        ("a &&%sX=1", " ", " # Note.\n  "),
        ("if a%sthen X=1; fi", "; ", " # Note.\n"),
        ("if a; then %s; X=1; fi", "b", "c"),
        ("if a; then X=1; elif %s; then b; fi", "c", "d"),
        ("if a; then %s; else X=1; fi", "b", "c"),
        ("case $1 in %s -x) X=1;; esac", "", "-y|--yes) Y=1;;"),
        ("for a in b%sdo X=1; done", "; ", "\n"),
        (': "${X:=1}" "${Y:=%s}"', "1", "2"),
    ],
)
def test_what_only_stands_beside_a_bash_definition_does_not_count(source, one, other):
    assert len(bash_fingerprints(source, one, other)) == 1
