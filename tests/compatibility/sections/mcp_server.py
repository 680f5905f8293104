"""The tools and prompts of `git mem mcp`, as a client sees them over stdio."""

import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.compatibility.sections import sample
from tests.compatibility.sections.outlines import key_paths


def collect(world):
    """Describe each tool's input, the keys of its results, and each prompt."""
    return asyncio.run(_collect(sample.build(world)))


async def _collect(store):
    server = StdioServerParameters(command="git", args=["mem", "mcp"], cwd=store.clone.path, env=dict(os.environ))
    async with Client(server) as client:
        tools = {}
        for tool in (await client.list_tools()).tools:
            tools[tool.name] = _describe_tool(tool)
        prompts = {}
        for prompt in (await client.list_prompts()).prompts:
            prompts[prompt.name] = {"required": [one.name for one in prompt.arguments or [] if one.required]}
        distill = await client.get_prompt("distill")
        return {
            "tools": tools,
            "results": await _call_tools(client, store),
            "prompts": prompts,
            "distill messages": [f"{message.role}: {message.content.type}" for message in distill.messages],
        }


def _describe_tool(tool):
    schema = tool.input_schema
    return {
        "parameters": {name: _describe_parameter(one, schema) for name, one in schema["properties"].items()},
        "required": schema.get("required", []),
        "read only": tool.annotations.read_only_hint,
    }


def _describe_parameter(parameter, schema):
    """Describe what a parameter accepts, however its schema spells that."""
    described = {"types": []}
    if "default" in parameter:
        described["default"] = repr(parameter["default"])
    for alternative in parameter.get("anyOf", [parameter]):
        if "$ref" in alternative:
            alternative = schema["$defs"][alternative["$ref"].removeprefix("#/$defs/")]
        if alternative["type"] == "array":
            described["types"].append(f"array of {alternative['items']['type']}")
        else:
            described["types"].append(alternative["type"])
        for keyword in ("enum", "minimum", "maximum"):
            if keyword in alternative:
                described[keyword] = alternative[keyword]
    return described


async def _call_tools(client, store):
    """Call every tool, and return the keys and the `status` of each result."""
    results = {}

    async def call(scenario, **arguments):
        """Call the tool that the first word of `scenario` names."""
        result = await client.call_tool(scenario.split()[0], arguments)
        assert not result.is_error, f"{scenario}: {result.content}"
        content = result.structured_content
        results[scenario] = {"keys": key_paths(content)}
        if "status" in content:
            results[scenario]["status"] = content["status"]
        return content

    await call("context", paths=["src/pay.py"])
    await call("search", query="rounding ledger sandbox batching", limit=20)
    await call("show a stale memory", id=store.stale)
    await call("show a memory in conflict", id=store.conflicting)
    await call("show a file", id="src/pay.py")
    await call("impact", anchor=sample.CENTS)
    await call("map")
    added = await call("remember", text="Cache totals", kind="attempt", outcome="failed", on=["src/shop.py"])
    await call("confirm", id=store.stale)
    await call("revise", id=added["id"], text="Cache the totals of carts")
    await call("forget", id=added["id"])
    await call("remember a pinned memory", text=store.clone.api.get(store.pinned).text)
    await call("revise a pinned memory", id=store.pinned, text="Use pip for everything")

    refused = await client.call_tool("forget", {"id": "ffffffff"})
    results["forget an unknown id"] = {"is error": refused.is_error}
    return results
