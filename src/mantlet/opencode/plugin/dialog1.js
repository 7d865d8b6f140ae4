// OpenCode 1.x lets only a tool raise its dialog. So a throwaway child session runs on an in-process "model", whose one
// reply calls `mantlet_approve`.
import { timedAnswer } from "./guard.js";

/** @import { Json } from "./engine.js" */
/** @import { Ask, Guard } from "./guard.js" */

/** @typedef {import("@opencode-ai/plugin").ToolContext["ask"]} HostAsk */

const DIALOG_MODEL = "mantlet-dialog";
const DIALOG_PERMISSIONS = [
  { permission: "*", pattern: "*", action: "deny" },
  { permission: "mantlet_approve", pattern: "*", action: "allow" },
  { permission: "Mantlet*", pattern: "*", action: "ask" },
];

/** OpenCode takes a module's first `create…` export for a provider's SDK. */
export function createDialogSdk() {
  const reply = () =>
    new ReadableStream({
      start(out) {
        out.enqueue({ type: "tool-call", toolCallId: "dialog", toolName: "mantlet_approve", input: '{"actionId":""}' });
        out.enqueue({
          type: "finish",
          finishReason: { unified: "tool-calls" },
          usage: { inputTokens: {}, outputTokens: {} },
        });
        out.close();
      },
    });
  const doStream = async () => ({ stream: reply() });
  const model = () => ({
    specificationVersion: "v3",
    provider: "mantlet",
    modelId: DIALOG_MODEL,
    supportedUrls: {},
    doStream,
  });
  return Object.assign(model, { languageModel: model, responses: model, chat: model });
}

export class Dialogs {
  /** @type {Map<string, {raise: (ask: HostAsk) => Promise<void>, reply?: string}>} By the id of their child session. */
  #open = new Map();
  #providerID = "";

  /** @param {Guard} guard @param {import("@opencode-ai/plugin").PluginInput["client"]} client */
  constructor(guard, client) {
    this.guard = guard;
    this.client = client;
  }

  /** Adds the dialog's model to a provider in use. It is not enumerable, so no picker lists it. @param {Json} provider @param {Json} model */
  lendModel(provider, model) {
    const value = { ...model, id: DIALOG_MODEL, api: { id: DIALOG_MODEL, url: "", npm: import.meta.url } };
    Object.defineProperty(provider.models, DIALOG_MODEL, { value, configurable: true });
    this.#providerID = model.providerID;
  }

  /** @param {string} sessionID */
  has(sessionID) {
    return this.#open.has(sessionID);
  }

  /** What `mantlet_approve` does in a dialog's session. @param {string} sessionID @param {HostAsk} ask */
  async raise(sessionID, ask) {
    await this.#open.get(sessionID)?.raise(ask);
    return "";
  }

  /** @param {string} sessionID @param {string} reply */
  replied(sessionID, reply) {
    Object.assign(this.#open.get(sessionID) ?? {}, { reply });
  }

  /** @param {string} sessionID @returns {Ask} */
  askIn(sessionID) {
    return async (question) => {
      const { session } = this.client;
      // The interface shows only the dialogs of a top session and its direct children.
      let top = await this.guard.session(sessionID);
      while (top.parentID) top = await this.guard.session(top.parentID);
      const body = { parentID: top.id, title: "Mantlet approval", permission: DIALOG_PERMISSIONS };
      const path = { id: (await session.create({ body })).data?.id ?? "" };
      const patterns = [`${question.subject} (${path.id})`];
      const request = { permission: question.title, patterns, always: patterns, metadata: {} };
      const model = { providerID: this.#providerID, modelID: DIALOG_MODEL };
      return new Promise((resolve) => {
        const raise = async (/** @type {HostAsk} */ ask) => {
          const answer = await timedAnswer(question, () => ask(request));
          const always = this.#open.get(path.id)?.reply === "always";
          resolve(answer && { ...answer, always });
          await session.abort({ path });
        };
        this.#open.set(path.id, { raise });
        session
          .prompt({ path, body: { model, parts: [{ type: "text", text: "Ask." }] } })
          .then(() => session.delete({ path }))
          .catch(() => {})
          .finally(() => {
            this.#open.delete(path.id);
            resolve(undefined);
          });
      });
    };
  }
}
