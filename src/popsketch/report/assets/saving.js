// Taking things out of the page: figures, tables and lists of names.

const PNG_PIXELS = 3; // for each unit of a figure

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function saveTable(name, columns, rows) {
  // As in popsketch's own tables, what a spreadsheet would run gets a leading apostrophe.
  const asText = (text) => (/^'*[=+\-@\t\r]/.test(text) && !/^-\d+(\.\d+)?$/.test(text) ? `'${text}` : text);
  const quoted = (text) => (/[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const lines = [columns.map(({ title }) => title), ...rows.map((row) => columns.map(({ value }) => String(value(row))))];
  const text = lines.map((cells) => cells.map(asText).map(quoted).join(",") + "\n").join("");
  download(`${name}.csv`, new Blob([text], { type: "text/csv" }));
}

function copyButton(names) {
  const title = "Copy names";
  const node = button(title, () => {
    // navigator.clipboard is absent from a page that a lab serves over plain HTTP.
    const put = (event) => {
      event.clipboardData.setData("text/plain", names().join("\n"));
      event.preventDefault();
    };
    document.addEventListener("copy", put);
    node.textContent = document.execCommand("copy") ? "Copied" : "Could not copy";
    document.removeEventListener("copy", put);
    setTimeout(() => (node.textContent = title), 1500);
  });
  return node;
}

// The title and the key are part of each figure, so it is saved just as it is shown.
function addSaveButtons(figure) {
  const asBlob = () => new Blob([new XMLSerializer().serializeToString(figure.querySelector("svg"))], { type: "image/svg+xml" });

  async function savePng() {
    const { width, height } = figure.querySelector("svg").viewBox.baseVal;
    const image = element("img", { src: URL.createObjectURL(asBlob()) });
    await image.decode();
    const canvas = element("canvas", { width: PNG_PIXELS * width, height: PNG_PIXELS * height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    canvas.toBlob((blob) => download(`${figure.id}.png`, blob));
  }

  const saveSvg = () => download(`${figure.id}.svg`, asBlob());
  figure.prepend(element("div", { className: "tools" }, button("Save SVG", saveSvg), button("Save PNG", savePng)));
}
