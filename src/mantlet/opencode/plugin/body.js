// A request body, cut into messages. Parsing a long history takes milliseconds, so only what is new is parsed.

const HISTORY_NAMES = ["messages", "input", "contents"];

export class Body {
  /** The name of the field that holds the messages. */
  history = "";
  /** @type {string[]} Each message's JSON. */
  messages = [];
  /** @type {number[]} Where each message ends in the text, as far as that is known. */
  #ends = [];
  /** The text up to the first message. */
  #opening = "";

  /** @param {string} text A JSON object. @param {Body} [last] The previous body of the same session. */
  constructor(text, last) {
    this.text = text;
    const known = last ? last.#sharedWith(text) : 0;
    if (last && known) {
      this.messages = last.messages.slice(0, known);
      this.#ends = last.#ends.slice(0, known);
      this.#opening = last.#opening;
    }
    /** @type {Record<string, any>} */
    this.fields = JSON.parse(known ? this.#opening + text.slice(this.#ends[known - 1] + 1) : text);
    this.history = (known && last?.history) || (HISTORY_NAMES.find((name) => Array.isArray(this.fields[name])) ?? "");
    /** @type {[string, unknown][]} */
    const entries = Object.entries(this.fields);
    const before = entries.slice(0, Object.keys(this.fields).indexOf(this.history));
    this.#opening ||= JSON.stringify({ ...Object.fromEntries(before), [this.history]: [] }).slice(0, -2);
    this.others = entries.filter(([name]) => name !== this.history);
    let at = known ? this.#ends[known - 1] + 1 : text.startsWith(this.#opening) ? this.#opening.length : NaN;
    for (const message of this.fields[this.history] ?? []) {
      const json = JSON.stringify(message);
      this.messages.push(json);
      // A host that spells its JSON otherwise only costs more time.
      at = text.startsWith(json, at) ? at + json.length + 1 : NaN;
      if (at) this.#ends.push(at - 1);
    }
  }

  /** The text with other fields and messages. @param {[string, unknown][]} others @param {string[]} messages */
  rebuilt(others, messages) {
    const texts = Object.entries({ ...this.fields, ...Object.fromEntries(others) }).map(
      ([name, value]) => `${JSON.stringify(name)}:${name === this.history ? `[${messages}]` : JSON.stringify(value)}`,
    );
    return `{${texts}}`;
  }

  /** How many of these messages start `text` too, with another after them. @param {string} text */
  #sharedWith(text) {
    const isShared = (/** @type {number} */ end, /** @type {number} */ index) =>
      text[end] === "," &&
      text.startsWith(this.messages[index], end - this.messages[index].length) &&
      text.startsWith(this.text.slice(0, end));
    return this.#ends.findLastIndex(isShared) + 1;
  }
}

/**
 * A message's JSON without these texts, and without a call's `arguments`, which the model wrote itself.
 * @param {string} json @param {Set<unknown>} texts
 */
export function frameOf(json, texts) {
  return JSON.stringify(JSON.parse(json), (key, value) => (key === "arguments" || texts.has(value) ? 0 : value));
}
