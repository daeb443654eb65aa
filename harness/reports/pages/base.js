// What the other scripts share: the embedded data, the page's words, and the one way to put text on the page.
"use strict";
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const unprintable = new RegExp(data.unprintable, "gu");
const sharedTexts = new Map(Object.entries(data.shared));

// Each attempt comes with its key entry, unless that is put into words, and with its lines of the journal.
const attempts = data.attempts.map(([attempt, entry, ...calls]) => ({
  tags: [], findings: [], earlier: [], context: [], ...attempt, entry, calls,
}));

function say(topic, facts = {}) {
  return data.words[`script_${topic}`]?.replace(/\{(\w+)\}/g, (_, name) => facts[name].toLocaleString("en"));
}

// As in every report, a character that could reorder or hide text is shown as its escape.
function printable(text) {
  return text.replace(unprintable, (character) => {
    const code = character.charCodeAt(0);
    return code < 256 ? `\\x${code.toString(16).padStart(2, "0")}` : `\\u${code.toString(16)}`;
  });
}

// element("p.remark", "text", child): a text only ever becomes a text node, so it is inert. Empty parts are skipped.
function element(name, ...parts) {
  const [tag, ...classes] = name.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  made.append(...parts.filter(Boolean).map((part) => (typeof part === "string" ? printable(part) : part)));
  return made;
}

function link(address, name, ...parts) {
  return Object.assign(element(name, ...parts), { href: address });
}

function badge(level) {
  return element(`span.badge.${level}`, data.terms[level]);
}

// A held attempt is neither right nor wrong yet, but it keeps an error that stands whatever the ruling.
function badges({ outcome, held }) {
  if (!held) return [badge(outcome)];
  return outcome === "unverified" ? [badge("held")] : [badge(outcome), " ", badge("held")];
}

// A list of [name, text], without the names that have no text.
function fields(named) {
  const given = named.filter(([, text]) => text);
  return given.length && element("dl", ...given.flatMap(([name, text]) => [element("dt", name), element("dd", text)]));
}

function caseAddress(id, repeat) {
  return `#case=${encodeURIComponent(id.toWellFormed?.() ?? id)}${repeat > 1 ? `&repeat=${repeat}` : ""}`;
}
