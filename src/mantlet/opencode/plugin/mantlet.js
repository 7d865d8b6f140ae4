// Mantlet for OpenCode 1.x and 2.x. This file starts the Python engine, moves text and verdicts to and from it as
// JSON lines, and remembers what is already masked. The engine makes every decision.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

// `mantlet install` fills this in. Without it, the engine is the `mantlet` command on PATH.
const PYTHON = "";
const PROTOCOL = 1;
const REMEMBERED_REQUESTS = 128;
const END = Symbol("end of a list or an object");
const DIALOG_MODEL = "mantlet-dialog";
const TOOLS = {
  mantlet_status: { description: "Show Mantlet's mode, policy, rule counts and the health of its record.", args: {} },
  mantlet_check_text: {
    description: "Check a text for injected instructions, and list the kinds of sensitive data in it.",
    args: { text: { type: "string" } },
  },
  mantlet_approve: {
    description: "Ask the user again about a call that Mantlet held. Only the user's answer counts.",
    args: { actionId: { type: "string" } },
  },
};

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{id: string, parentID?: string, title?: string}} SessionInfo
 * @typedef {{title: string, subject: string, waitMs: number}} Question
 * @typedef {{allowed: boolean, milliseconds: number, always?: boolean, unattended?: boolean, feedback?: string}} Answer
 * @typedef {(question: Question) => Promise<Answer | undefined>} Ask Resolves to nothing when nobody answers.
 * @typedef {[path: (string | number)[], value: unknown]} Edit
 * @typedef {{leaves: unknown[], edits?: Edit[]}} Masked
 * @typedef {object} Host
 * @property {{major: number, directory: string, root: string}} place
 * @property {(id: string) => Promise<SessionInfo | undefined>} session
 * @property {(message: string, sessionID?: string) => unknown} tell
 * @property {(message: string) => unknown} [log]
 */

/** What all copies of this file in one process share, so that a plugin loaded twice acts once. */
const shared = /** @type {Json} */ (globalThis);
shared.mantletPlugins ??= { count: 0, running: new WeakMap() };

/** The engine's process: started on demand, and again after it dies. */
class Engine {
  /** @type {{pid?: number, input: import("node:stream").Writable, waiting: ((reply: Json) => void)[], stop: (why: string) => void} | undefined} */
  #running;
  /** @type {{options: Json, caller?: string}[]} */
  loads = [];
  /** @type {{strict: boolean, timeoutMs: number} | undefined} */
  #settings;
  /** Changes when text that was masked earlier may now be masked otherwise. */
  epoch = "";

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
  }

  get settings() {
    return this.#settings ?? settingsWithoutEngine(Object.assign({}, ...this.loads.map((load) => load.options)));
  }

  /** @param {Json} request @returns {Promise<Json>} */
  async send(request) {
    const reply = await this.#exchange(request);
    return reply.died ? this.#exchange(request) : reply;
  }

  stop() {
    this.#running?.input.end();
    this.#running = undefined;
  }

  /** @param {Json} request @returns {Promise<Json>} */
  async #exchange(request) {
    this.#running ??= this.#start();
    const { pid, input, waiting, stop } = this.#running;
    input.write(`${JSON.stringify(request)}\n`);
    const { timeoutMs } = this.settings;
    const timer = setTimeout(stop, timeoutMs, `gave no answer within ${timeoutMs} ms (setting timeoutMs)`);
    const reply = await new Promise((resolve) => waiting.push(resolve));
    clearTimeout(timer);
    this.#settings = reply.settings ?? this.#settings;
    this.epoch = `${pid} ${reply.epoch}`;
    return reply;
  }

  #start() {
    // Nothing may be imported or run from the project's folder.
    const [program, ...args] = existsSync(PYTHON) ? [PYTHON, "-P", "-m", "mantlet.opencode.engine"] : ["mantlet", "engine"];
    const { PYTHONPATH: _, ...env } = process.env;
    const child = spawn(program, args, { cwd: dirname(process.execPath), env, windowsHide: true });
    /** @type {((reply: Json) => void)[]} */
    const waiting = [];
    let lastWords = "";
    const stop = (/** @type {string} */ why, died = false) => {
      if (this.#running === running) this.#running = undefined;
      child.kill("SIGKILL");
      const error = `The engine ${why}. Run \`mantlet doctor\`, or install Mantlet again.`;
      for (const answer of waiting.splice(0)) answer({ error, died });
    };
    const running = { pid: child.pid, input: child.stdin, waiting, stop };
    // An idle engine keeps no process alive. It ends when its input does.
    for (const handle of /** @type {Json[]} */ ([child, ...child.stdio])) handle?.unref?.();
    child.on("error", () => stop(`is missing: cannot start ${PYTHON || "`mantlet` from PATH"}`));
    child.on("close", (code, signal) => stop(`stopped (${lastWords || signal || `exit status ${code}`})`, true));
    child.stdin.on("error", () => {}); // "close" reports it.
    createInterface(child.stderr).on("line", (line) => (lastWords = line));
    createInterface(child.stdout).on("line", (line) => line.startsWith("{") && waiting.shift()?.(JSON.parse(line)));
    child.stdin.write(`${JSON.stringify({ protocol: PROTOCOL, plugin: import.meta.url, loads: this.loads, ...this.host.place })}\n`);
    return running;
  }
}

