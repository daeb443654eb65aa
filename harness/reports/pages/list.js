// The list of cases, and the case that is open. The address holds the state, so Back and links simply work:
// "#case=ID&repeat=2" opens a case, and "#owner=key&search=tape" filters the list.
// A page's own script provides `rows`, `rowView`, `caseView`, `passes` and `tally`.
const ROWS_AT_ONCE = 100;
const form = byId("filters");
const fold = (text) => text.normalize("NFC").toLowerCase();
let matching = [];
let listAddress = "#";
let listedFor = null; // the filters that the list now shows
let opener = null; // the link that opened the case, to give the focus back to

function chosenFilters() {
  return [...new FormData(form)].filter(([, value]) => value);
}

function holdsAll(row, words) {
  return words.every((word) => (row.text ??= fold(row.attempts.map(searchable).join("\n"))).includes(word));
}

function updateList() {
  const filters = new URLSearchParams(chosenFilters());
  if (String(filters) === listedFor) return;
  listedFor = String(filters);
  const chosen = Object.fromEntries(filters);
  const words = fold(chosen.search ?? "").split(/\s+/).filter(Boolean);
  matching = rows.filter((row) => passes(row, chosen) && holdsAll(row, words));
  byId("count").textContent = tally(matching, chosen);
  byId("clear").hidden = !listedFor;
  byId("rows").replaceChildren();
  showMore();
}

function showMore() {
  const shown = byId("rows").children.length;
  const added = matching.slice(shown, shown + ROWS_AT_ONCE).map(rowView);
  byId("rows").append(...added.map((view) => element("li", view)));
  byId("more").hidden = shown + added.length >= matching.length;
  return added;
}

function onFilter() {
  updateList();
  listAddress = `#${listedFor || "cases"}`;
  history.replaceState(null, "", listAddress);
}

// Unlike decodeURIComponent, this leaves a bare "%" alone, as in an id that was typed as it is.
function decoded(text) {
  return new URLSearchParams(`id=${text.replace(/[+&]/g, encodeURIComponent)}`).get("id").normalize("NFC");
}

// The whole text is tried as an id first, since an id that was typed as it is may hold "&".
function findRow(text) {
  const [, id, repeat] = text.match(/^(.*)&repeat=(\d+)$/) ?? [];
  const find = (wanted, number) => rows.find((row) => row.id === wanted && (row.repeat ?? number) === number);
  const first = (wanted) => find(wanted, 1) ?? rows.find((row) => row.id === wanted);
  return first(decoded(text)) ?? first(text) ?? (id && find(decoded(id), +repeat));
}

function openCase(text) {
  const row = findRow(text);
  const heading = element("h2", row ? row.id : decoded(text));
  const shown = row ? caseView(row) : [element("p", say("no_such_case"))];
  byId("case").replaceChildren(link(listAddress, "a.back", say("back")), heading, ...shown.filter(Boolean));
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}

function openList(wasInCase) {
  listAddress = location.hash || "#";
  const filters = new URLSearchParams(location.hash.slice(1));
  for (const field of form.elements) field.value = filters.get(field.name) ?? "";
  updateList();
  byId("case").replaceChildren();
  const returns = wasInCase && opener?.isConnected;
  const target = returns ? opener : location.hash && byId("cases");
  if (!target) return;
  target.focus({ preventScroll: true });
  // After the browser's own scrolling, which would undo this.
  requestAnimationFrame(() => target.scrollIntoView({ block: returns ? "center" : "start" }));
}

function followAddress() {
  const wasInCase = !byId("case").hidden;
  const isCase = location.hash.startsWith("#case=");
  byId("case").hidden = !isCase;
  byId("overview").hidden = isCase;
  if (isCase) openCase(location.hash.slice("#case=".length));
  else openList(wasInCase);
}

form.addEventListener("input", onFilter);
form.addEventListener("submit", (event) => event.preventDefault());
byId("more").addEventListener("click", () => showMore()[0].focus());
byId("overview").addEventListener("click", (event) => (opener = event.target.closest("a")));
addEventListener("hashchange", followAddress);
followAddress();
