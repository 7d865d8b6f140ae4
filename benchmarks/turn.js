// Drives the installed plugin's hooks as OpenCode does, and prints what they took as JSON. turn.py starts this.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const { plugin: file, major, history, turns, keep } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const plugin = (await import(pathToFileURL(file))).default;
const sessionID = "ses_benchmark";
const directory = process.cwd();
const system = history.slice(0, 4).join("");
const tools = Object.fromEntries(
  history
    .slice(4, 19)
    .map((text, at) => [`tool${at}`, { description: text.slice(0, 1000), input: { type: "object" } }]),
);
const headers = { "x-opencode-session-id": sessionID };
const nothing = async () => ({});

let spent = { hooks: 0, backstop: 0 };
async function timed(part, work) {
  const start = performance.now();
  await work();
  spent[part] += performance.now() - start;
}

/** A request in the form of Chat Completions. Each step is a reply that reads a file, and what it read. */
function bodyOf(system, tools, steps) {
  const messages = steps.flatMap(({ id, text, input, output }) => [
    {
      role: "assistant",
      content: text,
      tool_calls: [{ id, function: { name: "read", arguments: JSON.stringify(input) } }],
    },
    { role: "tool", tool_call_id: id, content: output },
  ]);
  const listed = Object.entries(tools).map(([name, { description }]) => ({
    type: "function",
    function: { name, description },
  }));
  return JSON.stringify({ model: "m", messages: [{ role: "system", content: system }, ...messages], tools: listed });
}

async function version1() {
  globalThis.fetch = nothing;
  const client = {
    session: { get: async () => ({ data: { id: sessionID } }) },
    app: { log: nothing },
    tui: { showToast: nothing },
  };
  const hooks = await plugin.server({ client, directory, worktree: directory });
  const store = ({ id, text, input, output }) => {
    const place = { sessionID, messageID: id };
    const time = { start: 1, end: 2 };
    const display = { type: "file", path: input.filePath, text: output, lineStart: 1, lineEnd: 99, truncated: false };
    const metadata = { preview: output.slice(0, 600), truncated: false, loaded: [], display };
    const state = { status: "completed", input, output, metadata, title: input.filePath, time };
    const tokens = { total: 15, input: 10, output: 5, reasoning: 0, cache: { write: 0, read: 0 } };
    const parts = [
      { type: "step-start", id: `${id}a`, ...place },
      { type: "text", text, time, id: `${id}b`, ...place },
      { type: "tool", tool: "read", callID: id, state, id: `${id}c`, ...place },
      { type: "step-finish", reason: "tool-calls", tokens, cost: 0, id: `${id}d`, ...place },
    ];
    return [{ info: { id, role: "assistant", sessionID, tokens, time }, parts }];
  };
  const send = async (messages) => {
    const request = { system: [system] };
    const definitions = structuredClone(tools);
    await timed("hooks", async () => {
      for (const [toolID, tool] of Object.entries(definitions)) await hooks["tool.definition"]({ toolID }, tool);
      await hooks["experimental.chat.messages.transform"]({}, { messages });
      await hooks["experimental.chat.system.transform"]({ sessionID }, request);
    });
    const steps = messages.map(({ parts: [, { text }, { callID, state }] }) => ({ id: callID, text, ...state }));
    const body = bodyOf(request.system[0], definitions, steps);
    await timed("backstop", () => fetch("http://127.0.0.1/v1/chat/completions", { headers, body }));
    return body;
  };
  return { store, send };
}

async function version2() {
  const hooks = {};
  const hook = (name, callback) => Object.assign(hooks, { [name]: callback });
  await plugin.setup({
    location: { directory, project: { directory } },
    session: { hook, get: async () => ({ id: sessionID }), synthetic: nothing },
    tool: { hook, transform: nothing },
    permission: { hook },
    event: { subscribe: () => [] },
  });
  const store = ({ id, text, input, output }) => [
    {
      id,
      role: "assistant",
      content: [
        { type: "text", text },
        { type: "tool-call", id, name: "read", input },
      ],
    },
    { role: "tool", content: [{ type: "tool-result", id, name: "read", result: { type: "text", value: output } }] },
  ];
  const send = async (messages) => {
    const context = { sessionID, tools, system: [{ type: "text", text: system }], messages };
    await timed("hooks", () => hooks.context(context));
    const steps = context.messages.flatMap(({ role, content: [{ text }, call] }, at) =>
      role === "tool" ? [] : [{ ...call, text, output: context.messages[at + 1].content[0].result.value }],
    );
    const body = bodyOf(context.system[0].text, context.tools, steps);
    const request = new Request("http://127.0.0.1/v1/chat/completions", { method: "POST", headers, body });
    await timed("backstop", () => hooks["http.request"]({ sessionID, request }));
    return body;
  };
  return { store, send };
}

function memory() {
  Bun.gc(true);
  const [engine] = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8").split(" ");
  const kilobytes = readFileSync(`/proc/${engine}/status`, "utf8").match(/VmRSS:\s*(\d+)/)[1];
  return { engine: kilobytes * 1024, plugin: process.memoryUsage().heapUsed };
}

const { store, send } = await (major === 1 ? version1() : version2());
let count = 0;
const step = (output) =>
  JSON.stringify(
    store({ id: `msg_${count++}`, text: "I will read the next file.", input: { filePath: `src/${count}.py` }, output }),
  );
const stored = history.map(step);
const results = [];
for (const [turn, text] of turns.entries()) {
  // As after a compaction.
  if (stored.length >= keep) stored.length = history.length;
  stored.push(step(text));
  spent = { hooks: 0, backstop: 0 };
  // OpenCode reads its history from storage for each request, so no object or string is the same as before.
  const body = await send(stored.flatMap((text) => JSON.parse(text)));
  if (body.includes("ghp_") || !body.includes("PII_GITHUB_TOKEN_")) throw new Error("The history was not masked.");
  results.push({ ...spent, memory: (turn + 1) % 1000 ? undefined : memory() });
}
console.log(JSON.stringify(results));