/** Until the engine has answered once, only the user's own files and variables can switch `strict` off. @param {Json} options */
function settingsWithoutEngine(options) {
  const { MANTLET_HOME, MANTLET_STRICT, MANTLET_TIMEOUT_MS, XDG_CONFIG_HOME } = process.env;
  const config = XDG_CONFIG_HOME || join(homedir(), ".config");
  const files =
    options.strict === false
      ? [join(config, "opencode/opencode.json"), join(config, "opencode/opencode.jsonc")]
      : [join(MANTLET_HOME || join(config, "mantlet"), "mantlet.jsonc")];
  const texts = files.filter(existsSync).map((file) => readFileSync(file, "utf8"));
  const lenient = texts.some((text) => /"strict"\s*:\s*false/.test(text.replace(/(?<!:)\/\/.*|\/\*.*?\*\//gs, "")));
  return {
    strict: options.strict === true || !(MANTLET_STRICT ? /^(false|0|no|off)$/i.test(MANTLET_STRICT) : lenient),
    timeoutMs: Number(options.timeoutMs ?? MANTLET_TIMEOUT_MS) || 30_000,
  };
}

/** The part that both majors share. */
class Guard {
  /** @type {Map<string, SessionInfo>} */
  sessions = new Map();
  /** @type {Map<string, {epoch: string, ticket: string, items: Masked[]}>} The last request of each kind, least recent first. */
  #requests = new Map();
  #lastWarning = "";

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.engine = new Engine(host);
  }

  /** @param {string} id */
  async session(id) {
    const session = this.sessions.get(id) ?? (await this.host.session(id).catch(() => {})) ?? { id };
    this.sessions.set(id, session);
    return session;
  }

  /**
   * Throws if the engine refuses, or fails in strict mode. Any other failure warns and returns nothing.
   * @param {string} op @param {string | undefined} session @param {Json} fields @returns {Promise<any>}
   */
  async call(op, session, fields) {
    const parent = session && (await this.session(session)).parentID;
    const reply = await this.engine.send({ op, session, parent, ...fields });
    for (const line of reply.log ?? []) this.host.log?.(line);
    for (const notice of reply.notices ?? []) this.host.tell(notice, session);
    if (reply.refusal) throw new Error(reply.refusal);
    if (reply.error && this.engine.settings.strict) throw new Error(`Mantlet stopped this: ${reply.error}`);
    if (reply.error && session && reply.error !== this.#lastWarning) {
      this.#lastWarning = reply.error;
      this.host.tell(`Mantlet is not protecting you, and strict is off: ${reply.error}`, session);
    }
    return reply.result;
  }

  /**
   * Masked copies of `items`. Only those that differ from the last request under `key` go to the engine.
   * @template T @param {string} shape @param {string | undefined} session @param {T[]} items @returns {Promise<T[]>}
   */
  async mask(shape, session, items, key = `${shape} ${session}`) {
    const last = this.#requests.get(key);
    const masked = items.map((item, index) => {
      const known = last?.items[index];
      return known && matchLeaves(item, known.leaves, 0) === known.leaves.length ? known : { leaves: leavesOf(item) };
    });
    const changed = [...items.entries()].filter(([index]) => !masked[index].edits);
    // Each step asks the engine about its messages, so what stands beside them need not ask again.
    if (changed.length || last?.epoch !== this.engine.epoch || !/^(definitions|system)/.test(shape)) {
      this.#requests.delete(key);
      const result = await this.call("mask", session, { shape, ticket: last?.ticket, count: items.length, changed });
      if (!result) return items;
      if (result.stale) return this.mask(shape, session, items, key);
      for (const [at, [index]] of changed.entries()) masked[index].edits = result.edits[at];
      this.#requests.set(key, { epoch: this.engine.epoch, ticket: result.ticket, items: masked });
      if (this.#requests.size > REMEMBERED_REQUESTS) this.#requests.delete([...this.#requests.keys()][0]);
    }
    return items.map((item, index) => (masked[index].edits ?? []).reduce(edited, item));
  }

  /** The backstop: a request body as it leaves, with whatever no hook has seen. @param {string} session @param {Headers} headers @param {string} body */
  async maskBody(session, headers, body) {
    if (!body.startsWith("{")) return body;
    const fields = JSON.parse(body);
    const history = ["messages", "input", "contents"].find((name) => Array.isArray(fields[name])) ?? "";
    const others = Object.entries(fields).filter(([name]) => name !== history);
    const items = [...others, ...(fields[history] ?? [])];
    const masked = await this.mask(headers.has("x-amz-date") ? "signed-body" : "body", session, items);
    if (masked.every((item, index) => item === items[index])) return body;
    if (history) fields[history] = masked.slice(others.length);
    return JSON.stringify({ ...fields, ...Object.fromEntries(masked.slice(0, others.length)) });
  }

  /** The arguments to run with, or nothing if they stay as they are. @param {string} session @param {Json} call @param {Ask} ask @returns {Promise<Json | undefined>} */
  async check(session, call, ask) {
    const verdict = await this.call("check", session, call);
    if (!verdict?.question) return verdict?.args;
    await this.call("answer", session, { ...verdict, answer: await ask(verdict.question) });
    return this.check(session, call, ask);
  }

  /** @param {string} session @param {string} tool @param {unknown} args @param {Ask} ask @returns {Promise<string>} */
  async runTool(session, tool, args, ask) {
    const result = await this.call("tool", session, { tool, args });
    const final = result?.question ? await this.call("answer", session, { ...result, answer: await ask(result.question) }) : result;
    return final ?? "Mantlet is not running.";
  }
}

/** Every key and plain value, for telling cheaply whether a message has changed. @param {any} value @param {unknown[]} leaves */
function leavesOf(value, leaves = []) {
  const isPlain = typeof value !== "object" || value === null || ArrayBuffer.isView(value);
  if (Array.isArray(value)) for (const item of value) leavesOf(item, leaves);
  else if (!isPlain) for (const key in value) leavesOf(value[key], leavesOf(key, leaves));
  leaves.push(isPlain ? value : END);
  return leaves;
}

/** Where `value` ends in `leaves`, if it stands there at `at`; else NaN. @param {any} value @param {unknown[]} leaves @param {number} at @returns {number} */
function matchLeaves(value, leaves, at) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value)) return value === leaves[at] ? at + 1 : NaN;
  if (Array.isArray(value)) for (const item of value) at = matchLeaves(item, leaves, at);
  else for (const key in value) at = key === leaves[at] ? matchLeaves(value[key], leaves, at + 1) : NaN;
  return leaves[at] === END ? at + 1 : NaN;
}

