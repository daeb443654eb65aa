// The page of a run lists attempts.
const rows = attempts.map((attempt) => ({ id: attempt.id, repeat: attempt.repeat, attempt, attempts: [attempt] }));

function chosenFindings(attempt, { owner, certainty, severity }) {
  const fits = (wanted, value) => !wanted || wanted === value;
  return attempt.findings.filter(
    (finding) => fits(owner, finding.owner) && fits(certainty, finding.level) && fits(severity, finding.level),
  );
}

function passes({ attempt }, chosen) {
  const tags = attempt.tags.length ? attempt.tags.map(printable) : [data.untagged];
  if (chosen.tag && !tags.includes(chosen.tag)) return false;
  if (chosen.outcome && chosen.outcome !== attempt.outcome) return false;
  return !(chosen.owner || chosen.certainty || chosen.severity) || chosenFindings(attempt, chosen).length > 0;
}

// As at the top of the page, a finding counts once for its case, however many repeats show it.
function tally(found, chosen) {
  const findings = new Set(found.flatMap(({ attempt }) => chosenFindings(attempt, chosen).map((one) => one.number)));
  return say("attempts_match", { count: found.length, total: rows.length, findings: findings.size });
}

function ownedTitle({ owner, title }) {
  return owner === "model" ? title : `${data.terms[owner]}: ${title}`;
}

function rowView({ attempt }) {
  const repeat = data.repeats > 1 && element("small", " ", say("repeat", { number: attempt.repeat }));
  return link(
    caseAddress(attempt.id, attempt.repeat),
    "a.row",
    element("span", ...badges(attempt)),
    element("b", attempt.id, repeat),
    element("span.said", turnsOf(attempt).map((turn) => turn.said).join(" → ").slice(0, 200)),
    element("span.titles", [...new Set(attempt.findings.map(ownedTitle))].join(" · ")),
  );
}

function caseView({ attempt }) {
  const repeats = attempts.filter((other) => other.id === attempt.id).sort((a, b) => a.repeat - b.repeat);
  const tab = (other) => {
    const name = say("repeat", { number: other.repeat });
    const made = link(caseAddress(other.id, other.repeat), "a", name, " ", ...badges(other));
    if (other === attempt) made.setAttribute("aria-current", "true");
    return made;
  };
  return [data.repeats > 1 ? element("nav", ...repeats.map(tab)) : element("p", ...badges(attempt)), chat(attempt)];
}
