// What makes the pages readable on a small screen, and the search forgiving.
(() => {
  const SMALLEST_MATHS = 0.8;
  const overflows = element => element.scrollWidth > element.clientWidth + 1;
  const frameOf = part => part.closest(".scrolls, .pst-scrollable-table-container, .output:has(.dataframe)");

  // A table that is too wide becomes a list if it has words or verdicts. A table of numbers
  // scrolls under its first column, and says so.
  function fitTables(tables) {
    const framed = tables.filter(frameOf);
    for (const table of framed) {
      table.classList.remove("listed");
      frameOf(table).classList.remove("more");
    }
    const wide = framed.filter(table => overflows(frameOf(table)));
    wide.forEach(listIfWords);
    wide.map(frameOf).filter(overflows).forEach(frame => frame.classList.add("more"));
  }

  function listIfWords(table) {
    const headings = [...table.querySelectorAll("thead th")].map(each => each.textContent.trim());
    const cells = [...table.querySelectorAll("tbody td")];
    const wordy = cells.some(cell => cell.cellIndex && /\p{L}{4}.*\s.*\p{L}{4}/u.test(cell.textContent));
    const hasWords = wordy || headings.includes("Verdict") || !table.matches(".results");
    if (hasWords && !table.matches(".dataframe")) {
      cells.forEach(cell => { cell.dataset.label = headings[cell.cellIndex] ?? ""; });
      table.classList.add("listed");
    }
  }

  // Equations are written to fit a phone. One that is a little too wide is set smaller.
  function fitEquations(formulas) {
    for (const formula of formulas) {
      formula.style.fontSize = "";
      formula.closest(".math").classList.remove("more");
    }
    const wide = formulas
      .map(formula => ({formula, room: formula.parentElement.clientWidth, width: formula.offsetWidth}))
      .filter(({room, width}) => width > room);
    for (const {formula, room, width} of wide) {
      formula.style.fontSize = `${Math.max(room / width - 0.01, SMALLEST_MATHS)}em`;
    }
    wide.filter(({formula, room}) => formula.offsetWidth > room + 1)
      .forEach(({formula}) => formula.closest(".math").classList.add("more"));
  }

  // A formula in a line of text cannot be broken. One that is wider than the line scrolls.
  function fitInline(formulas) {
    const right = element => element.getBoundingClientRect().right;
    formulas.forEach(formula => formula.closest(".math").classList.remove("wide"));
    formulas.filter(formula => right(formula) > right(formula.closest("p, li, td, dd, article")) + 1)
      .forEach(formula => formula.closest(".math").classList.add("wide"));
  }

  // Each step measures all before it changes any, since a change makes the browser lay out again.
  function fit(part = document) {
    const all = selector => [...part.querySelectorAll(`article ${selector}`)];
    fitInline(all("span.math mjx-math"));
    fitTables(all("table"));
    fitEquations(all("div.math mjx-math"));
  }

  function enlarge(image) {
    const view = document.createElement("dialog");
    view.className = "enlarged";
    view.innerHTML = "<button autofocus>Close</button>";
    view.append(Object.assign(new Image(), {src: image.src, alt: image.alt}));
    view.onclick = () => view.close();
    view.onclose = () => view.remove();
    document.body.append(view);
    view.showModal();
  }

  // The index has the book's spelling, and no Chinese.
  function inTheBooksWords(query, {spellings, chinese}) {
    const translated = query.replace(/[\u4e00-\u9fff]+/g, word => {
      const terms = Object.keys(chinese).filter(each => each.includes(word));
      return chinese[terms.sort((a, b) => a.length - b.length)[0]] ?? word;
    });
    return Object.entries(spellings).reduce(
      (text, [other, ours]) => text.replace(new RegExp(other, "gi"), ours), translated);
  }

  const query = new URLSearchParams(location.search).get("q");
  if (query && window.searchWords) {
    const address = new URL(location);
    address.searchParams.set("q", inTheBooksWords(query, window.searchWords));
    history.replaceState(null, "", address);
    addEventListener("DOMContentLoaded", () => showNamed(address.searchParams.get("q")));
  }

  // The index splits an id into words, and puts a class before the chapter of the same name.
  function showNamed(query) {
    const found = new Map(window.searchWords.named).get(query.trim().toLowerCase());
    if (!found) return;
    const list = Object.assign(document.createElement("ul"), {className: "search"});
    const link = Object.assign(document.createElement("a"), {href: `chapters/${found[0]}`, textContent: found[1]});
    list.appendChild(document.createElement("li")).append(link);
    document.getElementById("search-results").before(list);
  }

  document.addEventListener("click", ({target}) => {
    if (target.matches("article figure img, .graph-slider img")) enlarge(target);
    if (target.closest("a[href]")) target.closest("dialog")?.close();
  });
  document.addEventListener("keydown", event => {
    if (event.key !== "Enter" || !event.target.matches("article figure img")) return;
    event.preventDefault();  // The same key would press the button that closes it.
    enlarge(event.target);
  });
  document.addEventListener("toggle", ({target}) => fit(frameOf(target) ?? target), true);
  addEventListener("resize", () => fit());
  addEventListener("load", () => {
    document.querySelectorAll("article figure img").forEach(image => { image.tabIndex = 0; });
    window.fitted = Promise.resolve(window.MathJax?.startup?.promise)
      .then(() => document.fonts.ready).then(() => fit());
  });
})();