/** A copy with `value` at the path; null removes a list's item. The host may still hold the original. @param {any} node @param {Edit} edit @returns {any} */
function edited(node, [[key, ...rest], value]) {
  if (key === undefined) return value;
  const child = edited(node[key], [rest, value]);
  if (Array.isArray(node)) return node.toSpliced(Number(key), 1, ...(child === null ? [] : [child]));
  return Object.assign(Object.create(Object.getPrototypeOf(node)), node, { [key]: child });
}

/** Times one of the host's dialogs. @param {Question} question @param {() => Promise<unknown>} raise @returns {Promise<Answer | undefined>} */
function timedAnswer(question, raise) {
  const start = performance.now();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, question.waitMs, undefined);
    raise()
      .then(() => ({ allowed: true }), (error) => ({ allowed: false, feedback: error?.message }))
      .then((answer) => resolve({ ...answer, milliseconds: performance.now() - start }))
      .finally(() => clearTimeout(timer));
  });
}

/**
 * OpenCode 1.x lets only a tool raise its dialog. So a throwaway child session runs on this in-process "model", whose
 * one reply calls `mantlet_approve`. OpenCode takes a module's first `create…` export for a provider's SDK.
 */
export function createDialogSdk() {
  const parts = [
    { type: "tool-call", toolCallId: "dialog", toolName: "mantlet_approve", input: '{"actionId":""}' },
    { type: "finish", finishReason: { unified: "tool-calls" }, usage: { inputTokens: {}, outputTokens: {} } },
  ];
  const stream = () => new ReadableStream({ start: (out) => (parts.forEach((part) => out.enqueue(part)), out.close()) });
  const doStream = async () => ({ stream: stream() });
  const model = () => ({ specificationVersion: "v3", provider: "mantlet", modelId: DIALOG_MODEL, supportedUrls: {}, doStream });
  return Object.assign(model, { languageModel: model, responses: model, chat: model });
}

