// Shows a trial's exchanges when it is opened. Their form is `exchange` in the report's JSON Schema.

/**
 * @typedef {{headers: [string, string][], body: string}} Message
 * @typedef {{at_seconds: number, data: string, outgoing?: boolean}} StreamEvent
 * @typedef {{wire: string, label: string, request: Message & {method: string, url: string},
 *   response?: Message & {status: number}, events?: StreamEvent[], note?: string,
 *   duration_seconds: number, omitted_bytes?: number}} Exchange
 * @typedef {{part: string, name?: string, event?: number, pointer?: string,
 *   missing?: boolean | string | number}} Mark
 */

const STORED = (document.getElementById("exchanges")?.textContent ?? "").split("\n");

/** @type {(trial: HTMLElement) => string[]} */
function placesOf(trial) {
  return trial.dataset.exchanges?.split(" ").filter(Boolean) ?? [];
}

/** @type {(trial: HTMLElement) => string} */
function trafficOf(trial) {
  const stored = placesOf(trial).map((place) => STORED[Number(place)]);
  return stored.join(" ").replaceAll("\\u003c", "<").replaceAll('\\"', '"');
}

/** @type {(details: HTMLElement, fill: () => void) => void} */
function onceOpen(details, fill) {
  details.addEventListener("toggle", fill, { once: true });
}

/** @type {(seconds: number) => string} */
function showTime(seconds) {
  return seconds < 1 ? `${(seconds * 1000).toFixed(1)} ms` : `${seconds.toFixed(2)} s`;
}

function failureMark() {
  return element("span", "mark bad", "✕ shows the failure");
}

/** @param {HTMLElement} trial */
function showExchanges(trial) {
  if (trial.querySelector(".exchange")) return;
  const failures = all("[data-shown-by]", trial);
  for (const place of placesOf(trial)) {
    /** @type {{exchange: Exchange, replay: string | null}} */
    const { exchange, replay } = JSON.parse(STORED[Number(place)]);
    const own = failures.filter((one) => one.dataset.shownBy === place);
    const marks = own.flatMap((one) => JSON.parse(one.dataset.mark ?? "null") ?? []);
    const details = element("details", "exchange", summarise(exchange, own.length > 0));
    all(".inside", trial)[0].append(details);
    if (own.length === 0) {
      onceOpen(details, () => details.append(showExchange(exchange, replay, [])));
      continue;
    }
    // A failure has its replay beside it already.
    details.append(showExchange(exchange, null, marks));
    details.toggleAttribute("open", true);
    for (const block of all("pre", details)) block.scrollTop = (all("mark", block)[0]?.offsetTop ?? 0) - 120;
  }
}

/** @type {(exchange: Exchange, isProof: boolean) => HTMLElement} */
function summarise({ wire, label, request, response, events, duration_seconds }, isProof) {
  const grpc = response?.headers.find(([name]) => name === "grpc-status");
  const status = grpc ? `gRPC status ${grpc[1]}` : response && `HTTP ${response.status}`;
  const stream = events && `${events.length} ${events.length === 1 ? "event" : "events"}`;
  const outcome = [wire === "inbound" && "sent to the kit", status, stream, showTime(duration_seconds)];
  return element(
    "summary",
    "",
    element("b", "", visible(label || request.method)),
    element("span", "what", visible(`${request.method} ${request.url}`.slice(0, 200))),
    isProof ? failureMark() : "",
    element("small", "", visible(outcome.filter(Boolean).join(" · "))),
  );
}

/** @type {(first: string, message: Message) => {head: Line[], body: Line[]}} */
function layOutMessage(first, { headers, body }) {
  const head = headers.map(([name, value]) => ({ text: `${name}: ${value}`, path: [name.toLowerCase()] }));
  return { head: [{ text: first, path: null }, ...head], body: body ? layOut(body) : [] };
}

