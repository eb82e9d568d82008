/** Draws each chart from the table that the server wrote for it, so the two cannot differ. */

/** @typedef {{ value: number, low: number, high: number, text: string, href?: string }} Point */
/** @typedef {{ name: string, colour: string, points: (Point | undefined)[] }} Line */

const HEIGHT = 190;
const DAY = 86_400;
const FEWEST_STEPS = 10;
/** The seconds that may lie between two labels of the time axis. */
const GAPS = [1, 5, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10_800, 21_600, 43_200].concat(
  [1, 2, 7, 14, 30, 90, 365].map((days) => days * DAY),
);
const language = document.documentElement.lang;

/** @type {Record<string, Intl.NumberFormatOptions>} */
const UNITS = {
  count: { notation: "compact" },
  share: { style: "percent", maximumFractionDigits: 1 },
  millis: { style: "unit", unit: "millisecond", unitDisplay: "narrow", maximumFractionDigits: 1 },
  dollars: {
    style: "currency",
    currency: "USD",
    currencyDisplay: "narrowSymbol",
    maximumSignificantDigits: 2,
  },
  score: { maximumFractionDigits: 2 },
};

/** @type {Map<HTMLElement, { plot: import("uplot"), drawnFrom: string }>} */
const drawn = new Map();

/** @param {HTMLElement} figure */
function read(figure) {
  const [start, to, step] = ["from", "to", "step"].map((name) => Number(figure.dataset[name]));
  // A period that begins long before its first point would squeeze them all into a corner.
  const first = Number(figure.querySelector("tbody tr")?.getAttribute("data-at") ?? start);
  const from =
    start +
    step * Math.max(0, Math.floor(Math.min(first - start - step, to - start - FEWEST_STEPS * step) / step));
  const times = Array.from({ length: Math.floor((to - from) / step) + 1 }, (_, index) => from + index * step);
  /** @type {Line[]} */
  const lines = [...figure.querySelectorAll(".legend li")].map((item) => ({
    name: item.textContent ?? "",
    colour: getComputedStyle(item, "::before").backgroundColor,
    points: times.map(() => undefined),
  }));
  for (const row of figure.querySelectorAll("tr")) {
    for (const [index, cell] of row.querySelectorAll("td").entries()) {
      const { value, low, high } = cell.dataset;
      if (value === undefined) continue;
      lines[index].points[Math.round((Number(row.dataset.at) - from) / step)] = {
        value: Number(value),
        low: Number(low ?? value),
        high: Number(high ?? value),
        text: cell.textContent ?? "",
        href: cell.querySelector("a")?.href,
      };
    }
  }
  const marks = [...figure.querySelectorAll("li")].filter((item) => Number(item.dataset.at) >= from);
  return {
    times,
    step,
    lines,
    marks: marks.map(({ dataset }) => ({ at: Number(dataset.at), name: dataset.name ?? "" })),
    isStacked: ["count", "dollars"].includes(figure.dataset.unit ?? ""),
  };
}

/**
 * @param {import("uplot")} plot
 * @param {ReturnType<typeof read>} chart
 * @param {string} ink
 */
function decorate(plot, { times, step, lines, marks }, ink) {
  const { ctx, bbox } = plot;
  const ratio = devicePixelRatio;
  /** @type {(at: number, top: number, bottom: number) => void} */
  const stroke = (at, top, bottom) => {
    ctx.beginPath();
    ctx.moveTo(plot.valToPos(at, "x", true), top);
    ctx.lineTo(plot.valToPos(at, "x", true), bottom);
    ctx.stroke();
  };
  ctx.save();
  Object.assign(ctx, { globalAlpha: 0.25, lineWidth: 4 * ratio });
  for (const { colour, points } of lines) {
    ctx.strokeStyle = colour;
    for (const [index, point] of points.entries()) {
      if (!point || point.low === point.high) continue;
      const [top, bottom] = [point.high, point.low].map((value) => plot.valToPos(value, "y", true));
      stroke(times[index] + step / 2, top, bottom);
    }
  }
  Object.assign(ctx, { globalAlpha: 1, lineWidth: ratio, strokeStyle: ink, fillStyle: ink });
  Object.assign(ctx, { textAlign: "right", textBaseline: "bottom", font: `${11 * ratio}px system-ui` });
  ctx.setLineDash([3 * ratio, 3 * ratio]);
  // Newest first, and a name is left out where a later one stands.
  let free = Infinity;
  for (const { at, name } of marks) {
    stroke(at, bbox.top, bbox.top + bbox.height);
    const x = plot.valToPos(at, "x", true);
    if (x > free) continue;
    ctx.fillText(name, x, bbox.top - 2 * ratio);
    free = x - ctx.measureText(name).width - 8 * ratio;
  }
  ctx.restore();
}

/**
 * The line under the pointer, or else the nearest.
 * @param {import("uplot")} plot
 * @param {ReturnType<typeof read>} chart
 * @param {number[][]} heights
 */
