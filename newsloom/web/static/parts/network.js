// Draws the signed graph.
import d3 from "../lib/d3.js";
import { action } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { shortened } from "../lib/format.js";
import { responsive } from "./charts.js";
import { relationText } from "./edges.js";

const COLOURS = 8;
const TICKS = 300;
const LETTER_WIDTH = 6.6;
const LABEL_HEIGHT = 14;

/** By the fellowships' order, so that the largest have colours of their own. */
export const colourOf = (rank) => (rank >= 0 && rank < COLOURS ? `var(--camp-${rank})` : "var(--faint)");

/** Gives the drawing as `element`, and `highlight(ids)` to bring out one entity or one edge. */
export function network({ entities, edges, fellowships }, choose) {
  const radius = d3.scaleSqrt([0, d3.max(entities, (entity) => entity.mentions)], [4, 17]);
  const thickness = d3.scaleSqrt(
    [0, d3.max(edges, (edge) => edge.evidence)],
    [0.6, entities.length > 10 ? 5 : 3],
  );
  const nodes = entities.map((entity) => ({
    ...entity,
    r: radius(entity.mentions),
    label: shortened(entity.name, 24),
    rank: fellowships.findIndex(({ id }) => id === entity.fellowship),
  }));
  const links = edges.map((edge) => ({ ...edge, source: edge.a, target: edge.b }));
  let chosen = [];
  let redraw = () => {};
  let zoomBy;

  const frame = responsive("Actors and their relations. The same can be shown as a table.", (svg, width) => {
    const height = Math.max(420, Math.min(innerHeight - 290, width * 1.3, nodes.length > 10 ? 760 : 480));
    arrange(nodes, links, width, height);
    svg.attr("height", height).on("click", (event) => event.target === svg.node() && choose([]));
    const edge = svg.append("g").selectAll("g").data(links).join("g");
    edge.attr("class", (link) => `edge ${link.relation}`).on("click", (_, link) => choose([link.a, link.b]));
    edge.append("line").attr("class", "reach");
    edge
      .append("line")
      .attr("class", "stroke")
      .attr("stroke-width", (link) => thickness(link.evidence));
    edge.style("--strength", ({ weight }) => Math.abs(weight));
    edge.append("title").text((link) => `${link.source.name} and ${link.target.name}: ${relationText(link)}`);
    const node = svg.append("g").selectAll("g").data(nodes).join("g").attr("class", "node");
    node
      .attr("tabindex", 0)
      .attr("role", "button")
      .attr("aria-label", ({ name }) => name);
    node.on("click keydown", (event, { id }) => {
      if (event.type === "keydown" && !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      choose([id]);
    });
    node
      .append("circle")
      .attr("r", ({ r }) => r)
      .style("fill", ({ rank }) => colourOf(rank));
    node.append("title").text(({ name }) => name);
    const label = svg
      .append("g")
      .selectAll("text")
      .data(nodes)
      .join("text")
      .attr("class", "label")
      .text((n) => n.label);

    redraw = () => {
      const view = d3.zoomTransform(svg.node());
      const lit = new Set(links.filter((link) => chosen.every((id) => id === link.a || id === link.b)));
      const near = new Set([...chosen, ...[...lit].flatMap((link) => [link.a, link.b])]);
      const dim = ({ id }) => chosen.length > 0 && !near.has(id);
      for (const each of nodes) [each.left, each.top] = view.apply([each.x, each.y]);
      edge
        .classed("dim", (link) => !lit.has(link))
        .classed("lit", (link) => chosen.length > 0 && lit.has(link));
      edge
        .selectAll("line")
        .attr("x1", ({ source }) => source.left)
        .attr("y1", ({ source }) => source.top)
        .attr("x2", ({ target }) => target.left)
        .attr("y2", ({ target }) => target.top);
      node.attr("transform", ({ left, top }) => `translate(${left},${top})`).classed("dim", dim);
      node.classed("chosen", ({ id }) => chosen.includes(id));
      const legible = withRoom(
        d3.sort(
          nodes.filter((each) => !dim(each)),
          ({ id }) => !chosen.includes(id),
        ),
      );
      label.attr("x", (each) => inside(each, width)).attr("y", ({ top, r }) => top + r + 12);
      label.attr("display", (each) => (legible.has(each) ? null : "none"));
    };
    // The wheel and one finger go on scrolling the page.
    const wanted = (event) =>
      event.type === "wheel" ? event.ctrlKey : !event.button && event.touches?.length !== 1;
    const zoom = d3
      .zoom()
      .scaleExtent([1, 8])
      .translateExtent([
        [0, 0],
        [width, height],
      ])
      .filter(wanted);
    svg.call(zoom.on("zoom", () => redraw()));
    zoomBy = (factor) => svg.call(zoom.scaleBy, factor);
    redraw();
  });

  const button = (sign, name, factor) =>
    action(sign, () => zoomBy(factor), { "aria-label": name, class: "icon" });
  return {
    element: h(".network", frame, h(".zoom", button("+", "Zoom in", 1.5), button("−", "Zoom out", 1 / 1.5))),
    highlight(ids) {
      chosen = ids;
      redraw();
    },
  };
}

/** Allies pull together, and each fellowship has a place round the rim. It is laid out once, and stays still. */
function arrange(nodes, links, width, height) {
  const sizes = d3.sort(
    d3.rollups(
      nodes,
      (members) => members.length,
      ({ rank }) => rank,
    ),
    ([rank]) => rank,
  );
  const slices = d3
    .pie()
    .sort(null)
    .value(([, size]) => size + 2)(sizes.filter(([rank]) => rank >= 0));
  const angles = new Map(
    slices.map(({ data, startAngle, endAngle }) => [data[0], (startAngle + endAngle) / 2]),
  );
  const home = (turn, extent) => (node) =>
    slices.length > 1 && node.rank >= 0 ? turn(angles.get(node.rank)) * extent * 0.27 : 0;
  const pull = ({ rank }) => (rank >= 0 ? 0.16 : 0.05);
  const room = Math.min(Math.sqrt((width * height) / nodes.length) / 4, 46);
  for (const node of nodes) node.x = node.y = NaN;
  d3.forceSimulation(nodes)
    .force(
      "links",
      d3
        .forceLink(links)
        .id(({ id }) => id)
        .distance(({ weight }) => room * (weight >= 0 ? 3 : 9))
        .strength(({ weight }) => (weight > 0 ? 0.08 : 0.015)),
    )
    .force("apart", d3.forceManyBody().strength(-room * 5))
    .force(
      "room",
      d3.forceCollide(({ r }) => r + room),
    )
    .force("x", d3.forceX(home((angle) => -Math.sin(angle), width)).strength(pull))
    .force("y", d3.forceY(home((angle) => -Math.cos(angle), height)).strength(pull))
    .stop()
    .tick(TICKS);
  const [side, top] = nodes.length > 10 ? [Math.min(72, width / 7), 30] : [width / 5, height / 5];
  const x = d3.scaleLinear(
    d3.extent(nodes, (node) => node.x),
    [side, width - side],
  );
  const y = d3.scaleLinear(
    d3.extent(nodes, (node) => node.y),
    [top, height - top - LABEL_HEIGHT],
  );
  for (const node of nodes) [node.x, node.y] = [x(node.x), y(node.y)];
}

/** Where to centre a label, so that the frame does not cut it while its node is in sight. */
function inside({ left, label }, width) {
  const half = (label.length * LETTER_WIDTH) / 2 + 2;
  return left < 0 || left > width ? left : Math.max(half, Math.min(left, width - half));
}

/** The nodes whose labels cover no earlier one's. */
function withRoom(nodes) {
  const placed = [];
  const collide = (a, b) =>
    Math.abs(a.top + a.r - b.top - b.r) < LABEL_HEIGHT &&
    Math.abs(a.left - b.left) < ((a.label.length + b.label.length) * LETTER_WIDTH) / 2;
  for (const node of nodes) if (!placed.some((other) => collide(node, other))) placed.push(node);
  return new Set(placed);
}
