// Putting the server's HTML into the page, without losing what a person has typed, opened or focused.

export const parse = (html) => new DOMParser().parseFromString(html, "text/html");

const FOCUSABLE = "input, select, textarea, button, summary, a";

// A name for a control that is the same in the next copy of the page.
function placeOf(control) {
  const form = control.form ? [...control.form.querySelectorAll("[type=hidden]:not([name=version], [data-keep])")] : [];
  const twins = control.form && control.name ? [...control.form.elements].filter((each) => each.name === control.name) : [];
  const where = [control.form?.getAttribute("action"), ...form.map((each) => each.value), twins.indexOf(control)];
  return [...where, control.name || control.getAttribute("href") || control.textContent].join("|");
}

function isEdited(control) {
  if (control.matches("select")) return control.selectedIndex !== Math.max(0, [...control.options].findIndex((each) => each.defaultSelected));
  return control.value !== control.defaultValue || control.checked !== control.defaultChecked || "keep" in control.dataset;
}

// Replace the content of `old` by that of `fresh`. The form that was `sent` starts clean.
export function replace(old, fresh, sent) {
  const edited = [...old.querySelectorAll("input:not([type=file]), select, textarea")].filter((each) => each.form !== sent && isEdited(each));
  const typed = new Map(edited.map((each) => [placeOf(each), each]));
  const opened = [...old.querySelectorAll("details[open]:not(.menu)")].filter((each) => !sent || !(each.contains(sent) || sent.contains(each)));
  const open = new Set(opened.map((each) => each.id || each.firstElementChild.textContent));
  const focus = old.contains(document.activeElement) && placeOf(document.activeElement);
  old.replaceChildren(...fresh.childNodes);
  for (const details of old.querySelectorAll("details")) details.open ||= open.has(details.id || details.firstElementChild.textContent);
  for (const control of old.querySelectorAll(FOCUSABLE)) {
    const place = placeOf(control), before = typed.get(place);
    if (before) Object.assign(control, { value: before.value, checked: before.checked });
    if (place === focus) control.focus({ preventScroll: true });
  }
}

// Show another page of the desk, or this one afresh. One that needs another stream of changes is loaded in full.
export function show(html, url, sent) {
  const fresh = parse(html), page = document.getElementById("page"), isSame = url === location.href;
  const hasHeader = (root) => Boolean(root.querySelector("header"));
  if (hasHeader(fresh) !== hasHeader(document) || !hasHeader(fresh)) document.body.replaceWith(fresh.body);
  else if (isSame && sent) replace(page, fresh.getElementById("page"), sent);
  else page.replaceWith(fresh.getElementById("page"));
  if (!isSame) history.pushState(null, "", url);
  document.title = fresh.title;
  if (!isSame) scrollTo(0, 0);
  if (!isSame || document.activeElement === document.body || sent?.querySelector("[data-tap]")) {
    document.querySelector("main [autofocus]")?.focus({ preventScroll: true });
  }
  document.getElementById("spoken").textContent = [...document.querySelectorAll("[data-notice], .result")].map((each) => each.textContent).join(" ");
  document.querySelector("[data-bring-into-view]")?.scrollIntoView({ block: "nearest" });
  document.dispatchEvent(new Event("shown"));
}

export async function visit(url) {
  const answer = await fetch(url).catch(() => null);
  if (answer) show(await answer.text(), answer.url);
  else document.getElementById("cut-off").hidden = false;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("a[data-swap]");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    visit(link.href);
  }
  if (event.target.closest("[data-print]")) print();
  event.target.closest("[data-notice]:not(a)")?.remove();
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(event.target);
});
addEventListener("popstate", () => location.hash || location.reload());
