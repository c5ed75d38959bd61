// How many test problems the snapshots got right, up to the present one.
/* global element */
/* exported accuracyChart */

const CHART = { width: 240, height: 130, left: 42, right: 232, top: 8, bottom: 110 };

function svgElement(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

// The chart, and under it the present figures, which are also its legend.
function accuracyChart(snapshots, index) {
  const { width, height, left, right, top, bottom } = CHART;
  const [{ testLengths, testProblems }, rounds] = [snapshots[0].run, snapshots.at(-1).round];
  const chart = svgElement("svg", {
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": "Right answers, by round",
  });
  chart.append(
    svgElement("path", { d: `M${left} ${top}V${bottom}H${right}`, class: "axes" }),
    svgElement("text", { x: left - 3, y: top + 4, "text-anchor": "end" }, "100%"),
    svgElement("text", { x: left - 3, y: bottom, "text-anchor": "end" }, "0%"),
    svgElement("text", { x: left, y: height - 5 }, "start"),
    svgElement("text", { x: right, y: height - 5, "text-anchor": "end" }, `round ${rounds}`),
  );
  const legend = element("ul");
  testLengths.forEach((length, series) => {
    const point = (snapshot) => [
      left + ((right - left) * snapshot.round) / rounds,
      bottom - ((bottom - top) * snapshot.right[series]) / testProblems,
    ];
    const points = snapshots
      .slice(0, index + 1)
      .map(point)
      .join(" ");
    chart.append(svgElement("polyline", { points, class: `series-${series}` }));
    const figure = `${length} digit${length > 1 ? "s" : ""}: ${snapshots[index].right[series]} of ${testProblems}`;
    legend.append(element("li", `series-${series}`, figure));
  });
  return [chart, legend];
}
