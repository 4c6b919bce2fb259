// Lets the reader zoom the plots of plot.c: drag across a part, and double-click to see all again.
function makeZoomable(plot) {
  const frame = plot.querySelector(".frame"), ticks = plot.querySelector(".ticks");
  const [left, top, width, height] = ["x", "y", "width", "height"].map(name => +frame.getAttribute(name));
  const [x0, x1, y0, y1] = plot.dataset.axes.split(" ").map(Number);
  const xAt = u => x0 + u / width * (x1 - x0), yAt = v => y0 + v / height * (y1 - y0);
  const points = [...frame.querySelectorAll("polyline")].flatMap(line => Array.from(line.points));
  const readout = plot.parentNode.querySelector("figcaption").appendChild(document.createElement("output"));
  const chosen = plot.appendChild(document.createElementNS(plot.namespaceURI, "rect"));
  const wholeTicks = ticks.innerHTML, whole = [0, 0, width, height];
  let shown = whole, start = null;

  // Calls `mark` for round numbers from `from` to `to`, with each one's share of the way.
  function roundNumbers(from, to, mark) {
    const rough = Math.abs(to - from) / 6, decade = 10 ** Math.floor(Math.log10(rough));
    const step = decade * [1, 2, 5, 10].find(factor => factor * decade >= rough);
    const first = Math.ceil(Math.min(from, to) / step), count = Math.floor(Math.max(from, to) / step) - first + 1;
    const values = Array.from({length: Math.min(count, 12)}, (_, i) => (first + i) * step);
    return values.map(value => mark(+value.toPrecision(12), (value - from) / (to - from))).join("");
  }

  function show(box) {
    const [u, v, across, down] = shown = box;
    frame.setAttribute("viewBox", box.join(" "));
    ticks.innerHTML = box === whole ? wholeTicks :
      roundNumbers(yAt(v), yAt(v + down), (text, share) => `<path d="M0 ${share * height}H${width}"/>` +
        `<text x="-6" y="${share * height + 4}" text-anchor="end">${text}</text>`) +
      roundNumbers(xAt(u), xAt(u + across), (text, share) => `<path d="M${share * width} 0V${height}"/>` +
        `<text x="${share * width}" y="${height + 16}" text-anchor="middle">${text}</text>`);
  }

  function zoom(from, to) {
    const heights = points.filter(p => p.x >= from && p.x <= to).map(p => p.y);
    if (heights.length < 2) return;
    const low = heights.reduce((a, b) => Math.min(a, b)), span = heights.reduce((a, b) => Math.max(a, b)) - low + 0.01;
    show([from, low - 0.05 * span, to - from, 1.1 * span]);
  }

  function pointer(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
    return {x: Math.min(Math.max(at.x - left, 0), width), y: at.y - top};
  }

  const inFrame = x => shown[0] + x / width * shown[2];
  const mark = (from, to) => Object.entries({class: "chosen", x: left + Math.min(from, to), y: top, height,
    width: Math.abs(to - from)}).forEach(([name, value]) => chosen.setAttribute(name, value));
  plot.onpointerdown = event => {
    start = pointer(event).x;
    plot.setPointerCapture(event.pointerId);
  };
  plot.onpointermove = event => {
    const at = pointer(event);
    if (start !== null) mark(start, at.x);
    const distance = p => Math.hypot((p.x - shown[0]) / shown[2] * width - at.x,
      0.2 * ((p.y - shown[1]) / shown[3] * height - at.y));
    const nearest = points.reduce((a, b) => distance(b) < distance(a) ? b : a);
    readout.textContent = `${+yAt(nearest.y).toPrecision(5)} at ${+xAt(nearest.x).toPrecision(4)}`;
  };
  plot.onpointerup = event => {
    const end = pointer(event).x;
    if (start !== null && Math.abs(end - start) > 3) zoom(inFrame(Math.min(start, end)), inFrame(Math.max(start, end)));
    start = null;
    mark(0, 0);
  };
  plot.onpointerleave = () => readout.textContent = "";
  plot.ondblclick = () => show(whole);
}

document.querySelectorAll("svg[data-axes]").forEach(makeZoomable);
