"""What a pattern matches, in each kind of file."""

import pytest

from gitmem.guards.patterns import Pattern, SourceFile

ID = "1a2b3c4d"


def lines(path, source, pattern, example):
    return [place.line for place in Pattern(pattern, example, ID).places_in(SourceFile(path, source.encode()))]


@pytest.mark.parametrize(
    ("path", "pattern", "example", "source"),
    [
        ("a.py", "print($$$)", "print(1)", '# print(1)\nx = "print(1)"\nprint(\n  1,\n)\nlog.print(1)'),
        ("a.py", "except: $$$", "except: pass", "try:\n  a\nexcept:\n  b\ntry:\n  a\nexcept E:\n  b"),
        ("a.py", "shell=True", "run(x, shell=True)", "run(a)\nrun(shell=False)\nrun(a, shell=True)"),
        ("a.js", 'require("lodash")', 'require("lodash")', "\n// require('lodash')\nconst _ = require('lodash')"),
        ("a.ts", "any", "let a: any", "// any\nlet many = 'any'\nlet b: any[]"),
        ("a.tsx", "style={$X}", "<p style={s} />", "\n\nconst a = <div id='a' style={{ top: 1 }} />"),
        ("a.go", "fmt.Println($X)", 'fmt.Println("a")', 'package a\nfunc f() {\n\tfmt.Println("é")\n}'),
        ("a.go", "fmt.Println($$$)", 'fmt.Println("a")', "package a\nfunc f() {\n\t_, err := fmt.Println(a, b)\n}"),
        ("a.rs", "$X.unwrap()", "a.unwrap()", "fn f() {\n  a.unwrap_or(1);\n  a.b().unwrap();\n}"),
        ("a.c", "gets($A)", "gets(line)", "void f() {\n  fgets(a);\n  if (gets(a)) {}\n}"),
        (
            "A.java",
            "System.out.println($$$)",
            "System.out.println(1)",
            "class A{\nvoid f(){\nSystem.out.println();}}",
        ),
        ("A.java", "@Autowired", "@Autowired B b;", "class A {\n@Inject B a;\n@Autowired B b; }"),
        ("A.cs", "Console.WriteLine($$$)", "Console.WriteLine(1);", "class A {\nvoid F() {\nConsole.WriteLine(2);}}"),
        ("a.php", "var_dump($X)", "var_dump($a);", "<?php\n// var_dump($a);\nvar_dump($b);"),
        ("a.rb", "binding.pry", "binding.pry", "# binding.pry\ndef f\n  binding.pry\nend"),
        ("a.kt", "$X!!", "a!!", "fun f() {\n  a?.b\n  a!!.b\n}"),
        ("a.vue", "alert($X)", "alert(1)", "<template>alert(1)</template>\n<script>\nalert(2)\n</script>"),
        ("a.css", "!important", "a { top: 0 !important; }", "/* !important */\np { top: 0; }\np { top: 0 !important }"),
        ("a.yml", ":latest", "image: node:latest", "# Not a:latest\nb:\n  image: python:latest"),
        (
            "a.go",
            'import "errors"',
            'import "errors"',
            'package a\nimport ("fmt"; "x/errors"\n e "errors")\nvar a = "errors"',
        ),
        ("a.py", "import requests", "import requests", "import requests_mock\nx = requests\nimport os, requests as r"),
        (
            "a.py",
            "from typing import List",
            "from typing import List",
            "from a import List\nfrom typing import (Any,\nList)",
        ),
        (
            "a.ts",
            'import { it } from "a"',
            'import { it } from "a"',
            "import { it } from 'b'\nimport { x,\nit } from 'a'",
        ),
        (
            "a.rs",
            "use std::sync::Mutex",
            "use std::sync::Mutex;",
            "use a::sync::Mutex;\nuse std::{io,\nsync::{Arc, Mutex}};",
        ),
        ("a.py", "Optional[$T]", "Optional[str]", "Optional\ndef f(\n  a: Optional[int]): pass"),
        ("a.py", "run($$$, shell=True, $$$)", "run(a, shell=True, b=1)", "run(a)\nrun(a, b=1)\nrun(a, shell=True)"),
        ("a.py", "print($$$)", "print(1)", "\n\nprint(x for x in y)"),
        ("a.ts", "useState($$$)", "useState(1)", "\n\nuseState<string>('')"),
        ("a.ts", "save($$$);", "save(1);", "await save(1)\nx = save(2)\nsave(3)"),
        ("a.ts", "any", "let a: any", "expect.any(String)\nx = { any: 1 }\nf(b as any)"),
        ("a.ts", "debugger", "debugger", "\n\ndebugger;"),
        ("a.ts", "// @ts-ignore", "// @ts-ignore", "x = '// @ts-ignore'\n// Other\n// @ts-ignore: why"),
        ("a.rs", "$X.unwrap()", "a.unwrap()", 'fn f() {\nprintln!("a.unwrap()");\nvec![format!("{}", a.unwrap())]; }'),
        ("a.sql", "SELECT *", "SELECT * FROM a", "SELECT a;\nSELECT  b;\nSELECT * FROM c;"),
        ("Dockerfile", "a.*b", "a.*b", "axb\nab\na.*b"),
    ],
)
def test_a_pattern_is_found_in_code_and_nowhere_else(path, pattern, example, source):
    assert lines(path, source, pattern, example) == [3]


@pytest.mark.parametrize(
    ("source", "left"),
    [
        (f"print(1)  # gitmem: allow {ID}\nprint(2)", [2]),
        (f"# {ID}: the user reads this\n# on a terminal\nprint(1)\nprint(2)", [4]),
        (f"# allow {ID}\nx = [\n  print(1),\n]\nprint(2)", [5]),
        (f'print("{ID}")', [1]),
        ("print(1)  # gitmem: allow ffffffff", [1]),
        (f"# allow {ID}\n\nprint(1)", [3]),
    ],
)
def test_a_comment_that_names_the_memory_allows_one_exception(source, left):
    assert lines("a.py", source, "print($$$)", "print(1)") == left


def test_the_same_comment_works_in_a_file_without_a_grammar():
    source = f"-- allow {ID}\nSELECT * FROM a;\nSELECT * FROM b; -- allow {ID}\nSELECT * FROM c;"
    assert lines("a.sql", source, "SELECT *", "SELECT *") == [4]
