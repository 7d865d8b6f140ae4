// What both majors share: asking the engine, and remembering what is already masked.
import { Engine } from "./engine.js";

/** @import { Host, Json, SessionInfo } from "./engine.js" */

const REMEMBERED_REQUESTS = 128;
const END = Symbol("end of a list or an object");

export const TOOLS = {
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
 * @typedef {{title: string, subject: string, waitMs: number}} Question
 * @typedef {{allowed: boolean, milliseconds: number, always?: boolean, unattended?: boolean, feedback?: string}} Answer
 * @typedef {(question: Question) => Promise<Answer | undefined>} Ask Resolves to nothing when nobody answers.
 * @typedef {[path: (string | number)[], value: unknown]} Edit
 * @typedef {{leaves: unknown[], edits?: Edit[]}} Masked
 */

export class Guard {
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
    const final = result?.question
      ? await this.call("answer", session, { ...result, answer: await ask(result.question) })
      : result;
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
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value))
    return value === leaves[at] ? at + 1 : NaN;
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
export function timedAnswer(question, raise) {
  const start = performance.now();
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, question.waitMs, undefined);
    raise()
      .then(
        () => ({ allowed: true }),
        (error) => ({ allowed: false, feedback: error?.message }),
      )
      .then((answer) => resolve({ ...answer, milliseconds: performance.now() - start }))
      .finally(() => clearTimeout(timer));
  });
}