/** @param {Guard} guard @param {import("@opencode-ai/plugin").PluginInput["client"]} client @returns {import("@opencode-ai/plugin").Hooks} */
function hooksForVersion1(guard, client) {
  /** @type {Map<string, (ask: (request: any) => Promise<void>) => Promise<void>>} By the id of their child session. */
  const dialogs = new Map();
  /** @type {Map<string | undefined, unknown>} */
  const failures = new Map();
  const summarising = new Set();
  const always = new Set();
  const unattended = process.argv.some((word) => /^--(auto|yolo|dangerously-skip-permissions)$/.test(word));
  let providerID = "";

  /** @param {string} sessionID @returns {Ask} */
  const askIn = (sessionID) => async (question) => {
    // The interface shows only the dialogs of a top session and its direct children.
    let top = await guard.session(sessionID);
    while (top.parentID) top = await guard.session(top.parentID);
    const rules = { "*": "deny", mantlet_approve: "allow", "Mantlet*": "ask" };
    const permission = Object.entries(rules).map(([permission, action]) => ({ permission, action, pattern: "*" }));
    const body = { parentID: top.id, title: "Mantlet approval", permission };
    const path = { id: (await client.session.create({ body })).data?.id ?? "" };
    const patterns = [`${question.subject} (${path.id})`];
    /** @type {Answer | undefined} */
    const answer = await new Promise((resolve) => {
      dialogs.set(path.id, async (ask) => {
        resolve(await timedAnswer(question, () => ask({ permission: question.title, patterns, always: patterns, metadata: {} })));
        await client.session.abort({ path });
      });
      client.session
        .prompt({ path, body: { model: { providerID, modelID: DIALOG_MODEL }, parts: [{ type: "text", text: "Ask." }] } })
        .then(() => client.session.delete({ path }))
        .finally(() => resolve(void dialogs.delete(path.id)));
    });
    return answer && { ...answer, always: always.delete(path.id), unattended };
  };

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

  /** For display only, so a failure just leaves the placeholders. @param {string} session @param {Json} holder @param {string} key */
  const show = async (session, holder, key) => {
    if (typeof holder?.[key] !== "string") return;
    holder[key] = (await guard.call("show", session, { text: holder[key] }).catch(() => {})) ?? holder[key];
  };

  /** @param {string} name @returns {(args: unknown, context: import("@opencode-ai/plugin").ToolContext) => Promise<string>} */
  const execute = (name) => async (args, { sessionID, ask }) => {
    const dialog = dialogs.get(sessionID);
    return dialog ? dialog(ask).then(() => "") : guard.runTool(sessionID, name, args, askIn(sessionID));
  };

  return {
    tool: Object.fromEntries(Object.entries(TOOLS).map(([name, tool]) => [name, { .../** @type {any} */ (tool), execute: execute(name) }])),
    async config(config) {
      // The request for a title skips the hook that masks messages, so the title is made locally.
      config.agent = { ...config.agent, title: { disable: true } };
      const agents = Object.values(config.agent).flatMap((agent) => (agent?.description ? [agent] : []));
      const descriptions = guard.mask("definitions", undefined, agents.map((agent) => agent.description));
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
      const masking = guard.mask("definitions", undefined, [tool.description, tool.jsonSchema ?? ""], toolID);
      const [description, jsonSchema] = await masking.catch(() => ["", tool.jsonSchema && { type: "object" }]);
      Object.assign(tool, { description }, jsonSchema && { jsonSchema });
    },
    async "experimental.chat.messages.transform"(_, { messages }) {
      const sessionID = messages[0]?.info.sessionID;
      if (dialogs.has(sessionID)) return;
      try {
        const items = messages.map(({ info, parts }) => ({ id: info.id, role: info.role, parts }));
        const masked = await guard.mask("messages-1", sessionID, items);
        for (const [index, { parts }] of masked.entries()) messages[index].parts = parts;
      } catch (error) {
        // OpenCode hides the reason of an error thrown here, and shows that of the next hook.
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
      // Not enumerable, so no picker lists it.
      const value = { ...model, id: DIALOG_MODEL, api: { id: DIALOG_MODEL, url: "", npm: import.meta.url } };
      Object.defineProperty(/** @type {Json} */ (provider).models, DIALOG_MODEL, { value, configurable: true });
      providerID = model.providerID;
    },
    async "chat.headers"({ model }, { headers }) {
      // Keeps OpenAI's requests off WebSockets, which the backstop cannot see.
      if (model.providerID === "openai") headers["x-opencode-title"] = "true";
    },
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      if (dialogs.has(sessionID)) return;
      const restored = await guard.check(sessionID, { tool, args, callId: callID }, askIn(sessionID));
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
      if (type === "permission.replied" && reply === "always" && dialogs.has(sessionID)) always.add(sessionID);
      if (type !== "message.part.updated" || part.state?.status !== "error" || dialogs.has(part.sessionID)) return;
      await guard.call("failed", part.sessionID, { tool: part.tool, callId: part.callID, error: part.state.error }).catch(() => {});
    },
    async dispose() {
      if (globalThis.fetch === guardedFetch) globalThis.fetch = hostFetch;
      guard.sessions.clear();
      guard.engine.stop();
    },
  };
}

