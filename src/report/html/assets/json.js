// Lays out JSON as it was sent, duplicate keys and long numbers included, and marks a place in it.

/** @typedef {{text: string, path: string[] | null, note?: string}} Line */

// Indentation costs the square of the depth, so anything deeper is shown as it came.
const DEEPEST = 100;

/**
 * Spells out what would be invisible, or would reorder the text around it.
 * @param {string} text
 */
function visible(text) {
  const hidden = /[^\n\t -~\u00a0-\u2027\u202f-\u2065\u206a-\ufefe\uff00-\ufffd]/g;
  return text.replace(hidden, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * Each line with the path of the value that it belongs to. Text that is not JSON is one line.
 * @param {string} text
 * @returns {Line[]}
 */
function layOut(text) {
  const asItCame = [{ text, path: null }];
  try {
    JSON.parse(text);
  } catch {
    return asItCame;
  }
  /** @type {Line[]} */
  const lines = [];
  /** @type {(string | number)[]} */
  const path = [];
  let member = "";
  /** @type {(content: string) => void} */
  const emit = (content) => {
    lines.push({ text: "  ".repeat(path.length) + member + content, path: path.map(String) });
    member = "";
  };
  const tokens = text.match(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[^\s"{}[\],:]+|\S/g) ?? [];
  for (const [index, token] of tokens.entries()) {
    const last = path[path.length - 1];
    if (tokens[index + 1] === ":") {
      path[path.length - 1] = JSON.parse(token);
      member = `${token}: `;
    } else if (token === ",") {
      lines[lines.length - 1].text += ",";
      if (typeof last === "number") path[path.length - 1] = last + 1;
    } else if (token !== ":") {
      if (token === "}" || token === "]") path.pop();
      emit(token);
      if (token === "{" || token === "[") path.push(token === "[" ? 0 : "");
      if (path.length > DEEPEST) return asItCame;
    }
  }
  return lines;
}

/** @type {(line: Line, path: string[]) => boolean} */
function isWithin(line, path) {
  return line.path === null || path.every((step, index) => line.path?.[index] === step);
}

/**
 * Marks the value that a JSON Pointer names or, if it lacks a member, adds a line for that to it.
 * @param {Line[]} lines
 * @param {string} pointer
 * @param {string | number} [missing] a key or an index
 */
function markValue(lines, pointer, missing) {
  const path = pointer.split("/").slice(1).map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  const found = lines.filter((line) => isWithin(line, path));
  const last = found.at(-1);
  if (!last) return;
  if (missing === undefined) {
    for (const line of found) line.note ??= "";
    found[0].note = "here";
    return;
  }
  const name = typeof missing === "number" ? `[${missing}]` : JSON.stringify(missing);
  const added = { text: "  ".repeat(path.length + 1) + name, path: [...path, String(missing)], note: "missing" };
  if (found.length > 1) lines.splice(lines.indexOf(last), 0, added);
  else last.note = `${name} is missing`;
}

/** @type {(lines: Line[], className?: string) => HTMLElement} */
function showLines(lines, className = "") {
  const block = element("pre", className);
  for (const [index, { text, note }] of lines.entries()) {
    // The items of a list that are left out are there only to hold the others' indexes.
    if (text.endsWith('"…",') && text === lines[index - 1]?.text) continue;
    if (note === undefined) block.append(`${visible(text)}\n`);
    else block.append(element("mark", "bad", visible(text), element("b", "", note && `  ← ${visible(note)}`)));
  }
  return block;
}