function pointed(plot, { lines, isStacked }, heights) {
  const { idx, top } = plot.cursor;
  if (idx == null || top == null) return undefined;
  const here = lines.map((line, index) => ({ point: line.points[idx], height: heights[index][idx] }));
  const value = plot.posToVal(top, "y");
  const shown = here.filter(({ point }) => point);
  if (isStacked) return (shown.find(({ height }) => height >= value) ?? shown.at(-1))?.point;
  return shown.sort((a, b) => Math.abs(a.height - value) - Math.abs(b.height - value))[0]?.point;
}

/**
 * @param {HTMLElement} figure
 * @param {HTMLElement} host
 */
function draw(figure, host) {
  const chart = read(figure);
  const { times, step, lines, isStacked } = chart;
  const { color: ink, borderColor: rule } = getComputedStyle(host);
  /** @type {(line: number, index: number) => number} */
  const stacked = (line, index) =>
    lines.slice(0, line + 1).reduce((sum, { points }) => sum + (points[index]?.value ?? 0), 0);
  const heights = lines.map(({ points }, line) =>
    points.map((point, index) => (isStacked ? stacked(line, index) : (point?.value ?? NaN))),
  );
  const ends = lines.flatMap(({ points }) =>
    points.flatMap((point) => (point ? [point.low, point.high] : [])),
  );
  const all = [...ends, ...heights.flat().filter(Number.isFinite)];
  const top = Math.max(Number(figure.dataset.top), ...all) || 1;
  const number = new Intl.NumberFormat(language, UNITS[figure.dataset.unit ?? "count"]);
  /** @type {(at: number, gap: number) => string} */
  const moment = (at, gap) =>
    new Date(at * 1000).toLocaleString("sv").slice(...(gap >= DAY ? [5, 10] : [11, gap < 60 ? 19 : 16]));
  const axis = { stroke: ink, font: "11px system-ui", ticks: { show: false } };
  const tip = Object.assign(document.createElement("div"), { className: "tip", hidden: true });

  /** @param {import("uplot")} plot */
  const tell = (plot) => {
    const index = plot.cursor.idx ?? -1;
    const told = lines.flatMap(({ name, points }) => (points[index] ? `${name}: ${points[index].text}` : []));
    tip.hidden = told.length === 0;
    tip.textContent = [new Date((times[index] ?? 0) * 1000).toLocaleString("sv"), ...told].join("\n");
    tip.classList.toggle("left", index > times.length / 2);
    plot.over.classList.toggle("leads", Boolean(pointed(plot, chart, heights)?.href));
  };
  const series = lines.map(({ colour }) =>
    isStacked
      ? { fill: colour, width: 0, paths: uPlot.paths.bars?.({ size: [0.75, 36] }), points: { show: false } }
      : { stroke: colour, width: 2, spanGaps: true, points: { show: true, size: 5, fill: colour } },
  );
  const columns = heights.map((line) => line.map((value) => (Number.isFinite(value) ? value : null)));
  const plot = new uPlot(
    {
      width: host.clientWidth,
      height: HEIGHT,
      padding: [18, 22, 0, 0],
      legend: { show: false },
      cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
      scales: {
        x: { range: [times[0], times[0] + times.length * step] },
        y: { range: [Math.min(0, ...all), top * 1.02] },
      },
      axes: [
        {
          ...axis,
          size: 26,
          space: 70,
          incrs: GAPS,
          grid: { show: false },
          values: (_plot, splits, _axis, _space, gap) => splits.map((at) => moment(at, gap)),
        },
        {
          ...axis,
          size: 54,
          space: 36,
          grid: { stroke: rule, width: 1 },
          values: (_plot, splits) =>
            splits.map((value) => (figure.dataset.unit === "count" && value % 1 ? "" : number.format(value))),
        },
      ],
      // The tallest of a stack is drawn first, and the others over it.
      series: [{}, ...series.reverse()],
      hooks: { draw: [(plot) => decorate(plot, chart, ink)], setCursor: [tell] },
    },
    [times.map((at) => at + step / 2), ...columns.reverse()],
    host,
  );
  plot.over.append(tip);
  plot.over.addEventListener("click", () => {
    const href = pointed(plot, chart, heights)?.href;
    if (href) location.assign(href);
  });
  return plot;
}

/** Draws those that are new, or whose data, width or theme has changed. */
export function drawCharts() {
  for (const [host, { plot }] of drawn) {
    if (host.isConnected) continue;
    plot.destroy();
    drawn.delete(host);
  }
  for (const figure of document.querySelectorAll("figure")) {
    const host = figure.querySelector(".plot");
    if (!(host instanceof HTMLElement)) continue;
    const look = [host.clientWidth, getComputedStyle(host).color];
    const drawnFrom = JSON.stringify([look, read(figure), figure.dataset.unit]);
    if (drawn.get(host)?.drawnFrom === drawnFrom) continue;
    drawn.get(host)?.plot.destroy();
    drawn.set(host, { plot: draw(figure, host), drawnFrom });
  }
}

addEventListener("resize", drawCharts);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawCharts);
