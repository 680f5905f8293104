"""Callers in components and across a workspace's packages, and those that `impact` cannot be sure of."""

import pytest

from gitmem.mcp import views
from tests.graph.test_graph import files_of

COMPONENTS = """
== package.json
{}
== src/lib/money.ts
export function price(cents: number) {}
== src/Cart.vue
<script setup lang="ts">
import { price } from '@/lib/money'
price(1) // HIT
</script>
<template>
  <p title="price" :a="'price'">price <!-- {{ price(1) }} --></p>
  <p>{{ price(1) }}</p> HIT
  <p @click="price(2)" /> HIT
  <p :b="{ price: item.price }" />
</template>
== src/Auto.vue
<script setup>
price(1) // GUESS
</script>
== src/Cart.svelte
<script>import { price } from '$lib/money'</script>
{#if a}It's the price{/if}
<p title="of {price(1)}"> HIT
{`at ${price(2)}`} HIT
<style>p { top: price }</style>
== src/cart.astro
---
import { price as show } from './lib/money'
---
{items.map((item) => <b class="show">{show(item)}</b>)} HIT
== src/other.ts
import { price } from 'bundled/money'
import { price as theirs } from 'stripe'
price(1) // GUESS
theirs(1)
"""
PACKAGES = """
== packages/acl/src/rules/may.ts
export function may() {}
== packages/acl/src/index.ts
export * from './rules/may'
== packages/acl/package.json
{"name": "@demo/acl", "main": "dist/cjs/index.js", "imports": {"#may": "./dist/rules/may.js"},
 "exports": {".": {"types": "./dist/index.d.ts", "import": "./dist/index.mjs"}, "./r/*": "./dist/esm/rules/*.js"}}
== packages/acl/test.ts
import { may } from '#may'
may() // HIT
== packages/old/package.json
{"name": "old", "main": "lib/entry.js"}
== packages/old/src/entry.ts
export { may } from '@demo/acl'
== fixtures/react/package.json
{"name": "react", "main": "../../packages/acl/src/index.ts"}
== apps/web/page.ts
import { may as a } from '@demo/acl'
import { may as b } from '@demo/acl/r/may'
import { may as c } from 'old'
import { may as d } from 'old/lib/entry'
import { may as e } from 'react'
a() // HIT
b() // HIT
c() // HIT
d() // HIT
e()
"""
UNKNOWN_TYPES = """
== context.ts
export class Context { header(name: string) {} }
== request.ts
export class Request { header(name: string) {} }
== app.ts
import { Context } from './context'
import { Request } from './request'
import { Reply } from 'fastify'
use((c) => c.header('a')) // GUESS
use((c: any) => c.header('a')) // GUESS
use((c: Context) => c.header('a')) // HIT
use((r: Request, reply: Reply) => r.header('a') + reply.header('a'))
== guide.mdx
{c.header('a')}
"""


def impact_with_marked_callers(world, text, target):
    files = files_of(text)
    clone = world.repository("code", files)
    marked = {
        (name, number, "high" if "HIT" in line else "low")
        for name, source in files.items()
        for number, line in enumerate(source.split("\n"), 1)
        if "HIT" in line or "GUESS" in line
    }
    impact = clone.api.impact(target)
    assert {(caller.path, caller.line, caller.confidence) for caller in impact.callers} == marked
    return clone, impact


def test_scripts_and_markup_of_components_are_callers(world):
    impact_with_marked_callers(world, COMPONENTS, "src/lib/money.ts::price")


@pytest.mark.parametrize(
    "root",
    [
        '== package.json\n{"workspaces": ["packages/*", "apps/*"]}',
        '== package.json\n{"workspaces": {"packages": ["./*/*", "!fixtures/**"]}}',
        "== pnpm-workspace.yaml\npackages:\n  # Ours.\n  - 'packages/**'\n- apps/*\nother:\n  - fixtures/*",
    ],
    ids=["npm", "yarn", "pnpm"],
)
def test_imports_by_the_name_of_a_workspace_package_lead_to_its_source(world, root):
    impact_with_marked_callers(world, PACKAGES + root, "packages/acl/src/rules/may.ts::may")


def test_calls_on_values_of_unknown_type_are_listed_or_counted(world):
    clone, impact = impact_with_marked_callers(world, UNKNOWN_TYPES, "context.ts::Context.header")
    assert impact.callers[0].confidence == "high"
    assert views.impact(impact)["caveats"] == ["Not read as code, but `header` is in guide.mdx"]
    assert clone.api.impact("context.ts::Context").caveats == (
        "Not listed: 2 lines call a member's name on a value of unknown type. Ask for the impact of Context.header",
    )
