// What every page shares: requests, parts that refresh themselves, and leaving when signed out.
"use strict";

const $ = (selector, root = document) => root.querySelector(selector);
const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
const { user, csrf } = document.body.dataset;

// The tab remembers its conversation and unsent text, and forgets them when someone else signs in.
if (user && sessionStorage.user !== user) {
  sessionStorage.clear();
  sessionStorage.user = user;
}

function signInAgain() {
  document.body.hidden = true;
  location.replace(`/login?next=${encodeURIComponent(location.pathname + location.search)}`);
}

// Rejects with the HTTP status, or with 0 when the server was not reached in time.
async function request(url, options = {}) {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), 90000);
  try {
    const headers = { "X-CSRF-Token": csrf };
    const response = await fetch(url, { ...options, headers, signal: limit.signal });
    if (response.status === 401) signInAgain();
    if (!response.ok) throw response.status;
    return await response.text();
  } catch (fault) {
    throw typeof fault === "number" ? fault : 0;
  } finally {
    clearTimeout(timer);
  }
}

// The server escapes all text, so what it sends is safe to parse.
function parse(html) {
  const holder = document.createElement("template");
  holder.innerHTML = html;
  return holder.content;
}

function fillSlots(fragment) {
  for (const fresh of $$("[data-slot]", fragment)) {
    const old = $(`[data-slot="${fresh.dataset.slot}"]`);
    if (!old || old.isEqualNode(fresh)) continue;
    const focused = old.contains(document.activeElement) && document.activeElement.id;
    old.replaceWith(fresh);
    if (focused) document.getElementById(focused)?.focus();
    fresh.dispatchEvent(new Event("filled", { bubbles: true }));
  }
}

// One request at a time. A failed one is simply tried again at the next round.
function repeat(work, pause) {
  const round = () => work().catch(() => {}).then(() => setTimeout(round, pause()));
  return round;
}

function showFocus(root) {
  const target = $("[data-focus]", root);
  const view = target?.closest(".page");
  if (!view) return;
  const offset = target.getBoundingClientRect().top - view.getBoundingClientRect().top;
  view.scrollTop += offset - view.clientHeight / 4;
}

if (user) {
  showFocus(document);
  if (sessionStorage.conversation) $('.side nav a[href="/"]').href = sessionStorage.conversation;
  $(".who").addEventListener("submit", () => sessionStorage.clear());

  // A shared screen must not go on showing a session that has ended.
  const checkSession = async () => {
    if (JSON.parse(await request("/sesion")).user !== user) location.replace("/");
  };
  setTimeout(repeat(checkSession, () => 30000), 30000);
  addEventListener("pageshow", (event) => event.persisted && location.reload());
}

if ($("[data-live]")) {
  const title = document.title;
  const refresh = async () => {
    const asked = $("[data-live]").dataset.live;
    const html = await request(asked, { method: "POST" });
    if (asked === $("[data-live]").dataset.live) fillSlots(parse(html));
    const count = Number($("[data-live]").dataset.count);
    document.title = count ? `(${count}) ${title}` : title;
  };
  repeat(refresh, () => 2000)();
}

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-print]");
  if (!button) return;
  // From a reply, only it and its question are printed.
  const reply = button.closest("article");
  const chosen = reply ? [reply, reply.previousElementSibling] : [];
  $$(".printed").forEach((line) => line.classList.remove("printed"));
  chosen.forEach((line) => line.classList.add("printed"));
  document.body.classList.toggle("printing-one", Boolean(reply));
  print();
});
addEventListener("afterprint", () => document.body.classList.remove("printing-one"));

$("#caso select[name=outcome]")?.addEventListener("change", (event) => {
  const fields = $("[data-for-answer]");
  fields.hidden = fields.disabled = event.target.value !== "answer";
});
