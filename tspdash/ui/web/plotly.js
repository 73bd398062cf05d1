// Loads plotly.js from the address PLOTLY, once for the page. It leaves the kinds of trace in `plotlyParts`.

async function fetchPlotly() {
  await new Promise((onload, onerror) =>
    document.head.append(Object.assign(document.createElement("script"), { src: PLOTLY, onload, onerror })),
  );
  return new Set(["scatter"]);
}

async function plotlyFor(traces = []) {
  const kinds = await (window.plotlyLoading ??= fetchPlotly()).catch((error) => {
    window.plotlyLoading = null; // the next figure tries again
    throw error;
  });
  while (window.plotlyParts?.length && traces.some(({ type = "scatter" }) => !kinds.has(type))) {
    const part = window.plotlyParts.shift()();
    window.Plotly.register(part);
    kinds.add(part.name);
  }
  return window.Plotly;
}
