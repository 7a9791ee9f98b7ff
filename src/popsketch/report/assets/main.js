// Draws the page from the top down, pausing between parts so that it can be read meanwhile.

async function drawPage() {
  let ringOnMap;
  const parts = [
    () => (ringOnMap = sampleMap()),
    clusterTree,
    distanceHeatmap,
    data.matrix && matrixHeatmap,
    clusterTable,
    data.references.length && agreementMatrix,
    () => sampleTable(ringOnMap),
  ];
  byId("plotly-version").textContent = Plotly.version;
  for (const part of parts.filter(Boolean)) {
    await new Promise((resume) => setTimeout(resume));
    part();
  }
  document.body.classList.add("drawn");
}

drawPage();
