// Keeping a page up to date. An element's `data-live` lists the topics on which it is fetched again.
import { parse, replace, show } from "./swap.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const underWay = new Map(); // by an element's id: whether it has changed once more meanwhile
const lastSeen = new WeakMap();
let stream, reopening;

async function fetchInto(element) {
  const page = location.href;
  const answer = await fetch(element.dataset.from ?? page, { headers: { "X-Desk": "1", "X-Live": "1" } }).catch(() => null);
  const html = await answer?.text();
  if (!answer || !element.isConnected || page !== location.href) return;
  if (answer.status === 404 && !element.dataset.from) return show(html, page); // its guest has been erased
  if ("every" in element.dataset) element.classList.toggle("stale", !answer.ok);
  const fresh = answer.ok && parse(html).getElementById(element.id);
  if (!fresh || fresh.innerHTML === lastSeen.get(element)) return;
  lastSeen.set(element, fresh.innerHTML);
  const problem = element.querySelector("[data-problem]");
  replace(element, fresh);
  if (problem) element.prepend(problem);
}

async function refresh(id) {
  if (underWay.has(id)) return void underWay.set(id, true);
  do {
    const waitMs = Number(document.getElementById(id)?.dataset.wait);
    underWay.set(id, false);
    if (waitMs) await pause(waitMs);
    while (document.getElementById(id)?.querySelector("form[aria-busy]")) await pause(100);
    const element = document.getElementById(id);
    if (element) await fetchInto(element).catch(() => null);
  } while (underWay.get(id));
  underWay.delete(id);
}

// A topic with no value is one that changed while nobody listened, and may be about anyone.
function onChange(topic, value) {
  if (topic === "tap") return value && document.dispatchEvent(new CustomEvent("tap", { detail: value }));
  if (topic === "erased") document.dispatchEvent(new Event("erased"));
  const concerns = (word) => word === topic || (value ? word === `${topic}:${value}` : word.startsWith(`${topic}:`));
  for (const element of document.querySelectorAll("[data-live]")) if (element.dataset.live.split(" ").some(concerns)) refresh(element.id);
}

// A browser has only six connections for the desk, so a hidden tab gives its own up.
function listen() {
  stream?.close();
  clearTimeout(reopening);
  const header = document.querySelector("[data-changes]");
  if (!header?.dataset.changes || document.hidden) return;
  stream = new EventSource(header.dataset.changes);
  stream.onmessage = (event) => onChange(...JSON.parse(event.data));
  stream.onopen = () => (document.getElementById("cut-off").hidden = true);
  stream.onerror = () => {
    document.getElementById("cut-off").hidden = false;
    stream.close();
    reopening = setTimeout(listen, 2000);
  };
}

async function poll() {
  for (;;) {
    const element = document.querySelector("[data-every]");
    if (element && !document.hidden) await refresh(element.id);
    await pause(element?.dataset.every ?? 1000);
  }
}

document.addEventListener("shown", listen);
document.addEventListener("visibilitychange", listen);
listen();
poll();
