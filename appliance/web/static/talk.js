// Sending messages and showing what comes back: in the chat, the sandbox and an operator's ticket.
"use strict";

const composer = $(".composer");
const box = composer.elements.text;
const thread = $(".thread");
const wording = $("#wording").content;
const conversation = $(".talk").dataset.conversation;
const picker = $("input[type=file]");
const words = (key) => $(`[data-text="${key}"]`, wording).textContent;
const lastNote = () => Math.max(0, ...$$("[data-note]").map((note) => note.dataset.note));

function toEnd() {
  thread.scrollTo(0, thread.scrollHeight);
  // Zoomed far in, it is the page that scrolls.
  composer.scrollIntoView({ block: "nearest" });
}

// Messages leave in order. Each keeps its id when it is sent again, so it is answered once.
const outbox = [];
let sending = false;

function remember() {
  if (!conversation) return;
  const unsent = outbox.filter((m) => !m.image).map(({ id, text }) => ({ id, text }));
  sessionStorage.unsent = JSON.stringify({ conversation, unsent, draft: box.value });
}

function enqueue(text, image, id = crypto.getRandomValues(new Uint32Array(4)).join("-")) {
  const bubble = Object.assign(document.createElement("p"), { className: "said", textContent: text });
  $(".welcome")?.remove();
  $(".lines").append(bubble);
  outbox.push({ id, text, image, bubble });
  remember();
  toEnd();
}

async function deliver({ id, text, image }) {
  if (image && image.size > picker.dataset.largest) throw 413;
  const query = `?envio=${id}&nota=${lastNote()}`;
  if (image) return request(`${conversation}/imagen${query}`, { method: "POST", body: image });
  const body = new URLSearchParams({ text, carried: $("[name=carried]")?.value ?? "" });
  return request(composer.action + query, { method: "POST", body });
}

async function flush() {
  if (sending || !outbox.length) return;
  const message = outbox[0];
  const waiting = $(".waiting", wording).cloneNode(true);
  sending = true;
  $(".failure")?.remove();
  message.bubble.after(waiting);
  toEnd();
  try {
    const fragment = parse(await deliver(message));
    $$(".lines .options button").forEach((button) => (button.disabled = true));
    const first = show(fragment, message.bubble);
    message.bubble.remove();
    outbox.shift();
    waiting.remove();
    toEnd();
    // A long reply is read from its start.
    if (first) thread.scrollTop = Math.min(thread.scrollTop, first.offsetTop - 12);
  } catch (status) {
    waiting.remove();
    fail(message, status);
    return;
  } finally {
    sending = false;
    remember();
  }
  flush();
}

function fail(message, status) {
  const causes = { 0: "offline", 403: "stale", 429: "busy", 503: "busy" };
  const badImage = message.image && [400, 413].includes(status);
  const failure = $(".failure", wording).cloneNode(true);
  $("span", failure).textContent = words(badImage ? "image" : causes[status] ?? "unsent");
  $("[data-resend]", failure).hidden = badImage;
  message.refused = status >= 400 && status < 500 && status !== 429;
  message.bubble.after(failure);
  toEnd();
}

function discard() {
  const { bubble } = outbox.shift();
  bubble.remove();
  $(".failure")?.remove();
  remember();
}

// Puts new lines before `mark`, or last, and returns the first of them.
function show(fragment, mark) {
  const fresh = $$("[data-append] > *", fragment).filter(
    (line) => !line.dataset.note || !$(`[data-note="${line.dataset.note}"]`),
  );
  // After a reload, a message that is sent again may find its turn already drawn.
  const turn = fresh.find((line) => line.dataset.turn)?.dataset.turn;
  if (turn) $$(`[data-turn="${turn}"]`).forEach((old) => old.remove());
  if (mark) mark.before(...fresh);
  else $(".lines").append(...fresh);
  fillSlots(fragment);
  return fresh[0];
}

function say(text, image) {
  // A message that the server refused must not hold up those that follow it.
  if (outbox[0]?.refused && !sending) discard();
  enqueue(text, image);
  flush();
}

function fit() {
  box.style.height = "auto";
  box.style.height = `${box.scrollHeight}px`;
  remember();
}

composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const text = box.value.trim();
  box.value = "";
  fit();
  box.focus();
  if (text) say(text);
});
box.addEventListener("input", fit);
box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  composer.requestSubmit();
});
addEventListener("online", flush);

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-say], [data-resend], [data-discard], [data-scan]");
  if (!button) return;
  if ("scan" in button.dataset) return picker.click();
  if ("discard" in button.dataset) discard();
  // A second click would answer the next question, which the employee has not seen.
  else if (button.dataset.say && !sending && detail < 2) say(button.dataset.say);
  flush();
  if (!matchMedia("(pointer: coarse)").matches) box.focus();
});

picker?.addEventListener("change", () => {
  if (picker.files[0]) say(words("scan"), picker.files[0]);
  picker.value = "";
});

// An operator writes only in a ticket that they hold.
function followTicket() {
  $(".dock").hidden = Boolean($("[data-silent]"));
  for (const { bubble } of outbox) if (!bubble.isConnected) $(".lines").append(bubble);
  if (outbox.length && !sending && !$(".failure")) fail(outbox[0], 409);
  toEnd();
}
if ($("[data-live]")) {
  document.addEventListener("filled", followTicket);
  followTicket();
}

if (conversation) {
  history.replaceState(null, "", conversation);
  sessionStorage.conversation = $('.side nav a[aria-current]').href = conversation;
  const kept = JSON.parse(sessionStorage.unsent ?? "{}");
  if (kept.conversation === conversation) {
    box.value = kept.draft;
    kept.unsent.forEach(({ id, text }) => enqueue(text, undefined, id));
    if (outbox.length) fail(outbox[0], -1);
  }
  fit();
  toEnd();

  let polledAt = Date.now();
  const poll = async () => {
    // Outside the queue only a rare notice about a case can arrive.
    const due = $("[data-queued]") || ($(".reply") && Date.now() - polledAt > 20000);
    if (!due || sending) return;
    const seen = $$(".reply").length;
    polledAt = Date.now();
    const fragment = parse(await request(`${conversation}/novedades?nota=${lastNote()}`));
    if (!sending && seen === $$(".reply").length && show(fragment, outbox[0]?.bubble)) toEnd();
  };
  repeat(poll, () => 1500)();

  const next = $("[data-next]");
  next.addEventListener("submit", (event) => {
    if ($("[data-unfinished]") && !confirm(words("abandon"))) event.preventDefault();
    else sessionStorage.removeItem("unsent");
  });
  document.addEventListener("keydown", (event) => {
    if (event.altKey && !event.ctrlKey && event.code === "KeyN") next.requestSubmit();
  });
}
