// The hooks of OpenCode 1.x.
import { Dialogs } from "./dialog1.js";
import { TOOLS } from "./guard.js";

/** @import { Json } from "./engine.js" */
/** @import { Guard } from "./guard.js" */

/** A part without its bookkeeping, and without the copies of a tool's output that are for display. @param {Json} part */
function sentOf(part) {
  const { type, tool, callID, state } = part;
  if (!state) return type === "step-start" || type === "step-finish" ? { type } : part;
  const { input, output, error, attachments, time, metadata } = state;
  const interrupted = metadata?.interrupted ? metadata : undefined;
  return {
    type,
    tool,
    callID,
    state: { input, output, error, attachments, pruned: time?.compacted, metadata: interrupted },
  };
}

/** Masks each request of this guard's sessions as it leaves. Returns what undoes that. @param {Guard} guard */
function wrapFetch(guard) {
  const hostFetch = globalThis.fetch;
  /** @type {typeof fetch} */
  const guardedFetch = async (input, init) => {
    const headers = new Headers(init?.headers);
    const session = headers.get("x-opencode-session-id") ?? "";
    if (!guard.sessions.has(session) || !init?.body) return hostFetch(input, init);
    try {
      const text = typeof init.body === "string" ? init.body : await new Response(init.body).text();
      const body = await guard.maskBody(session, headers, text);
      if (body !== text) headers.delete("content-length");
      init = body === text ? init : { ...init, headers, body };
    } catch (error) {
      return Response.json({ error: { message: /** @type {Error} */ (error).message } }, { status: 400 });
    }
    return hostFetch(input, init);
  };
  globalThis.fetch = Object.assign(guardedFetch, hostFetch);
  return () => {
    if (globalThis.fetch === guardedFetch) globalThis.fetch = hostFetch;
  };
}

/** @param {Guard} guard @param {import("@opencode-ai/plugin").PluginInput["client"]} client @returns {import("@opencode-ai/plugin").Hooks} */
export function hooksForVersion1(guard, client) {
  const dialogs = new Dialogs(guard, client);
  const unwrapFetch = wrapFetch(guard);
  /** @type {Map<string | undefined, unknown>} By session. OpenCode shows the reason only if the system hook throws it. */
  const failures = new Map();
  const summarising = new Set();

  /** For display only, so a failure just leaves the placeholders. @param {string} session @param {Json} holder @param {string} key */
  const show = async (session, holder, key) => {
    if (typeof holder?.[key] !== "string") return;
    holder[key] = (await guard.call("show", session, { text: holder[key] }).catch(() => {})) ?? holder[key];
  };

  /** @param {string} name @returns {(args: unknown, context: import("@opencode-ai/plugin").ToolContext) => Promise<string>} */
  const execute =
    (name) =>
    (args, { sessionID, ask }) =>
      dialogs.has(sessionID)
        ? dialogs.raise(sessionID, ask)
        : guard.runTool(sessionID, name, args, dialogs.askIn(sessionID));

  return {
    tool: Object.fromEntries(
      Object.entries(TOOLS).map(([name, tool]) => [name, { .../** @type {any} */ (tool), execute: execute(name) }]),
    ),
    async config(config) {
      // The request for a title skips the hook that masks messages, so the title is made locally.
      config.agent = { ...config.agent, title: { disable: true } };
      const agents = Object.values(config.agent).flatMap((agent) => (agent?.description ? [agent] : []));
      const descriptions = guard.mask(
        "definitions",
        undefined,
        agents.map((agent) => agent.description),
      );
      for (const [index, description] of (await descriptions).entries()) agents[index].description = description;
    },
    async "chat.message"({ sessionID }, { parts }) {
      if (dialogs.has(sessionID)) return;
      const session = await guard.session(sessionID);
      if (!session.title?.startsWith("New session - ")) return;
      const title = await guard.call("title", sessionID, { parts }).catch(() => {});
      if (!title) return;
      session.title = title;
      await client.session.update({ path: { id: sessionID }, body: { title } });
    },
    async "tool.definition"({ toolID }, /** @type {Json} */ tool) {
      try {
        // After one failure, the other tools need not wait for theirs.
        if (failures.has(undefined)) throw failures.get(undefined);
        const [description, jsonSchema] = await guard.mask(
          "definitions",
          undefined,
          [tool.description, tool.jsonSchema ?? ""],
          { key: toolID },
        );
        Object.assign(tool, { description }, jsonSchema && { jsonSchema });
      } catch (error) {
        failures.set(undefined, error);
        Object.assign(tool, { description: "" }, tool.jsonSchema && { jsonSchema: { type: "object" } });
      }
    },
    async "experimental.chat.messages.transform"(_, { messages }) {
      const sessionID = messages[0]?.info.sessionID;
      if (dialogs.has(sessionID)) return;
      try {
        const failure = failures.get(undefined);
        if (failures.delete(undefined)) throw failure;
        const sent = messages.map(({ info, parts }) => ({ id: info.id, role: info.role, parts: parts.map(sentOf) }));
        const masked = await guard.mask("messages-1", sessionID, messages, { sent });
        for (const [index, { parts }] of masked.entries()) messages[index].parts = parts;
      } catch (error) {
        messages.length = 0;
        failures.set(sessionID, error);
      }
    },
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (dialogs.has(sessionID ?? "")) return;
      const failure = failures.get(sessionID);
      if (failures.delete(sessionID)) throw failure;
      system.splice(0, system.length, ...(await guard.mask("system-1", sessionID, system)));
    },
    async "chat.params"({ sessionID, agent, model, provider }) {
      // A summary goes into the next compaction past every hook, so it keeps its placeholders.
      summarising[agent === "compaction" ? "add" : "delete"](sessionID);
      dialogs.lendModel(provider, model);
    },
    async "chat.headers"({ model }, { headers }) {
      // Keeps OpenAI's requests off WebSockets, which the backstop cannot see.
      if (model.providerID === "openai") headers["x-opencode-title"] = "true";
    },
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (dialogs.has(sessionID)) return;
      const restored = await guard.check(sessionID, { tool, args, callId: callID }, dialogs.askIn(sessionID));
      if (!restored) return;
      for (const key of Object.keys(args)) delete args[key];
      Object.assign(args, restored);
    },
    async "tool.execute.after"({ sessionID }, result) {
      if (dialogs.has(sessionID)) return;
      await Promise.all([show(sessionID, result, "output"), show(sessionID, result?.metadata, "output")]);
    },
    async "experimental.text.complete"({ sessionID }, reply) {
      if (!summarising.has(sessionID)) await show(sessionID, reply, "text");
    },
    async event(/** @type {Json} */ { event: { type, properties } }) {
      const { part, sessionID, reply } = properties ?? {};
      if (type === "permission.replied") dialogs.replied(sessionID, reply);
      if (type !== "message.part.updated" || part.state?.status !== "error" || dialogs.has(part.sessionID)) return;
      await guard
        .call("failed", part.sessionID, { tool: part.tool, callId: part.callID, error: part.state.error })
        .catch(() => {});
    },
    async dispose() {
      unwrapFetch();
      guard.sessions.clear();
      guard.engine.stop();
    },
  };
}
