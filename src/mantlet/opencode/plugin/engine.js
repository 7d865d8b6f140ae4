// The engine's process, which reads and writes JSON lines.
import { spawn } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

// `mantlet install` fills this in. Without it, the engine is the `mantlet` command on PATH.
const PYTHON = "";
const PROTOCOL = 1;
const COMPILING_MS = 300_000;

/**
 * @typedef {Record<string, any>} Json
 * @typedef {{id: string, parentID?: string, title?: string}} SessionInfo
 * @typedef {object} Host
 * @property {{major: number, directory: string, root: string}} place
 * @property {(id: string) => Promise<SessionInfo | undefined>} session
 * @property {(message: string, sessionID?: string) => unknown} tell
 * @property {(message: string) => unknown} [log]
 */

/** The engine's process: started on demand, and again after it dies. */
export class Engine {
  /** @type {{ask: (request: Json) => Promise<Json>, end: () => void} | undefined} */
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
    this.#running?.end();
    this.#running = undefined;
  }

  /** @param {Json} request @returns {Promise<Json>} */
  async #exchange(request) {
    this.#running ??= this.#start();
    const reply = await this.#running.ask(request);
    this.#settings = reply.settings ?? this.#settings;
    this.epoch = reply.epoch;
    return reply;
  }

  #start() {
    // Nothing may be imported or run from the project's folder.
    const [program, ...args] = existsSync(PYTHON) ? [PYTHON, "-P", "-m", "mantlet.opencode"] : ["mantlet", "engine"];
    const { PYTHONPATH: _, ...env } = process.env;
    const child = spawn(program, args, { cwd: dirname(process.execPath), env, windowsHide: true });
    /** @type {((reply: Json) => void)[]} */
    const waiting = [];
    let lastWords = "";
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    const stop = (/** @type {string} */ why, died = false) => {
      if (this.#running === running) this.#running = undefined;
      clearTimeout(timer);
      child.kill("SIGKILL");
      const error = `The engine ${why}. Run \`mantlet doctor\`, or install Mantlet again.`;
      for (const answer of waiting.splice(0)) answer({ error, died });
    };
    // The engine answers in order, so only the first in line is timed.
    const waitAnew = (ms = this.settings.timeoutMs) => {
      clearTimeout(timer);
      if (waiting.length) timer = setTimeout(stop, ms, `gave no answer within ${ms} ms (setting timeoutMs)`);
    };
    const ask = (/** @type {Json} */ request) =>
      new Promise((resolve) => {
        child.stdin.write(`${JSON.stringify(request)}\n`);
        if (waiting.push(resolve) === 1) waitAnew();
      });
    const running = { ask, end: () => child.stdin.end() };
    // An idle engine keeps no process alive. It ends when its input does.
    for (const handle of /** @type {Json[]} */ ([child, ...child.stdio])) handle?.unref?.();
    child.on("error", () => stop(`is missing: cannot start ${PYTHON || "`mantlet` from PATH"}`));
    child.on("close", (code, signal) => stop(`stopped (${lastWords || signal || `exit status ${code}`})`, true));
    child.stdin.on("error", () => {}); // "close" reports it.
    createInterface(child.stderr).on("line", (line) => (lastWords = line));
    createInterface(child.stdout).on("line", (line) => {
      if (line === "compiling") waitAnew(COMPILING_MS);
      if (!line.startsWith("{")) return;
      waiting.shift()?.(JSON.parse(line));
      waitAnew();
    });
    const origin = { plugin: import.meta.url, arguments: process.argv.slice(2), parentProcess: process.ppid };
    child.stdin.write(`${JSON.stringify({ protocol: PROTOCOL, loads: this.loads, ...origin, ...this.host.place })}\n`);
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
