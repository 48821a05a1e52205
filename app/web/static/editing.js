// A long form: its buttons work without leaving the page, and its preview follows the typing.

const PAUSE_MS = 250;
const byId = (id) => document.getElementById(id);
const draft = () => byId("draft");

let shown = "";
let timer, drawing, drawAgain, sending, unsaved;

/** If the editor has signed in again since the page was drawn, the form takes the new session's token. */
async function send(body) {
  const post = () => fetch(draft().action, { method: "POST", body });
  const response = await post();
  if (response.status !== 403) return response;
  const token = (await fetch(location.href).then(parsed)).getElementById("draft")?.elements.form_token;
  if (!token) return response;
  body.set(token.name, (draft().elements.form_token.value = token.value));
  return post();
}

async function parsed(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** One request at a time. Keys that are typed meanwhile get one more after it. */
async function draw() {
  if (drawing) return void (drawAgain = true);
  [drawing, drawAgain] = [true, false];
  const typed = [...new FormData(draft())].filter(([, value]) => typeof value === "string");
  const body = new URLSearchParams([...typed, ["do", "preview"], ["shown", shown]]);
  const fresh = await send(body).then(parsed).catch(() => null);
  const [problem, pictures] = ["preview-problem", "preview-pictures"].map((id) => fresh?.getElementById(id));
  byId("preview-problem").replaceChildren(...(problem?.childNodes ?? ["The preview cannot be drawn just now."]));
  byId("preview-pictures").classList.toggle("stale", !pictures);
  if (pictures) {
    const hadFocus = document.activeElement.id === "shown";
    byId("preview-pictures").replaceWith(pictures);
    if (hadFocus) byId("shown").focus();
  }
  drawing = false;
  if (drawAgain) draw();
}

async function submit(button) {
  const form = draft();
  const body = new FormData(form, button);
  if (!button) body.set("do", "keep");
  sending = form.inert = true;
  byId("busy").textContent = button?.dataset.busy ?? "";
  const response = await send(body).catch(() => null);
  if (response?.redirected) {
    unsaved = false;
    return location.assign(response.url);
  }
  const fresh = response && (await parsed(response)).getElementById("draft");
  sending = form.inert = false;
  byId("busy").textContent = "";
  if (fresh) return show(fresh);
  const mishap = byId(`mishap-${response?.status}`) ?? byId("mishap");
  byId("busy").replaceChildren(mishap.content.cloneNode(true));
  button?.focus();
}

function show(fresh) {
  for (const open of draft().querySelectorAll("details[open]")) {
    fresh.querySelector(`#${CSS.escape(open.id)}`)?.setAttribute("open", "");
  }
  draft().replaceWith(fresh);
  unsaved = true;
  (fresh.querySelector("[autofocus]") ?? byId(fresh.dataset.focus))?.focus();
  draw();
}

document.addEventListener("submit", (event) => {
  if (event.target !== draft()) return;
  event.preventDefault();
  if (!sending) submit(event.submitter);
});

document.addEventListener("input", ({ target }) => {
  if (target.id === "shown") shown = target.value;
  else if (target.form === draft()) {
    unsaved = true;
    // The preview turns to the day that is being edited.
    const row = target.closest(".row");
    shown = row?.dataset.day ?? row?.querySelector("[name$='.day']")?.value ?? shown;
    // What a test said was about the address as it was then.
    if (row?.querySelector("[value^='test ']")) {
      for (const said of row.querySelectorAll("#tested, .problem")) said.remove();
      target.removeAttribute("aria-invalid");
    }
    if (!target.closest("#review")) byId("review")?.remove();
  }
  clearTimeout(timer);
  timer = setTimeout(draw, PAUSE_MS);
});

document.addEventListener("change", ({ target }) => {
  if (target.files?.length && target.validity.valid) submit(null);
});

addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
addEventListener("pageshow", () => {
  sending = draft().inert = false;
  byId("busy").textContent = "";
});

if (byId("slug") && !byId("name").value && byId("timezone").value === "UTC") {
  byId("timezone").value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
byId("preview").open = matchMedia("(min-width: 52.01rem)").matches;
draw();