/** @param {Guard} guard @param {import("@opencode/plugin").Plugin.Context} context */
async function hookIntoVersion2(guard, { session, tool, permission, event }) {
  /** @type {Map<string, Json>} What the host's events have said about each open dialog, by its resource. */
  const dialogs = new Map();
  const listening = new AbortController();
  const listen = async () => {
    for await (const { type, data } of event.subscribe({ signal: listening.signal })) {
      if (type === "permission.asked") Object.assign(dialogs.get(data.resources[0]) ?? {}, { requestID: data.id });
      if (type === "permission.replied") [...dialogs.values()].find((open) => open.requestID === data.requestID)?.replied(data.reply);
    }
  };
  listen().catch(() => {});

  /** @param {Json} call @returns {Ask} */
  const askIn = ({ sessionID, agent, messageID, id }) => async (question) => {
    const resources = [`${question.subject} (${id})`];
    /** @type {Json} */
    const dialog = {};
    const reply = new Promise((resolve) => (dialog.replied = resolve));
    dialogs.set(resources[0], dialog);
    const request = { sessionID, agent, action: question.title, resources, save: resources };
    const answer = await timedAnswer(question, () => permission.assert({ ...request, source: { type: "tool", messageID, id } }));
    if (!answer) await permission.reply({ sessionID, requestID: dialog.requestID, decision: "reject" }).catch(() => {});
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
    call.input = (await guard.check(call.sessionID, { tool: call.tool, args: call.input, callId: call.id }, askIn(call))) ?? call.input;
  });
  await tool.hook("execute.after", async (call) => {
    if (call.status !== "error") return;
    await guard.call("failed", call.sessionID, { tool: call.tool, callId: call.id, error: call.error.message }).catch(() => {});
  });

  // Tells a person's prompt from the other messages that have the user's role.
  await session.hook("prompt", (prompt) => {
    prompt.metadata = { ...prompt.metadata, mantlet: "prompt" };
  });
  for (const kind of /** @type {const} */ (["context", "compaction", "generate", "title"])) {
    await session.hook(kind, async (/** @type {Json} */ request) => {
      const items = [{ tools: request.tools }, { system: request.system }, ...request.messages];
      const [{ tools }, { system }, ...messages] = await guard.mask(kind === "title" ? "title-2" : "request-2", request.sessionID, items);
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
      const data = await guard.call("reply", sessionID, { stream, data: chunk && Buffer.from(chunk).toString("base64") });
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
    streams.set(sessionID, kind === "primary" ? await guard.call("open_reply", sessionID, { path: "/responses" }) : undefined);
  });
  await session.hook("experimental.ws.receive", async (incoming) => {
    const { frame, sessionID } = incoming;
    const stream = streams.get(sessionID);
    if (stream) incoming.frame = (await guard.call("reply_frame", sessionID, { stream, frame })) ?? frame;
  });
  return () => listening.abort();
}

