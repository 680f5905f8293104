// Written by `git mem setup`, which replaces any changes.
// Passes OpenCode's events to `git mem hook opencode`, and its answers to the model.
import { execFile } from "node:child_process"

export const Gitmem = async ({ directory }) => {
  // Resolves to "" on any failure, such as gitmem not being installed.
  const ask = (event, session, fields) =>
    new Promise((resolve) => {
      const child = execFile("git-mem", ["hook", "opencode"], { cwd: directory, timeout: 10000 }, (_, out) => {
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

  return {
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
      const texts = await Promise.all([starts.get(sessionID), ...(failures.get(sessionID) ?? [])])
      system.push(...texts.filter(Boolean))
    },
    "tool.execute.after": async ({ tool, sessionID, args }, result) => {
      if (typeof result?.output !== "string") return
      const text = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response: result.output })
      if (text) result.output += `\n\n${text}`
    },
    event: async ({ event: { type, properties } }) => {
      const part = properties?.part
      if (type === "session.compacted") await start(properties.sessionID, "compact")
      else if (type === "session.idle") await ask("Stop", properties.sessionID)
      else if (type === "message.part.updated" && part?.type === "tool" && part.state.status === "error") {
        // A tool that fails has no result to add to.
        const fields = { tool_name: part.tool, tool_input: part.state.input, error: part.state.error }
        const earlier = failures.get(part.sessionID) ?? []
        failures.set(part.sessionID, [...earlier, ask("PostToolUseFailure", part.sessionID, fields)])
      }
    },
  }
}
