// What both majors share: asking the engine, and remembering what is already masked.
import { Body, frameOf } from "./body.js";
import { Engine } from "./engine.js";
import { edited, leavesOf, matchLeaves } from "./trees.js";

/** @import { Host, Json, SessionInfo } from "./engine.js" */
/** @import { Edit } from "./trees.js" */

const REMEMBERED_REQUESTS = 128;
const REMEMBERED_FRAMES = 64;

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
 * @typedef {{allowed: boolean, milliseconds: number, always?: boolean, feedback?: string}} Answer
 * @typedef {(question: Question) => Promise<Answer | undefined>} Ask Resolves to nothing when nobody answers.
 * @typedef {{leaves: unknown[], edits: Edit[]}} Masked
 * @typedef {object} MaskOptions
 * @property {string} [key]
 * @property {unknown[]} [sent] The items without what the host keeps for itself.
 * @property {(item: unknown) => boolean} [isMasked] Spares a new item the way to the engine.
 */

export class Guard {
  /** @type {Map<string, SessionInfo>} */
  sessions = new Map();
  /** @type {Map<string, {epoch: string, ticket: string, items: Masked[], body?: Body}>} The last request of each kind, least recent first. */
  #requests = new Map();
  /** What the latest step added to a conversation, as masked. */
  #step = { epoch: "", leaves: new Set() };
  /** @type {Set<string>} */
  #cleanFrames = new Set();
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
      const warning = `Mantlet is not protecting you, and strict is off: ${reply.error}`;
      this.host.log?.(warning);
      this.host.tell(warning, session);
    }
    return reply.result;
  }

  /**
   * Masked copies of `items`. Only those that differ from the last request under `key` go to the engine.
   * @template T @param {string} shape @param {string | undefined} session @param {T[]} items
   * @param {MaskOptions} [options] @returns {Promise<T[]>}
   */
  async mask(shape, session, items, options = {}) {
    const { key = `${shape} ${session}`, sent = items, isMasked } = options;
    const last = this.#requests.get(key);
    const isCurrent = last !== undefined && last.epoch === this.engine.epoch;
    /** @type {[number, unknown][]} */
    const changed = [];
    /** @type {Masked[]} */
    const masked = sent.map((item, index) => {
      const known = last?.items[index];
      if (known && matchLeaves(item, known.leaves, 0) === known.leaves.length) return known;
      if (!(isCurrent && isMasked?.(item))) changed.push([index, item]);
      return { leaves: leavesOf(item), edits: [] };
    });
    // Each step asks the engine about its messages, so what stands beside them need not ask again.
    const isStep = /^(messages|request|title)/.test(shape);
    this.#requests.delete(key);
    const result =
      isCurrent && !isStep && !changed.length
        ? last
        : await this.call("mask", session, { shape, ticket: last?.ticket, count: items.length, changed });
    const withEdits = () => items.map((item, index) => masked[index].edits.reduce(edited, item));
    if (!result) {
      // The engine failed, and strict is off. What was masked before stays so.
      if (last) this.#requests.set(key, last);
      return withEdits();
    }
    if (result.stale) return this.mask(shape, session, items, options);
    for (const [at, [index]] of changed.entries()) masked[index].edits = result.edits[at];
    this.#requests.set(key, { epoch: result.epoch, ticket: result.ticket, items: masked });
    if (this.#requests.size > REMEMBERED_REQUESTS) this.#requests.delete([...this.#requests.keys()][0]);
    if (isStep) {
      const fresh = changed.map(([index, item]) => masked[index].edits.reduce(edited, item));
      this.#step = { epoch: result.epoch, leaves: new Set(leavesOf(fresh)) };
    }
    return withEdits();
  }

  /**
   * The backstop: a request body as it leaves, with whatever no hook has seen.
   * @param {string} session @param {Headers} headers @param {string} text
   */
  async maskBody(session, headers, text) {
    if (!text.startsWith("{")) return text;
    const key = `body ${session}`;
    const last = this.#requests.get(key);
    const body = new Body(text, last?.body);
    const items = [...body.others, ...body.messages];
    /** @type {Map<string, string>} */
    const asked = new Map();
    // A message is masked already if it is this step's texts, in a frame that the engine has passed before.
    const isMasked = (/** @type {unknown} */ item) => {
      if (typeof item !== "string" || this.#step.epoch !== this.engine.epoch) return false;
      const frame = `${this.#step.epoch} ${frameOf(item, this.#step.leaves)}`;
      asked.set(item, frame);
      return this.#cleanFrames.has(frame);
    };
    const shape = headers.has("x-amz-date") ? "signed-body" : "body";
    const masked = await this.mask(shape, session, items, { key, isMasked });
    const answered = this.#requests.get(key);
    if (answered && answered !== last) {
      answered.body = body;
      if (this.#cleanFrames.size > REMEMBERED_FRAMES) this.#cleanFrames.clear();
      for (const [item, frame] of asked) if (masked.includes(item)) this.#cleanFrames.add(frame);
    }
    if (masked.every((item, index) => item === items[index])) return text;
    const others = /** @type {typeof body.others} */ (masked.slice(0, body.others.length));
    return body.rebuilt(others, /** @type {string[]} */ (masked.slice(others.length)));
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