/**
 * The plugin, with options for those who configure it in a plugin file of their own.
 * @param {Json} [factoryOptions]
 */
export function createMantletPlugin(factoryOptions) {
  // The engine gives options from the user's global plugin folder more trust than a repository's.
  const caller = new Error().stack?.split("\n")[2];
  const { running } = shared.mantletPlugins;

  /** The new guard, or nothing if another copy guards this `instance` already. @param {object} instance @param {Host} host @param {Json} [options] */
  const join = (instance, host, options = {}) => {
    const first = !running.has(instance);
    if (first) running.set(instance, new Guard(host));
    /** @type {Guard} */
    const guard = running.get(instance);
    guard.engine.loads.push(...(factoryOptions ? [{ options: factoryOptions, caller }] : []), { options });
    guard.engine.stop();
    return first ? guard : undefined;
  };

  return {
    // OpenCode 2 reports a second plugin with the same id as broken.
    id: shared.mantletPlugins.count++ ? `mantlet-${shared.mantletPlugins.count}` : "mantlet",

    /** @type {import("@opencode-ai/plugin").Plugin} */
    async server({ client, directory, worktree }, options) {
      /** @type {Host} */
      const host = {
        place: { major: 1, directory, root: worktree },
        session: async (id) => (await client.session.get({ path: { id } })).data,
        log: (message) => client.app.log({ body: { service: "mantlet", level: "info", message } }).catch(() => {}),
        tell(message) {
          if (process.argv.includes("run")) console.error(message);
          client.tui.showToast({ body: { message, variant: "warning", duration: 15_000 } }).catch(() => {});
        },
      };
      const guard = join(client, host, options);
      return guard ? hooksForVersion1(guard, client) : {};
    },

    /** @param {import("@opencode/plugin").Plugin.Context} context */
    async setup(context) {
      const { session, location, options } = context;
      if (!session?.hook) return; // OpenCode 1.x calls this too.
      /** @type {Host} */
      const host = {
        place: { major: 2, directory: location.directory, root: location.project.directory },
        session: async (sessionID) => session.get({ sessionID }),
        tell: (description, sessionID) =>
          sessionID && session.synthetic({ sessionID, text: "[Mantlet told the user something.]", description, resume: false }).catch(() => {}),
      };
      const guard = join(location, host, options);
      if (!guard) return;
      const stopListening = await hookIntoVersion2(guard, context);
      return () => {
        stopListening();
        running.delete(location);
        guard.engine.stop();
      };
    },
  };
}

export default createMantletPlugin();
