import assert from "node:assert/strict";
import test from "node:test";
import { Body } from "../../src/mantlet/opencode/plugin/body.js";

let seed = 1;
function below(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}
const pick = (choices) => choices[below(choices.length)];
const message = () =>
  pick([1, 12, "a", { role: "user", content: pick(["a", "b", '"},{', "],", "é\n\ud800", '"messages":[']) }]);

test("a body is cut the same way, whatever the body before it was", () => {
  let last;
  let messages = [];
  for (let turn = 0; turn < 5000; turn++) {
    messages = below(8) ? [...messages, message()] : messages.slice(0, below(6));
    if (!below(4)) messages[below(messages.length + 1)] = message();
    const name = below(20) ? "messages" : "input";
    const fields = { model: below(20) ? "a" : "b", [name]: messages, tools: [message()] };
    last = new Body(JSON.stringify(fields, null, below(20) ? 0 : 1), last);

    assert.deepEqual(
      last.messages,
      messages.map((each) => JSON.stringify(each)),
    );
    assert.deepEqual(Object.fromEntries(last.others), { model: fields.model, tools: fields.tools });
    assert.equal(last.rebuilt(last.others, last.messages), JSON.stringify(fields));
  }
});
