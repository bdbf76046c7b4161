"use strict";
// What both pages do: theme, filters, keys and links. Text only ever enters the page as text nodes.

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** @type {(selector: string, root?: ParentNode) => HTMLElement[]} */
function all(selector, root = document) {
  return Array.from(root.querySelectorAll(selector));
}

function offerThemes() {
  const [button] = all("#theme");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const other = () => ((style.colorScheme ? style.colorScheme === "dark" : system.matches) ? "light" : "dark");
  const label = () => (button.textContent = other() === "dark" ? "Dark theme" : "Light theme");
  button.addEventListener("click", () => {
    style.colorScheme = other();
    label();
  });
  try {
    style.colorScheme = sessionStorage.getItem("theme") ?? "";
    button.addEventListener("click", () => sessionStorage.setItem("theme", style.colorScheme));
  } catch {
    // A sandboxed viewer has no storage; the choice then lasts for this page alone.
  }
  system.addEventListener("change", label);
  label();
  button.hidden = false;
}

/** @param {HTMLElement} command */
function offerCopy(command) {
  const [code] = all("code", command);
  const button = element("button", "", "Copy");
  button.addEventListener("click", async () => {
    getSelection()?.selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(code.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
  });
  button.addEventListener("blur", () => (button.textContent = "Copy"));
  command.append(button);
}

class Filters {
  static NAMES = ["result", "level", "transport", "search"];

  constructor() {
    this.form = document.forms[0];
    this.items = all("[data-result]");
    /** @type {Map<HTMLElement, string>} */
    this.texts = new Map();
    this.requirements = new Set(this.items.map((item) => item.dataset.requirement?.toLowerCase()));
    const asked = new URLSearchParams(location.search);
    for (const name of Filters.NAMES) this.field(name).value = asked.get(name) ?? "";
    this.form.hidden = false;
    this.form.addEventListener("input", () => this.change());
    // After a step back, the browser may fill in the form once more.
    addEventListener("pageshow", () => this.apply());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.step(1);
    });
    new ResizeObserver(() => {
      document.body.style.setProperty("--filters-height", `${this.form.offsetHeight}px`);
    }).observe(this.form);
    this.apply();
  }

  /** @param {string} name */
  field(name) {
    return /** @type {HTMLInputElement} */ (this.form.elements.namedItem(name));
  }

  /** @param {HTMLElement} item */
  textOf(item) {
    const text = this.texts.get(item) ?? `${item.textContent} ${trafficOf(item)}`.toLowerCase();
    this.texts.set(item, text);
    return text;
  }

  /**
   * A requirement's ID finds that requirement, not all that mention it.
   * @param {HTMLElement} item
   * @param {string} word
   */
  has(item, word) {
    if (this.requirements.has(word)) return item.dataset.requirement?.toLowerCase() === word;
    return this.textOf(item).includes(word);
  }

  /**
   * With a transport chosen, a requirement is judged on that transport alone.
   * @param {HTMLElement} item
   * @param {string} transport
   */
  resultOf(item, transport) {
    if (!transport || item.dataset.transport === transport) return item.dataset.result;
    return all("[data-transport]", item).find((cell) => cell.dataset.transport === transport)?.dataset.resultOn;
  }

  apply() {
    const [result, level, transport, search] = Filters.NAMES.map((name) => this.field(name).value);
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    /** @type {string[]} */
    const matches = [];
    for (const item of this.items) {
      const own = this.resultOf(item, transport);
      const fits = (!level || item.dataset.level === level) && words.every((word) => this.has(item, word));
      if (own && fits) matches.push(own);
      item.hidden = !(own && fits && (!result || own === result));
    }
    // Each choice tells how many rows it would show, given the other filters.
    for (const label of all("label", this.form)) {
      const choice = label.querySelector("input")?.value;
      all("b", label)[0].textContent = String(matches.filter((own) => !choice || own === choice).length);
    }
    for (const group of all("[data-group]")) group.hidden = !group.querySelector("[data-result]:not([hidden])");
    const output = this.field("shown");
    const shown = this.items.filter((item) => !item.hidden).length;
    output.value = `${shown} of ${this.items.length} ${output.dataset.noun}`;
  }

  /** Applies the filters, and puts them in the address, for links and for the way back. */
  change() {
    this.apply();
    const address = new URL(location.href);
    const values = Filters.NAMES.map((name) => [name, this.field(name).value]);
    address.search = String(new URLSearchParams(values.filter(([, value]) => value)));
    const id = linkedId();
    // Following the link again would clear the filters that hide its row.
    if (this.items.some((item) => item.hidden && item.id === id)) address.hash = "";
    try {
      history.replaceState(null, "", address);
    } catch {
      // A sandboxed viewer has no address of its own.
    }
  }

  clear() {
    this.form.reset();
    this.change();
  }

  /**
   * The link to the trial behind a requirement's row: on the chosen transport, or with its result.
   * @param {HTMLElement} row
   */
  trialOf(row) {
    const transport = this.field("transport").value;
    const cell = all("[data-transport]", row).find(({ dataset }) =>
      transport ? dataset.transport === transport : dataset.resultOn === row.dataset.result,
    );
    return cell?.querySelector("a");
  }

  /**
   * Moves the focus to the next or previous row that is shown.
   * @param {1 | -1} direction
   */
  step(direction) {
    const shown = this.items.filter((item) => !item.hidden);
    const next = shown[Math.max(0, shown.findIndex((item) => item.contains(document.activeElement)) + direction)];
    if (next) (next.querySelector("summary") ?? next).focus();
  }
}

/** @param {Filters} filters */
function offerKeys(filters) {
  all("#keys")[0].hidden = false;
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Escape") filters.clear();
    else if (target.matches("input[type=search], select")) return;
    else if (event.key === "/") filters.field("search").focus();
    else if (event.key === "j" || event.key === "k") filters.step(event.key === "j" ? 1 : -1);
    else if (event.key === "Enter" && target.matches("tr")) filters.trialOf(target)?.click();
    else return;
    event.preventDefault();
  });
}

function linkedId() {
  return new URLSearchParams(`id=${location.hash.slice(1)}`).get("id");
}

/**
 * Shows a row's top or, if its first mark would then be out of sight, that mark.
 * @param {HTMLElement} item
 */
function reveal(item) {
  item.scrollIntoView();
  const mark = item.querySelector("mark")?.getBoundingClientRect();
  if (mark && mark.bottom > innerHeight) scrollBy(0, mark.top - innerHeight / 2);
}

/** @param {Filters} filters */
function followLink(filters) {
  const id = linkedId();
  const item = filters.items.find((candidate) => candidate.id === id);
  if (!item) return;
  if (item.hidden) filters.clear();
  if (item instanceof HTMLDetailsElement) {
    item.open = true;
    showExchanges(item);
  }
  const focus = () => (item.querySelector("summary") ?? item).focus({ preventScroll: true });
  focus();
  // While a page loads, the browser moves the focus to the link's target after this has run.
  item.tabIndex = -1;
  item.addEventListener("focus", focus, { once: true });
  reveal(item);
  // It scrolls there too.
  if (document.readyState !== "complete") addEventListener("load", () => setTimeout(reveal, 0, item));
}

addEventListener("DOMContentLoaded", () => {
  const filters = new Filters();
  offerThemes();
  offerKeys(filters);
  all(".command").forEach(offerCopy);
  for (const trial of all("[data-exchanges]")) onceOpen(trial, () => showExchanges(trial));
  followLink(filters);
  addEventListener("hashchange", () => followLink(filters));
});
