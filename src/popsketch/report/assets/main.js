// Draws the page, and then follows its address. All is drawn at once, so that nothing moves later.

const has = (id) => Boolean(byId(id));
document.querySelectorAll(".plot").forEach(addSaveButtons);
if (has("sizes")) followClusters("sizes", "cluster");
if (has("news")) newsTable();
if (has("failed")) failedTable();
if (has("tree")) rowFigure("tree");
if (has("timeline")) timeline();
if (has("distances")) distanceHeatmap();
if (has("values")) valueHeatmap();
if (has("agreement")) agreementMatrix();
const showGrouping = has("clusters") && clusterTable();
const showNetwork = has("network") && outbreakNetworks();
const searchFor = sampleTable(has("map") && sampleMap());

function followAddress() {
  const [kind, encoded = ""] = location.hash.slice(1).split("=");
  const text = new URLSearchParams(`text=${encoded}`).get("text");
  byId("card").hidden = true;
  hideTooltip();
  if (kind === "sample") sampleCard(text);
  else if (kind === "cluster") clusterCard(text);
  else if (kind === "find") {
    searchFor(text);
    byId("samples-section").scrollIntoView();
  } else if (kind === "network" && networks.has(text)) {
    showNetwork(text);
    byId("network-section").scrollIntoView();
  } else if (kind === "clusters" && labellingOf(text)) {
    showGrouping(text);
    byId("clusters-section").scrollIntoView();
  }
}

// The browser says nothing when the address is set to what it was.
function visit(href) {
  if (location.hash === href) followAddress();
  else location.hash = href;
}

addEventListener("hashchange", followAddress);
addEventListener("click", ({ target }) => target.closest?.("a")?.hash === location.hash && followAddress());
addEventListener("keydown", ({ key }) => key === "Escape" && closeCard());
addEventListener("scroll", hideTooltip);
addEventListener("beforeprint", () => document.body.classList.add("printing"));
addEventListener("afterprint", () => document.body.classList.remove("printing"));
followAddress();
byId(location.hash.slice(1))?.scrollIntoView();
document.body.classList.add("drawn");