/** @type {(mark: Mark, message: {head: Line[], body: Line[]}, events: Line[][]) => void} */
function markPlace({ part, name = "", event, pointer = "", missing }, { head, body }, events) {
  if (part === "body" && typeof missing !== "boolean") {
    markValue(event === undefined ? body : events[event], pointer, missing);
  } else if (part === "header") {
    const found = head.filter((line) => line.path?.[0] === name);
    for (const line of found) line.note = "here";
    if (missing && found.length === 0) head.push({ text: `${name}:`, path: [name], note: "missing" });
  } else if (part !== "end") {
    head[0].note = part === "method" ? "this method" : "here";
  }
}

/** @type {(exchange: Exchange, replay: string | null, marks: Mark[]) => HTMLElement} */
function showExchange(exchange, replay, marks) {
  const { request, response, events = [], note, omitted_bytes } = exchange;
  const asked = layOutMessage(`${request.method} ${request.url}`, request);
  const answered = response && layOutMessage(`HTTP ${response.status}`, response);
  const stream = events.map((event) => layOut(event.data));
  const judged = exchange.wire === "inbound" ? asked : answered;
  if (judged) for (const mark of marks) markPlace(mark, judged, stream);

  /** @type {(title: string, message: {head: Line[], body: Line[]}) => HTMLElement[]} */
  const show = (title, { head, body }) => {
    const blocks = [element("h4", "", title), showLines(head, "head")];
    return body.length > 0 ? [...blocks, showLines(body)] : blocks;
  };
  const answer = answered ? show("Response", answered) : [];
  if (events.length > 0) answer.push(element("h4", "", "Timeline"), showTimeline(exchange, stream));
  if (marks.some((mark) => mark.part === "end")) {
    answer.push(showLines([{ text: "nothing more came", path: null, note: "see what was expected" }]));
  }
  const sides = element("div", "sides", element("div", "", ...show("Request", asked)));
  if (answer.length > 0) sides.append(element("div", "", ...answer));

  const facts = element("dl", "facts");
  const omitted = omitted_bytes && `${omitted_bytes} bytes are left out of this report`;
  for (const text of [note, omitted]) {
    if (text) facts.append(element("dt", "", "note"), element("dd", "", visible(text)));
  }
  if (replay) {
    const command = element("dd", "command", element("code", "", replay));
    offerCopy(command);
    facts.append(element("dt", "", "replay"), command);
  }
  return element("div", "inside", sides, facts);
}

/** @type {(exchange: Exchange, stream: Line[][]) => HTMLElement} */
function showTimeline({ wire, events = [], duration_seconds }, stream) {
  const span = Math.max(duration_seconds, events[events.length - 1].at_seconds) || 1;
  const list = element("ol", "timeline");
  for (const [index, event] of events.entries()) {
    if (event.data === "…" && events[index - 1]?.data === "…") continue;
    const dot = element("i", "");
    dot.style.left = `${(100 * event.at_seconds) / span}%`;
    const isMarked = stream[index].some((line) => line.note !== undefined);
    const direction = wire !== "socket" ? "" : event.outgoing ? "sent " : "received ";
    const summary = element(
      "summary",
      "",
      element("small", "when", `+${showTime(event.at_seconds)}`),
      element("span", "track", dot),
      element("span", "what", visible(`[${index}] ${direction}${gist(stream[index])}`)),
      isMarked ? failureMark() : "",
    );
    const details = element("details", "", summary);
    if (isMarked) details.append(showLines(stream[index]));
    else onceOpen(details, () => details.append(showLines(stream[index])));
    details.toggleAttribute("open", isMarked);
    list.append(element("li", "", details));
  }
  return list;
}

/**
 * An event in a few words: the name of its payload, and the first type, state or text in it.
 * @param {Line[]} lines
 */
function gist(lines) {
  const names = lines.filter((line) => line.text.endsWith("{")).map((line) => line.path?.at(-1));
  const name = names.find((one) => one && one !== "result");
  const telling = lines.find((line) => /^(type|state|text)$/.test(line.path?.at(-1) ?? ""));
  const words = telling ? `${telling.path?.length === 1 ? "" : `${name} `}${telling.text.replace(/^[^:]*: /, "")}` : name;
  return (words ?? lines.map((line) => line.text.trim()).join(" ")).replace(/,$/, "").slice(0, 200);
}
