// Sending a form without leaving its page. If it is refused, the reason appears and all that was typed stays.
import { parse, show } from "./swap.js";

const AWAY = '<p class="notice bad" role="alert">The desk does not answer. What you typed is still here. Look whether it was done before you try again.</p>';
const FILE_CHANGED = '<p class="notice bad" role="alert">The file has changed since you chose it. Choose it again.</p>';

export async function post(url, body) {
  const answer = await fetch(url, { method: "POST", body, headers: { "X-Desk": "1" } }).catch(() => null);
  return answer ?? new Response(AWAY, { status: 503 });
}

// Show the server's question, and resolve to the value of the button that is chosen.
function ask(html) {
  const dialog = document.body.appendChild(parse(html).querySelector("dialog"));
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue))).finally(() => dialog.remove());
}

async function download(answer) {
  const name = answer.headers.get("Content-Disposition").split("filename=")[1];
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(await answer.blob()), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
}

function complain(form, html) {
  const problem = parse(html).querySelector(".notice") ?? parse(AWAY).querySelector(".notice");
  problem.dataset.problem = "";
  (form.isConnected ? form : document.querySelector("main")).insertAdjacentElement(form.matches(".row, .action, #search") ? "afterend" : "beforeend", problem);
  problem.scrollIntoView({ block: "nearest" });
}

// A browser cannot read a file that was saved again after it was chosen.
async function hasLostItsFile(form) {
  const chooser = form.querySelector("[type=file]");
  const isLost = await chooser?.files[0]?.slice(0, 1).arrayBuffer().then(() => false, () => true);
  if (isLost) chooser.value = "";
  return isLost;
}

async function send(form, button) {
  if (await hasLostItsFile(form)) return complain(form, FILE_CHANGED);
  const url = button?.getAttribute("formaction") ?? form.getAttribute("action") ?? location.href;
  const body = new FormData(form, button);
  let answer = await post(url, body);
  while (answer.status === 409) {
    const agreed = await ask(await answer.text());
    if (!agreed) return;
    body.append("confirmed", agreed);
    answer = await post(url, body);
  }
  if (answer.redirected) return show(await answer.text(), answer.url, form);
  if (!answer.ok) return complain(form, await answer.text());
  if (answer.headers.has("Content-Disposition")) return download(answer);
  const into = document.getElementById(form.dataset.into);
  into.replaceChildren(...parse(await answer.text()).body.childNodes);
  into.querySelector("[autofocus]")?.focus();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (form.getAttribute("method") !== "post") return;
  event.preventDefault();
  if (form.ariaBusy) return;
  for (const old of document.querySelectorAll("[data-problem], [data-notice]")) old.remove();
  form.ariaBusy = "true";
  await send(form, event.submitter).finally(() => (form.ariaBusy = null));
});

// A check holds only for the file and the options that were checked.
document.addEventListener("input", ({ target: { form } }) => {
  if (form?.querySelector("[type=file]")) document.getElementById(form.dataset.into).replaceChildren();
});

// The desk can answer between the two clicks of a double click, and the second would then press a fresh button.
document.addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("form[method=post] button")) event.preventDefault();
});

// Enter in a field would press the form's first button, which here sells a ticket that nobody chose.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("[data-no-enter] input")) event.preventDefault();
});
