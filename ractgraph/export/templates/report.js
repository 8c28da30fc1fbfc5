const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const [search, show, pair] = ["search", "show", "pair"].map((id) => document.getElementById(id));
const openAtFirst = new Set(all("details[open]"));
const MOST_OPENED = 400; // rows; laying out many thousands would stall typing

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const filtering = Boolean(words.length || show.value);
  for (const main of all("main")) {
    main.hidden = Boolean(pair) && main.id !== pair.value;
    if (main.hidden) continue;
    let shown = 0;
    for (const row of all("tr[data-is]", main)) {
      row.words ??= `${row.closest("details")?.dataset.name ?? ""} ${row.textContent}`.toLowerCase();
      const ofKind = !show.value || row.dataset.is.split(" ").includes(show.value);
      row.hidden = !ofKind || !words.every((word) => row.words.includes(word));
    }
    for (const table of all("details", main)) {
      const rows = all("tr[data-is]:not([hidden])", table).length;
      table.hidden = !rows;
      table.open = filtering ? shown < MOST_OPENED : openAtFirst.has(table);
      shown += rows;
    }
    for (const section of all("section", main)) {
      const overview = section.matches(".overview");
      section.hidden = overview ? filtering : !section.querySelector("tr[data-is]:not([hidden])");
    }
    main.querySelector(".nothing").hidden = Boolean(main.querySelector("section:not([hidden])"));
  }
  for (const tile of all("[data-show]")) {
    tile.setAttribute("aria-pressed", Boolean(show.value) && tile.dataset.show === show.value);
  }
}

function light(svg, box) {
  for (const lit of all(".lit", svg)) lit.classList.remove("lit");
  const links = box ? all(`[data-ends~="${box.dataset.box}"]`, svg) : [];
  for (const link of links) {
    const ends = link.dataset.ends.split(" ").map((end) => svg.querySelector(`[data-box="${end}"]`));
    for (const element of [link, ...ends]) element.classList.add("lit");
  }
  // The other end of a long link may be out of sight.
  svg.closest("section").querySelector(".caption").textContent =
    links.length ? `Matched columns: ${links.map((link) => link.textContent).join(" · ")}` : "";
}

for (const control of [search, show, pair]) control?.addEventListener("input", filter);
for (const tile of all("[data-show]")) {
  tile.addEventListener("click", () => {
    show.value = show.value === tile.dataset.show ? "" : tile.dataset.show;
    filter();
  });
}
for (const svg of all("svg")) {
  for (const name of ["mouseover", "focusin"]) {
    svg.addEventListener(name, (event) => light(svg, event.target.closest("[data-box]")));
  }
  svg.addEventListener("mouseleave", () => light(svg, null));
}
for (const link of all("svg a")) {
  link.addEventListener("click", () => (document.querySelector(link.getAttribute("href")).open = true));
}
filter();
