"use strict";
const attempts = [...document.querySelectorAll(".attempt")];
const search = document.getElementById("search");
const fold = (text) => text.normalize("NFC").toLowerCase();
const texts = new Map();

// Prompts are not searched: they would all match the catalog.
function textOf(attempt) {
  if (!texts.has(attempt)) {
    const parts = attempt.querySelectorAll(":scope > summary > *, dd, .finding, .reply");
    texts.set(attempt, fold([...parts].map((part) => part.textContent).join("\n")));
  }
  return texts.get(attempt);
}

function narrow() {
  const filter = document.querySelector("[name=filter]:checked").value;
  const words = fold(search.value).split(/\s+/).filter(Boolean);
  for (const attempt of attempts) {
    const chosen = filter === "all" || attempt.dataset.filters.split(" ").includes(filter);
    attempt.hidden = !(chosen && words.every((word) => textOf(attempt).includes(word)));
  }
  document.getElementById("no-match").hidden = attempts.some((attempt) => !attempt.hidden);
}

function reveal(event) {
  const attempt = attempts.find((one) => one.dataset.case === event.target.dataset.case);
  if (!attempt) return;
  event.preventDefault();
  search.value = "";
  document.querySelector("[name=filter]").checked = true;
  narrow();
  attempt.open = true;
  attempt.scrollIntoView({ block: "center" });
}

function completePrompt(event) {
  const prefix = event.target.querySelector(":scope > pre > [data-prefix]");
  if (prefix) prefix.textContent = document.getElementById(`prefix-${prefix.dataset.prefix}`).content.textContent;
}

document.addEventListener("input", narrow);
document.addEventListener("toggle", completePrompt, true);
document.querySelectorAll("a[data-case]").forEach((link) => link.addEventListener("click", reveal));
