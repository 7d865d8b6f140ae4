// Comparing and editing the host's messages.

/** @typedef {[path: (string | number)[], value: unknown]} Edit */

const END = Symbol("end of a list or an object");

/** Every key and plain value, for telling cheaply whether a message has changed. @param {any} value @param {unknown[]} leaves */
export function leavesOf(value, leaves = []) {
  const isPlain = typeof value !== "object" || value === null || ArrayBuffer.isView(value);
  if (Array.isArray(value)) for (const item of value) leavesOf(item, leaves);
  else if (!isPlain) for (const key in value) leavesOf(value[key], leavesOf(key, leaves));
  leaves.push(isPlain ? value : END);
  return leaves;
}

/** Where `value` ends in `leaves`, if it stands there at `at`; else NaN. @param {any} value @param {unknown[]} leaves @param {number} at @returns {number} */
export function matchLeaves(value, leaves, at) {
  if (typeof value !== "object" || value === null || ArrayBuffer.isView(value))
    return value === leaves[at] ? at + 1 : NaN;
  if (Array.isArray(value)) for (const item of value) at = matchLeaves(item, leaves, at);
  else for (const key in value) at = key === leaves[at] ? matchLeaves(value[key], leaves, at + 1) : NaN;
  return leaves[at] === END ? at + 1 : NaN;
}

/** A copy with `value` at the path; null removes a list's item. The host may still hold the original. @param {any} node @param {Edit} edit @returns {any} */
export function edited(node, [[key, ...rest], value]) {
  if (key === undefined) return value;
  const child = edited(node[key], [rest, value]);
  if (Array.isArray(node)) return node.toSpliced(Number(key), 1, ...(child === null ? [] : [child]));
  return Object.assign(Object.create(Object.getPrototypeOf(node)), node, { [key]: child });
}
