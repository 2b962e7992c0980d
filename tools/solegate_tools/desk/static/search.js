// Reception's search box, by keyboard and by wristband. A reader that types is a very quick keyboard.
import { post } from "./forms.js";
import { parse, visit } from "./swap.js";

const TAKES_TEXT = "input:not([type=radio], [type=checkbox]), select, textarea";
const box = () => document.querySelector("#search input");
let searches = 0, typing;

// Resolves to whether the results on the page are those of this search.
async function search() {
  clearTimeout(typing);
  const number = ++searches, form = box().form;
  const html = box().value.trim() ? await (await post(form.getAttribute("action"), new FormData(form))).text() : "";
  if (number === searches && form.isConnected) document.getElementById("found").replaceChildren(...parse(html).body.childNodes);
  return number === searches;
}

async function choose() {
  box().select(); // so that the next wristband replaces this one
  if (!(await search())) return;
  const sure = document.querySelector("#found [data-sure]");
  if (sure) sure.click();
  else step(1);
}

function step(by) {
  const stops = [box(), ...document.querySelectorAll("[data-found] :is(a, button)")];
  stops[stops.indexOf(document.activeElement) + by]?.focus();
}

document.addEventListener("input", (event) => {
  if (event.target !== box()) return;
  clearTimeout(typing);
  typing = setTimeout(search, 60);
});

document.addEventListener("keydown", (event) => {
  if (!box() || document.querySelector("dialog") || event.ctrlKey || event.metaKey || event.altKey) return;
  const isInSearch = event.target === box() || event.target.closest("[data-found]");
  if (event.key === "Enter" && event.target === box()) choose();
  else if (event.key.startsWith("Arrow") && isInSearch && /Up|Down/.test(event.key)) step(event.key === "ArrowUp" ? -1 : 1);
  else if (event.key === "Escape") visit("/reception");
  else {
    const field = document.querySelector("[data-tap=fill]") ?? box(); // a search would replace a new guest's form
    if (/^\S$/.test(event.key) && !event.target.matches(TAKES_TEXT)) field.select(), field.focus();
    return;
  }
  event.preventDefault();
});

// A tap goes to a field that waits for a wristband, and otherwise finds its wearer.
document.addEventListener("tap", ({ detail: wristband }) => {
  if (!box() || document.querySelector("dialog")) return;
  const field = [...document.querySelectorAll("[data-tap]")].find((each) => each.checkVisibility());
  const wasAwaited = field === document.activeElement && field.dataset.tap === "send";
  (field ?? box()).value = wristband;
  (field ?? box()).focus();
  if (wasAwaited) field.form.requestSubmit();
  if (!field) choose();
});

document.addEventListener("erased", () => document.querySelector("[data-found]") && search());
