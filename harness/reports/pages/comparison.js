// The page of a comparison lists cases, each with every run's attempts.
const rows = data.cases.map((compared) => ({ ...compared, attempts: [] }));
const rowsById = new Map(rows.map((row) => [row.id, row]));
for (const attempt of attempts) rowsById.get(attempt.id).attempts.push(attempt);

function passes(row, { better }) {
  return !better || row.better.includes(+better);
}

function tally(found) {
  return say("cases_match", { count: found.length, total: rows.length });
}

function rowView(row) {
  const side = (name, run) => element("span", element("small", name), cellView(row.cells[run]));
  return link(
    caseAddress(row.id),
    "a.row.compared",
    element("span", element("b", row.id), element("span.said", turnsOf(row.attempts[0])[0].said.slice(0, 200))),
    element("span.sides", ...data.runs.map(side)),
    element("span.titles", row.note),
  );
}

function cellView(cell) {
  return cell ? element(`span.badge.${cell.level}`, cell.text) : element("span", "-");
}

function caseView(row) {
  const attemptView = (attempt, _, all) => [
    element("p", all.length > 1 && `${say("repeat", { number: attempt.repeat })} `, ...badges(attempt)),
    chat(attempt),
  ];
  const column = (name, run) => {
    const shown = row.attempts.filter((attempt) => attempt.run === run).flatMap(attemptView);
    return element("section", element("h3", name), ...shown, !shown.length && element("p.remark", say("not_in_run")));
  };
  return [row.note && element("p.remark", row.note), element("div.columns", ...data.runs.map(column))];
}
