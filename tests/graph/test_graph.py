"""What the code graph resolves. A line that must be found ends in HIT, or in GUESS when only its name can match."""

import sys
import textwrap

import pytest

from gitmem.code.reader import parse
from gitmem.git.repo import Repo
from gitmem.graph.facts import scan
from gitmem.graph.graph import Graph
from gitmem.operations.workspace import run_in_workspace

PYTHON = """
== src/shop/__init__.py
from .ledger import post as record
from . import ledger
== src/shop/ledger.py
def post(entry):
    return post(entry.rest)  # HIT
def shadowed(post, other=post):  # HIT
    return post()
class Book:
    post = staticmethod(post)  # HIT
    def close(self):
        post(self.post)  # HIT
== src/shop/sub/stars.py
from ..ledger import *
@post  # HIT
def decorated(): ...
== src/shop/listed.py
from .ledger import post
__all__ = ["other"]
== tests/test_it.py
import shop.ledger as books
import shop.ledger
from shop import record, ledger
from shop.listed import *
books.post(1)  # HIT
shop.ledger.post(1)  # HIT
shop.record(1)  # HIT
print(f"{record(1)}")  # HIT
handlers = [ledger.post]  # HIT
post(1)
print("record(1)", record=1)  # record(1)
[record for record in range(3)]
def local():
    from shop.sub.stars import post
    post(1)  # HIT
def rebound(client):
    for record in client:
        record(1)
    with client as books:
        books.post(1)
    client.post(1)
def declared():
    global record
    record = record(1)  # HIT
"""
METHODS = """
== pay.py
class Gateway:
    def capture(self): ...
    def retry(self):
        self.capture()  # HIT
default = Gateway()
== use.py
import requests
from pay import Gateway, default
class Child(Gateway):
    def again(self):
        super().capture()  # HIT
        self.capture()  # HIT
        self.other.capture()  # GUESS
def run(typed: Gateway, unknown):
    Gateway.capture(typed)  # HIT
    typed.capture()  # HIT
    default.capture()  # HIT
    made = Child()
    made.capture()  # HIT
    unknown.capture()  # GUESS
    unknown().capture()  # GUESS
    unknown.capture
    requests.capture()
"""
MODULES = """
== base.json
{"compilerOptions": {"baseUrl": "src", /* comment */ "paths": {"@/*": ["lib/*"],}}}
== tsconfig.json
{"extends": "./base"}
== src/lib/button.tsx
export function Button() { return <button /> }
export default Button;
== src/lib/index.ts
export * from "./button";
export * from "./index";
export * as parts from "./button";
export { default as Knob } from "./button.js";
== src/app.tsx
import Main, { Button as Named } from "./lib/button.js";
import * as all from "lib";
import { Knob, parts, Button } from "@/index";
Main(); // HIT
const a = { Named }; // HIT
all.Button(); // HIT
parts?.Button(); // HIT
const b = <Knob> {/* HIT */}
</Knob>;
const c = <all.Button />; // HIT
type Made = ReturnType<typeof Button>; // HIT
function shadow({ Button }: Props, Main: number) { Button(Main); }
{ const Knob = 1; Knob; }
const d = { Button: "Button()" }.Button;
async function lazy() {
  const { Button: Late } = await import("./lib");
  Late(); // HIT
}
"""
COMMONJS = """
== lib/post.js
function post() {}
module.exports = post;
== lib/index.js
const send = require("./post");
module.exports = { send, again: require("./post") };
exports.wrapped = function () { send(); }; // HIT
== app.js
const lib = require("./lib");
const { send, again: other } = require("./lib/");
const picked = require("./lib").send;
lib.send(); // HIT
send(); // HIT
other(); // HIT
picked(); // HIT
require("./lib").wrapped();
[1].map(send => send());
== app.mjs
import post from "./lib/post.js";
post(); // HIT
"""
CLASSES = """
== pay.ts
export class Gateway {
  capture() {}
  retry = () => this.capture(); // HIT
}
== use.ts
import { Gateway } from "./pay";
class Child extends Gateway {
  again(typed: Gateway, unknown) {
    super.capture(); // HIT
    this.capture(); // HIT
    typed.capture(); // HIT
    const made = new Child();
    made.capture(); // HIT
    unknown.capture(); // GUESS
  }
}
"""
GO = """
== go.mod
module example.com/shop/v2
== ledger/a.go
package ledger
func Post() {}
== ledger/b.go
package ledger
func again(other func()) {
    Post() // HIT
    _ = Entry{Post: 1}
    if Post := other; true {
        Post()
    }
    defer Post() // HIT
}
== main.go
package main
import (
    "example.com/shop/v2/ledger"
    books "example.com/shop/v2/ledger"
    . "example.com/shop/v2/ledger"
    other "example.com/other/ledger"
)
func main() {
    ledger.Post() // HIT
    go books.Post() // HIT
    Post() // HIT
    other.Post()
}
"""
RECEIVERS = """
== go.mod
module shop
== pay/type.go
package pay
type Gateway struct{}
func New() (*Gateway, error) { return nil, nil }
func (g *Gateway) Retry() { g.Capture() } // HIT
== pay/capture.go
package pay
func (g *Gateway) Capture() {}
== main.go
package main
import "shop/pay"
type Server struct {
    *pay.Gateway
    backup pay.Gateway
}
func (s Server) run(unknown Thing) {
    s.Capture() // HIT
    s.backup.Capture() // HIT
    made, _ := pay.New()
    made.Capture() // HIT
    literal := &pay.Gateway{}
    literal.Capture() // HIT
    all()[0].Capture() // GUESS
}
"""
JAVA = """
== Ledger.java
class Ledger { static void postEntry() {} }
== Use.java
class Use {
    void run() {
        Ledger.postEntry(); // GUESS
        log("postEntry()"); // postEntry()
    }
}
"""
CASES = [
    (PYTHON, "src/shop/ledger.py", "post"),
    (METHODS, "pay.py", "Gateway.capture"),
    (MODULES, "src/lib/button.tsx", "Button"),
    (COMMONJS, "lib/post.js", "post"),
    (CLASSES, "pay.ts", "Gateway.capture"),
    (GO, "ledger/a.go", "Post"),
    (RECEIVERS, "pay/capture.go", "Gateway.Capture"),
    (JAVA, "Ledger.java", "Ledger.postEntry"),
]
NAMES = ["python", "methods", "modules", "commonjs", "classes", "go", "receivers", "java"]


