(() => {
  "use strict";
  const table = document.getElementById("students");
  const [headings, body] = [[...table.tHead.rows[0].cells], table.tBodies[0]];
  const rows = [...body.rows];
  const collator = new Intl.Collator(undefined, { numeric: true });

  // What has no value comes last, whichever way the rest runs.
  function sortBy(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const isNumber = heading.classList.contains("number");
    const valueOf = ({ cells }) => {
      const cell = cells[heading.cellIndex];
      return isNumber ? (cell.dataset.value ?? "") : cell.textContent.trim();
    };
    const compare = (a, b) => {
      if (!a || !b) return !a - !b;
      return sign * (isNumber ? a - b : collator.compare(a, b));
    };
    body.append(...[...rows].sort((a, b) => compare(valueOf(a), valueOf(b))));
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  }
  for (const heading of headings) heading.addEventListener("click", () => sortBy(heading));

  document.getElementById("find").addEventListener("input", ({ target }) => {
    const wanted = target.value.trim().toLowerCase();
    const fits = (cell) => cell.textContent.toLowerCase().includes(wanted);
    for (const row of rows) row.hidden = ![...row.querySelectorAll("td:not(.number)")].some(fits);
  });

  // A spreadsheet takes the table from the clipboard, and a text editor takes the lines.
  function copyRows(button) {
    const lines = button.closest("li").querySelector("textarea");
    const cells = document.createElement("table");
    for (const row of JSON.parse(lines.dataset.rows)) {
      const added = cells.insertRow();
      for (const text of row) added.insertCell().textContent = text;
    }
    const fill = (event) => {
      event.clipboardData.setData("text/plain", lines.value);
      event.clipboardData.setData("text/html", cells.outerHTML);
      event.preventDefault();
      button.textContent = "Copied";
    };
    document.addEventListener("copy", fill);
    lines.select();
    document.execCommand("copy"); // Unlike navigator.clipboard, it needs no permission.
    document.removeEventListener("copy", fill);
  }
  for (const button of document.querySelectorAll(".rows button")) {
    button.addEventListener("click", () => copyRows(button));
  }
})();
