// The hooks of OpenCode 2.x.
import { TOOLS, timedAnswer } from "./guard.js";

/** @import { Json } from "./engine.js" */
/** @import { Ask, Guard } from "./guard.js" */

/** @param {Guard} guard @param {import("@opencode/plugin").Plugin.Context} context */
export async function hookIntoVersion2(guard, { session, tool, permission, event }) {
  /** @type {Map<string, Json>} What the host's events have said about each open dialog, by its resource. */
  const dialogs = new Map();
  const listening = new AbortController();
  const listen = async () => {
    for await (const { type, data } of event.subscribe({ signal: listening.signal })) {
      if (type === "permission.asked") Object.assign(dialogs.get(data.resources[0]) ?? {}, { requestID: data.id });
      if (type === "permission.replied")
        [...dialogs.values()].find((open) => open.requestID === data.requestID)?.replied(data.reply);
    }
  };
  listen().catch(() => {});

  /** @param {Json} call @returns {Ask} */
  const askIn =
    ({ sessionID, agent, messageID, id }) =>
    async (question) => {
      const resources = [`${question.subject} (${id})`];
      /** @type {Json} */
      const dialog = {};
      const reply = new Promise((resolve) => (dialog.replied = resolve));
      dialogs.set(resources[0], dialog);
      const request = { sessionID, agent, action: question.title, resources, save: resources };
      const answer = await timedAnswer(question, () =>
        permission.assert({ ...request, source: { type: "tool", messageID, id } }),
      );
      if (!answer)
        await permission.reply({ sessionID, requestID: dialog.requestID, decision: "reject" }).catch(() => {});
      const always = answer?.allowed && dialog.requestID && (await reply) === "always";
      dialogs.delete(resources[0]);
      return answer && { ...answer, always };
    };
  await permission.hook("evaluate", (request) => {
    if (dialogs.has(request.resources[0])) request.effect = "ask";
  });

  await tool.transform((editor) => {
    for (const [name, { description, args }] of Object.entries(TOOLS)) {
      const input = { type: "object", properties: args, required: Object.keys(args) };
      editor.add({
        ...{ name, description, input, options: { codemode: false } },
        execute: async (args, call) => ({ content: await guard.runTool(call.sessionID, name, args, askIn(call)) }),
      });
    }
  });
  await tool.hook("execute.before", async (call) => {
    call.input =
      (await guard.check(call.sessionID, { tool: call.tool, args: call.input, callId: call.id }, askIn(call))) ??
      call.input;
  });
  await tool.hook("execute.after", async (call) => {
    if (call.status !== "error") return;
    await guard
      .call("failed", call.sessionID, { tool: call.tool, callId: call.id, error: call.error.message })
      .catch(() => {});
  });

  // Tells a person's prompt from the other messages that have the user's role.
  await session.hook("prompt", (prompt) => {
    prompt.metadata = { ...prompt.metadata, mantlet: "prompt" };
  });
  for (const kind of /** @type {const} */ (["context", "compaction", "generate", "title"])) {
    await session.hook(kind, async (/** @type {Json} */ request) => {
      const items = [{ tools: request.tools }, { system: request.system }, ...request.messages];
      const [{ tools }, { system }, ...messages] = await guard.mask(
        kind === "title" ? "title-2" : "request-2",
        request.sessionID,
        items,
      );
      Object.assign(request, { system, messages: messages.filter(Boolean) }, tools && { tools });
    });
  }
  await session.hook("http.request", async (outgoing) => {
    const { request, sessionID } = outgoing;
    const text = await request.clone().text();
    const body = await guard.maskBody(sessionID, request.headers, text);
    if (body === text) return;
    outgoing.request = new Request(request, { body });
    outgoing.request.headers.delete("content-length");
  });
  await session.hook("http.response", async (incoming) => {
    const { kind, request, response, sessionID } = incoming;
    if (kind !== "primary" || !response.ok || !response.body) return;
    const stream = await guard.call("open_reply", sessionID, { path: new URL(request.url).pathname });
    if (!stream) return;
    /** @param {Uint8Array} [chunk] Nothing at the end. */
    const restore = async (chunk) => {
      const data = await guard.call("reply", sessionID, {
        stream,
        data: chunk && Buffer.from(chunk).toString("base64"),
      });
      return data === undefined ? (chunk ?? new Uint8Array()) : Buffer.from(data, "base64");
    };
    const reader = response.body.getReader();
    const restored = new ReadableStream({
      async pull(out) {
        const { value, done } = await reader.read();
        out.enqueue(await restore(value));
        if (done) out.close();
      },
      cancel: (reason) => reader.cancel(reason),
    });
    incoming.response = new Response(restored, response);
  });

  /** @type {Map<string, string | undefined>} The reply that is under way on each session's WebSocket. */
  const streams = new Map();
  await session.hook("experimental.ws.send", async (outgoing) => {
    const { kind, sessionID } = outgoing;
    outgoing.frame = await guard.maskBody(sessionID, new Headers(), outgoing.frame);
    streams.set(
      sessionID,
      kind === "primary" ? await guard.call("open_reply", sessionID, { path: "/responses" }) : undefined,
    );
  });
  await session.hook("experimental.ws.receive", async (incoming) => {
    const { frame, sessionID } = incoming;
    const stream = streams.get(sessionID);
    if (stream) incoming.frame = (await guard.call("reply_frame", sessionID, { stream, frame })) ?? frame;
  });
  // Starts the engine while the user types.
  guard.mask("definitions", undefined, []).catch(() => {});
  return () => listening.abort();
}
