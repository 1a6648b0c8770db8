// What can be done with a reply: open its source beside it, copy it, and rate it.
"use strict";

const panel = $(".panel");
let opener = null;
let opening = 0;

async function openBeside(link) {
  const mine = ++opening;
  const content = await request(`${link.href}${link.search ? "&" : "?"}panel=true`).then(parse, () =>
    $("[data-closed]", wording).cloneNode(true),
  );
  if (mine !== opening) return;
  if (!panel.contains(link)) {
    opener?.removeAttribute("aria-current");
    opener = link;
    link.setAttribute("aria-current", "true");
  }
  panel.replaceChildren(content);
  panel.hidden = false;
  ($(".page", panel) ?? panel).focus({ preventScroll: true });
  showFocus(panel);
  for (const part of [opener, $("[data-focus]", panel)]) part?.scrollIntoView({ block: "nearest" });
}

function closePanel() {
  if (panel.hidden) return;
  panel.hidden = true;
  opener.removeAttribute("aria-current");
  opener.focus();
}

async function copy(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  // Browsers keep the clipboard interface for pages served over TLS.
  document.addEventListener("copy", (event) => {
    event.clipboardData.setData("text/plain", text);
    event.preventDefault();
  }, { once: true });
  document.execCommand("copy");
}

async function rate(form, vote, commented) {
  const status = $("[role=status]", form);
  const body = new URLSearchParams({ vote, comment: form.elements.comment.value });
  try {
    await request(form.action, { method: "POST", body });
  } catch {
    status.textContent = words("unsaved");
    return;
  }
  for (const button of $$("[data-vote]", form)) {
    button.setAttribute("aria-pressed", button.dataset.vote === vote);
  }
  status.textContent = words("thanks");
  $(".comment", form).hidden = commented;
  (commented ? box : form.elements.comment).focus();
}

document.addEventListener("click", async (event) => {
  const control = event.target.closest("[data-beside], [data-close], [data-copy], [data-vote]");
  if (!control) return;
  const { dataset, form } = control;
  if ("close" in dataset) closePanel();
  else if ("vote" in dataset) rate(form, dataset.vote, false);
  else if ("copy" in dataset) {
    await copy(dataset.copy);
    $("[role=status]", form).textContent = words("copied");
  } else if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    openBeside(control);
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!("opinion" in form.dataset)) return;
  event.preventDefault();
  rate(form, $("[aria-pressed=true]", form).dataset.vote, true);
});

document.addEventListener("keydown", (event) => event.key === "Escape" && closePanel());
