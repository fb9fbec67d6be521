// Turn each table that is too wide for the page, so that each of its rows becomes a list.
function turnWideTables() {
  for (const table of document.querySelectorAll(".rst-content table")) {
    const names = [...table.querySelectorAll("th")].map(heading => heading.textContent);
    for (const cell of table.querySelectorAll("td")) cell.dataset.name = names[cell.cellIndex];
    table.classList.remove("turned");
    table.classList.toggle("turned", table.scrollWidth > table.closest(".section").clientWidth);
  }
}
turnWideTables();
for (const event of ["load", "resize"]) addEventListener(event, turnWideTables);
