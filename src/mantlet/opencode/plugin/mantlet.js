// What OpenCode loads.
import { Guard } from "./guard.js";
import { hooksForVersion1 } from "./version1.js";
import { hookIntoVersion2 } from "./version2.js";

/** @import { Host, Json } from "./engine.js" */

/** What all copies of this file in one process share, so that a plugin loaded twice acts once. */
const shared = /** @type {Json} */ (globalThis);
shared.mantletPlugins ??= { count: 0, running: new WeakMap() };

/**
 * The plugin, with options for those who configure it in a plugin file of their own.
 * @param {Json} [factoryOptions]
 */
export function createMantletPlugin(factoryOptions) {
  // The engine gives options from the user's global plugin folder more trust than a repository's.
  const caller = new Error().stack?.split("\n")[2];
  const { running } = shared.mantletPlugins;

  /** The new guard, or nothing if another copy guards this `instance` already. @param {object} instance @param {Host} host @param {Json} [options] */
  const enlist = (instance, host, options = {}) => {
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
      const guard = enlist(client, host, options);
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
          sessionID &&
          session
            .synthetic({ sessionID, text: "[Mantlet told the user something.]", description, resume: false })
            .catch(() => {}),
      };
      const guard = enlist(location, host, options);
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
