// A table whose cells hold sentences is unreadable on a phone, where style.css shows each of its
// rows as a card. For that, each cell needs the name of its column.
const SENTENCE = 45; // characters
for (const table of document.querySelectorAll(".md-typeset table:not([class])")) {
  const cells = [...table.querySelectorAll("td")];
  if (!cells.some((cell) => cell.textContent.length > SENTENCE)) continue;
  table.dataset.cards = "";
  for (const cell of cells) cell.dataset.label = table.tHead.rows[0].cells[cell.cellIndex].textContent;
}
