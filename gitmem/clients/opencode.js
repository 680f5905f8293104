// Written by `git mem setup`, which replaces any changes.
// Passes OpenCode's events to `git mem hook opencode`, and its answers to the model.
import { execFile } from "node:child_process"

const connect = (directory) => {
  // Resolves to "" on any failure, such as gitmem not being installed.
  const ask = (event, session, fields, ...args) =>
    new Promise((resolve) => {
      const child = execFile("git-mem", ["hook", "opencode"].concat(args), { cwd: directory, timeout: 10000 }, (_, out) => {
        try {
          resolve(JSON.parse(out).hookSpecificOutput.additionalContext)
        } catch {
          resolve("")
        }
      })
      child.stdin.on("error", () => {})
      const common = { hook_event_name: event, session_id: session, transcript_path: `opencode:${session}` }
      child.stdin.end(JSON.stringify({ ...common, cwd: directory, ...fields }))
    }).catch(() => "")

  // The system prompt is built anew for each request, so what belongs there is kept by session.
  const starts = new Map()
  const failures = new Map()
  const start = (session, source) => {
    if (source === "compact" || !starts.has(session)) starts.set(session, ask("SessionStart", session, { source }))
    return starts.get(session)
  }

  const fail = (session, tool, input, error) => {
    // A tool that fails has no result to add to.
    const text = ask("PostToolUseFailure", session, { tool_name: tool, tool_input: input, error })
    failures.set(session, [...(failures.get(session) ?? []), text])
  }
  // Before a tool, gitmem answers only to stop a forbidden command.
  const guard = async (session, tool, input) => {
    if (tool !== "bash" && tool !== "shell") return
    const reason = await ask("PreToolUse", session, { tool_name: tool, tool_input: input }, "guards")
    if (reason) throw new Error(reason)
  }
  const systemTexts = async (session) =>
    (await Promise.all([starts.get(session), ...(failures.get(session) ?? [])])).filter(Boolean)

  return { ask, start, starts, fail, failures, guard, systemTexts }
}

// OpenCode 1 calls this.
const server = async ({ directory, client }) => {
  const { ask, start, fail, failures, guard, systemTexts } = connect(directory)
  const goOn = async (id) => {
    const text = await ask("Stop", id)
    if (text) await client.session.prompt({ path: { id }, body: { parts: [{ type: "text", text, synthetic: true }] } })
  }
  let lastEnd
  return {
    // `opencode run` would otherwise exit as soon as the session is idle.
    dispose: () => lastEnd,
    "chat.message": async ({ sessionID }, { message, parts }) => {
      // A session resumed in a new process has lost its system prompt, as if it had been cleared.
      await start(sessionID, "clear")
      failures.delete(sessionID)
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      const text = await ask("UserPromptSubmit", sessionID, { prompt: typed.map((part) => part.text).join("\n") })
      const id = `${parts.at(-1)?.id ?? `prt_${message.id}`}gitmem`
      if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      system.push(...(await systemTexts(sessionID)))
    },
    "tool.execute.before": ({ tool, sessionID }, { args }) => guard(sessionID, tool, args),
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return
      const text = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response: { output: result.output, exit_code: result.metadata?.exit } })
      if (text) result.output += `\n\n${text}`
    },
    event: async ({ event: { type, properties } }) => {
      const part = properties?.part
      if (type === "session.compacted") await start(properties.sessionID, "compact")
      else if (type === "session.idle") await (lastEnd = goOn(properties.sessionID).catch(() => {}))
      else if (type === "message.part.updated" && part?.type === "tool" && part.state.status === "error") {
        fail(part.sessionID, part.tool, part.state.input, part.state.error)
      }
    },
  }
}

// OpenCode 2 calls this.
const setup = async (ctx) => {
  const { ask, start, starts, fail, failures, guard, systemTexts } = connect(ctx.location.directory)
  // The memory for each prompt, by the id of its message. It is added to requests only, so the stored prompt stays as typed.
  const notes = new Map()
  const part = (text) => ({ type: "text", text })

  await ctx.session.hook("prompt", async ({ sessionID, messageID, prompt }) => {
    await start(sessionID, "clear")
    failures.delete(sessionID)
    const text = await ask("UserPromptSubmit", sessionID, { prompt: prompt.text })
    if (text) notes.set(messageID, text)
    ask("SessionEnd", sessionID) // A turn that is interrupted never goes idle, so the session is queued now as well.
  })
  await ctx.session.hook("compaction", ({ sessionID }) => void starts.delete(sessionID))
  await ctx.session.hook("context", async ({ sessionID, system, messages }) => {
    await start(sessionID, "clear")
    system.push(...(await systemTexts(sessionID)).map(part))
    for (const message of messages) if (notes.has(message.id)) message.content.push(part(notes.get(message.id)))
  })
  await ctx.tool.hook("execute.before", ({ sessionID, tool, input }) => guard(sessionID, tool, input))
  await ctx.tool.hook("execute.after", async (event) => {
    const { sessionID, tool, input, result } = event
    if (event.status === "error") return fail(sessionID, tool, input, event.error?.message)
    const content = typeof result.content === "string" ? [part(result.content)] : result.content
    if (!content?.length) return
    const output = content.map((item) => item.text ?? "").join("\n")
    const text = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: input, tool_response: { output, exit_code: result.metadata?.exit } })
    if (text) event.result = { ...result, content: [...content, part(text)] }
  })
  await ctx.session.hook("experimental.idle", async ({ sessionID }) => {
    const text = await ask("Stop", sessionID)
    if (text) await ctx.session.synthetic({ sessionID, text })
  })
}

export default { id: "gitmem", server, setup }
