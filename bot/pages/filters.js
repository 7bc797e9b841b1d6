// The view lives in the address after "#", so that it can be bookmarked and passed on.
const FILTERS = ["group", "twins", "file", "function", "cause", "regression"];
const list = document.getElementById("issues");
const search = document.getElementById("search");
const sort = document.getElementById("sort");
const clear = document.getElementById("clear");
const issues = [...list.children].map((element) => ({ element, text: element.textContent.toLowerCase() }));
const collator = new Intl.Collator(undefined, { numeric: true });
let view;

function show() {
  const words = (view.get("search") ?? "").toLowerCase().split(/\s+/);
  const key = view.get("sort");
  const value = (issue) => issue.element.dataset[key] ?? "";
  const ordered = [...issues].sort((a, b) => !value(a) - !value(b) || collator.compare(value(a), value(b)));
  for (const { element, text } of ordered) {
    const filtered = FILTERS.some((name) => view.has(name) && element.dataset[name] !== view.get(name));
    element.hidden = filtered || !words.every((word) => text.includes(word));
    list.append(element);
  }
  for (const button of document.querySelectorAll("[data-filter]")) {
    button.setAttribute("aria-pressed", view.get(button.dataset.filter) === button.dataset.value);
  }
  const shown = issues.filter((issue) => !issue.element.hidden).length;
  document.getElementById("shown").textContent = `${shown} of ${issues.length}`;
  clear.hidden = shown === issues.length;
}

function change(changes) {
  for (const [name, value] of Object.entries(changes)) value ? view.set(name, value) : view.delete(name);
  history.replaceState(null, "", `#${view}`);
  show();
}

function load() {
  view = new URLSearchParams(location.hash.slice(1));
  search.value = view.get("search") ?? "";
  sort.value = view.get("sort") ?? "";
  show();
}

const noFilters = () => Object.fromEntries(FILTERS.map((name) => [name, ""]));
document.addEventListener("click", (event) => {
  const { filter, value } = event.target.closest("[data-filter]")?.dataset ?? {};
  if (!filter) return;
  change({ ...noFilters(), [filter]: view.get(filter) === value ? "" : value });
  search.scrollIntoView({ block: "nearest" });
});
clear.addEventListener("click", () => change({ ...noFilters(), search: (search.value = "") }));
search.addEventListener("input", () => change({ search: search.value }));
sort.addEventListener("change", () => change({ sort: sort.value }));
addEventListener("hashchange", load);
load();