def files_of(text):
    return dict(part.split("\n", 1) for part in f"\n{textwrap.dedent(text).strip()}".split("\n== ")[1:])


def ask(clone, question):
    return run_in_workspace(Repo(str(clone.path)), print, 5, lambda workspace: question(Graph(workspace.checkout)))


@pytest.mark.parametrize(("text", "path", "symbol"), CASES, ids=NAMES)
def test_exactly_the_marked_lines_are_callers(world, text, path, symbol):
    files = files_of(text)
    clone = world.repository("code", files)
    marked = {
        (name, number, "high" if "HIT" in line else "low")
        for name, source in files.items()
        for number, line in enumerate(source.split("\n"), 1)
        if "HIT" in line or "GUESS" in line
    }
    for _ in ("scanned", "cached"):
        callers = ask(clone, lambda graph: graph.callers(path, symbol))
        assert {(call.path, call.line, call.confidence) for call in callers} == marked
    lazy = ask(clone, lambda graph: [call for name in sorted(files) for call in graph.calls_from(name)])
    assert [call for call in lazy if call[3:5] == (path, symbol)] == callers


@pytest.mark.parametrize("text", [case[0] for case in CASES], ids=NAMES)
def test_symbols_are_named_as_anchors_are(text):
    for path, source in files_of(text).items():
        if not path.endswith((".json", ".mod")):
            assert set(scan(path, source.encode()).definitions) == set(parse(path, source.encode()).symbols)


@pytest.mark.parametrize("text", [case[0] for case in CASES], ids=NAMES)
def test_a_half_written_file_still_scans(text):
    for path, source in files_of(text).items():
        for end in range(1, len(source), 7):
            facts = scan(path, source[:end].encode() + b"\xff")
            assert all(0 < line <= source.count("\n") + 1 for *_, lines in facts.uses for line in lines)


def test_a_common_or_ambiguous_name_is_not_guessed(world):
    classes = "class A:\n def update(s): ...\n def settle(s): ...\nclass B:\n def settle(s): ...\n"
    clone = world.repository("code", {"a.py": classes, "b.py": "def f(x):\n x.update()\n x.settle()\n"})
    assert ask(clone, lambda graph: graph.callers("a.py", None)) == []


def test_updates_agree_with_a_new_cache(world):
    clone = world.repository("code", files_of(PYTHON + METHODS[1:] + COMMONJS[1:]))
    edits = [
        lambda: clone.edit("src/shop/ledger.py", "def post(", "def book("),
        lambda: clone.edit("src/shop/ledger.py", "def book(", "def post("),
        lambda: clone.edit("src/shop/__init__.py", "post as", "shadowed as"),
        lambda: clone.edit("src/shop/listed.py", "other", "post"),
        lambda: clone.edit("src/shop/sub/stars.py", "from ..ledger import *", ""),
        lambda: clone.edit("lib/post.js", "module.exports = post;", ""),
        lambda: clone.edit("src/shop/ledger.py", "def close(", "def capture("),
        lambda: (clone.path / "pay.py").unlink(),
        lambda: clone.write({"requests.py": "def capture(): ..."}),
    ]
    before = ask(clone, Graph.overview).uses
    for edit in edits:
        edit()
        updated = ask(clone, Graph.overview).uses
        for file in (clone.path / ".git/gitmem/cache").iterdir():
            file.unlink()
        assert updated == ask(clone, Graph.overview).uses != before
        before = updated


def test_warm_calls_need_no_parser_and_no_list_of_files(world):
    clone = world.repository("code", files_of(METHODS))
    count = len(ask(clone, lambda graph: graph.calls_from("use.py", "run")))
    program = """
        import sys, gitmem
        from gitmem.graph.graph import Graph
        def look(workspace):
            calls = Graph(workspace.checkout).calls_from("use.py", "run")
            print(len(calls), "tree_sitter" in sys.modules, "paths" in vars(workspace.checkout.files))
        gitmem.Repository()._run(look)
    """
    assert count
    assert clone.run(sys.executable, "-c", textwrap.dedent(program)).out == f"{count} False False\n"


def test_an_edit_that_git_overlooks_is_not_cached_as_the_committed_content(world):
    committed = "def first(): ...\n"
    clone = world.repository("code", {"a.py": committed})
    clone.git("update-index", "--assume-unchanged", "a.py")
    clone.write({"a.py": "def second(): ...\n"})
    ask(clone, Graph.overview)
    clone.write({"b.py": committed})
    assert list(ask(clone, Graph.overview).definitions["b.py"]) == [("first", "function", 1)]
