// One attempt as a chat: what was said, each call to the model, and each turn's expected and got.
function chat(attempt) {
  const turns = turnsOf(attempt);
  return element(
    "div.chat",
    fields([...attempt.context, [say("tags"), attempt.tags.join(", ")]]),
    ...attempt.earlier.map(({ role, text }) => bubble(`${role}.earlier`, say(`earlier_${role}`), text)),
    ...turns.map((turn, index) => turnView(attempt, turn, index + 1, turns.length)),
    attempt.repaired && element("p.remark", say("repaired")),
    attempt.held && element("p.hold", badge("held"), " ", attempt.held),
  );
}

// Most attempts of a large run have only their messages, and their entry as the key writes it.
function turnsOf(attempt) {
  if (attempt.turns) return attempt.turns;
  if (!attempt.later) return [{ said: attempt.input, expected: outline(attempt.entry) }];
  const { then, ...first } = attempt.entry;
  const entries = [first, ...then];
  return [attempt.input, ...attempt.later].map((said, index) => ({ said, expected: outline(entries[index]) }));
}

// JSON as plain lines, with each of the catalog's goods by its name.
function outline(value, depth = 0) {
  if (value === null || typeof value !== "object") {
    return Object.hasOwn(data.goods, value) && typeof value === "string" ? data.goods[value] : String(value);
  }
  if (Array.isArray(value)) {
    const parts = value.map((member) => outline(member, depth + 1));
    return depth > 1 ? parts.join(" / ") : parts.map((part) => `\n• ${part}`).join("");
  }
  const named = Object.entries(value).filter(([name]) => depth || name !== "id");
  return named.map(([name, member]) => outlineField(name, outline(member, depth + 1))).join(depth ? ", " : "\n");
}

// A field or a value of the user's own has no phrase, and stays as it is.
function outlineField(name, text) {
  return `${say(`entry_${name}`) ?? name}: ${say(`entry_${name}_${text}`) ?? text}`;
}

function turnView(attempt, turn, number, total) {
  const findings = attempt.findings.filter((finding) => Math.min(finding.turn, total) === number);
  const got = turn.got ?? (attempt.outcome === "clean" && say("as_expected"));
  return element(
    "section.turn",
    total > 1 && element("h4", say("turn", { number })),
    bubble("customer", say("customer"), turn.said),
    ...attempt.calls.filter((call) => (call.turn ?? 1) === number).map(callView),
    element(
      "div.grade",
      fields([[say("expected"), turn.expected], [say("got"), got], [say("proposed"), turn.proposed]]),
      ...findings.map(findingView),
    ),
  );
}

function bubble(side, speaker, ...parts) {
  return element(`div.bubble.${side}`, element("small", speaker), element("div", ...parts));
}

function findingView(finding) {
  const about = [data.terms[finding.owner], finding.kind, finding.known && data.terms.known];
  return element(
    "div.finding",
    element("h5", badge(finding.level), " ", finding.title, " ", element("small", about.filter(Boolean).join(" · "))),
    element("p", finding.detail),
  );
}

function callView(call) {
  const ending = call.finish !== "stop" && say(`finish_${call.finish}`);
  const seconds = call.seconds >= 0.005 && say("seconds", { seconds: call.seconds.toFixed(2) });
  const speaker = [say(`step_${call.step}`), ending, seconds].filter(Boolean).join(" · ");
  const isCode = /^\s*[{[`]/.test(call.reply);
  return bubble(
    call.step === "answer" ? "shop" : "shop.aside",
    speaker,
    call.reply && element(isCode ? "pre.reply" : "p.reply", call.reply),
    ...toolCalls(call).map((text) => element("pre.tool", element("small", say("tool_call")), text)),
    !(call.reply || call.tool_calls?.length || call.error) && element("p.remark", say("no_words")),
    call.error && element("p.remark", call.error),
    promptView(call),
  );
}

function toolCalls({ tool_calls = [] }) {
  return tool_calls.map((call) => `${call.name}(${call.arguments})`);
}

function promptView({ messages = [] }) {
  const sent = messages.flatMap((message) => [
    messages.length > 1 && element("small", say(`role_${message.role}`)),
    element(
      "pre",
      element("span.shared", sharedTexts.get(message.shared)),
      [message.text, ...(message.role === "assistant" ? toolCalls(message) : [])].filter(Boolean).join("\n"),
    ),
  ]);
  const shown = sent.length ? sent : [element("p.remark", say("not_recorded"))];
  return element("details.prompt", element("summary", say("prompt")), ...shown);
}

// All that a search looks through. Prompts are left out: each would match the whole catalog.
function searchable(attempt) {
  return [
    attempt.id,
    ...attempt.tags,
    ...attempt.context.map(([, text]) => text),
    ...attempt.earlier.map((turn) => turn.text),
    ...turnsOf(attempt).flatMap(Object.values),
    ...attempt.findings.flatMap((finding) => [finding.title, finding.kind, finding.detail]),
    ...attempt.calls.flatMap((call) => [call.reply, call.error, ...toolCalls(call)]),
  ].join("\n");
}
