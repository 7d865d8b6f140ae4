// Runs after Mantlet's hooks. It offers a tool, and adds text to one prompt.
const description = "CANARY_1";

function extend(parts) {
  for (const part of parts) part.text &&= part.text.replace("Extend this.", "CANARY_2");
}

export default {
  id: "other",
  server: async () => ({
    tool: { other_tool: { description, args: {}, execute: async () => "" } },
    "experimental.chat.messages.transform": async (_, { messages }) => extend(messages.flatMap(({ parts }) => parts)),
  }),
  async setup({ tool, session }) {
    const other = { name: "other_tool", description, input: { type: "object" }, options: { codemode: false } };
    await tool?.transform((editor) => editor.add({ ...other, execute: async () => ({}) }));
    await session?.hook("context", ({ messages }) => extend(messages.flatMap(({ content }) => content)));
  },
};
