// Charts. D3 draws them, and the style sheets colour them, so they follow the theme.
import d3 from "../lib/d3.js";
import { h } from "../lib/dom.js";
import { day, figure, percent, signed } from "../lib/format.js";

const MARGIN = { top: 10, right: 12, bottom: 24, left: 34 };
const LEAST_WEEKS = 12;

/** An SVG that `draw(svg, width)` fills, and fills again whenever its width changes. */
export function responsive(label, draw) {
  const frame = h("figure.chart", { "aria-label": label });
  let drawn = 0;
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      if (!frame.clientWidth || frame.clientWidth === drawn) return;
      frame.replaceChildren();
      draw(
        d3
          .select(frame)
          .append("svg")
          .attr("width", (drawn = frame.clientWidth)),
        drawn,
      );
    }),
  ).observe(frame);
  return frame;
}

/** Values at even steps, each point `{label, value}`. With `choose`, a point is chosen by pointer or arrow keys. */
export function lineChart(title, points, { most = 1, height = 150, chosen = 0, choose = null } = {}) {
  const frame = responsive(title, (svg, width) => {
    const x = d3.scaleLinear([0, Math.max(points.length - 1, 1)], [MARGIN.left + 6, width - MARGIN.right]);
    const y = d3.scaleLinear([0, most], [height - MARGIN.bottom, MARGIN.top]).nice(2);
    const [across, up] = [(_, at) => x(at), ({ value }) => y(value)];
    svg.attr("height", height);
    svg
      .append("g")
      .attr("class", "axis")
      .attr("transform", `translate(${MARGIN.left})`)
      .call(
        d3
          .axisLeft(y)
          .ticks(2, most > 1 ? "~s" : "~f")
          .tickSize(MARGIN.left + MARGIN.right - width),
      );
    for (const [at, anchor] of [
      [0, "start"],
      [points.length - 1, "end"],
    ].slice(0, points.length)) {
      svg
        .append("text")
        .attr("x", x(at))
        .attr("y", height - 6)
        .attr("text-anchor", anchor)
        .text(points[at].label);
    }
    svg
      .append("path")
      .attr("class", "area")
      .attr("d", d3.area(across, y(0), up)(points));
    svg.append("path").attr("class", "line").attr("d", d3.line(across, up)(points));
    if (!choose) return;
    const cursor = svg.append("circle").attr("class", "cursor").attr("r", 5);
    const move = (at) => {
      chosen = Math.max(0, Math.min(Math.round(at), points.length - 1));
      cursor.attr("cx", x(chosen)).attr("cy", up(points[chosen]));
      svg
        .attr("aria-valuenow", chosen)
        .attr("aria-valuetext", `${points[chosen].label}: ${figure(points[chosen].value)}`);
      choose(chosen);
    };
    svg
      .attr("tabindex", 0)
      .attr("role", "slider")
      .attr("aria-label", title)
      .attr("aria-valuemax", points.length - 1);
    svg.on("pointermove pointerdown", (event) => move(x.invert(d3.pointer(event)[0])));
    svg.on("keydown", ({ key }) => move(chosen + ({ ArrowRight: 1, ArrowLeft: -1 }[key] ?? 0)));
    move(chosen);
  });
  frame.style.minHeight = `${height}px`;
  return frame;
}

/** A small chart of a value that holds until its next change, each point `{time, value, label}`. */
export function stepChart(title, points, height = 48) {
  const frame = responsive(`${title}: ${points.map(({ label }) => label).join(", then ")}`, (svg, width) => {
    const times = d3.extent(points, ({ time }) => time);
    const x = d3.scaleTime(times, [5, width - 5]);
    const y = d3.scaleLinear([0, d3.max(points, ({ value }) => value)], [height - 5, 5]);
    const [across, up] = [({ time }) => x(time), ({ value }) => y(value)];
    svg.attr("height", height);
    for (const [name, shape] of [
      ["area", d3.area(across, y(0), up)],
      ["line", d3.line(across, up)],
    ]) {
      svg.append("path").attr("class", name).attr("d", shape.curve(d3.curveStepAfter)(points));
    }
    svg
      .selectAll("circle")
      .data(points)
      .join("circle")
      .attr("class", "cursor")
      .attr("r", 3)
      .attr("cx", across)
      .attr("cy", up)
      .append("title")
      .text(({ label }) => label);
  });
  frame.style.minHeight = `${height}px`;
  return frame;
}

/** A bar for each `{week, positive, negative}`: up for the one count, and down for the other. */
export function weekChart(weeks, height = 150) {
  const [up, down] = ["positive", "negative"].map((tone) => d3.sum(weeks, (week) => week[tone]));
  const [first, last] = [weeks[0].week, weeks.at(-1).week];
  const said = `From ${day(first)}, ${up} sentences of support and ${down} of hostility`;
  const frame = responsive(said, (svg, width) => {
    const start = d3.min([new Date(first), d3.utcMonday.offset(new Date(last), 1 - LEAST_WEEKS)]);
    const mondays = d3.utcMonday.range(start, Date.parse(last) + 1).map(Number);
    const room = width - MARGIN.right;
    const x = d3.scaleBand(mondays, [MARGIN.left, room]).padding(0.15);
    const extent = [-d3.max(weeks, (week) => week.negative), d3.max(weeks, (week) => week.positive)];
    const y = d3.scaleLinear(extent, [height - MARGIN.bottom, MARGIN.top]).nice(3);
    const axis = d3.axisLeft(y).tickValues(y.ticks(3).filter(Number.isInteger)).tickFormat(Math.abs);
    svg.attr("height", height);
    svg
      .append("g")
      .attr("class", "axis")
      .attr("transform", `translate(${MARGIN.left})`)
      .call(axis.tickSize(MARGIN.left - room));
    for (const tone of ["positive", "negative"]) {
      svg
        .append("g")
        .attr("data-tone", tone)
        .selectAll("rect")
        .data(weeks)
        .join("rect")
        .attr("x", ({ week }) => x(Date.parse(week)))
        .attr("width", x.bandwidth())
        .attr("y", (week) => y(tone === "positive" ? week.positive : 0))
        .attr("height", (week) => y(0) - y(week[tone]))
        .append("title")
        .text(({ week, positive, negative }) => `Week of ${day(week)}: ${positive} for, ${negative} against`);
    }
    const label = (at, text) =>
      svg
        .append("text")
        .attr("x", at)
        .attr("y", height - 6)
        .text(day(text));
    label(MARGIN.left, start.toJSON().slice(0, 10));
    label(room, last).attr("text-anchor", "end");
  });
  frame.style.minHeight = `${height}px`;
  return frame;
}

/** A shared scale for means with their intervals: its `axis`, and a `mark` for each estimate. */
export function intervals(estimates) {
  const ends = estimates.flatMap(({ low, mean, high }) => [low ?? mean, high ?? mean]);
  const x = d3.scaleLinear(d3.extent(ends), [0, 100]).nice(4).clamp(true);
  const at = (value) => `${x(value)}%`;
  const ticks = (draw) => x.ticks(4).map((tick) => h("span.tick", { style: { left: at(tick) } }, draw(tick)));
  const point = (mean) => {
    const [least, most] = x.domain();
    const arrow = mean < least ? "◂" : mean > most ? "▸" : null;
    return h(arrow ? "span.beyond" : "span.point", { style: { left: at(mean) } }, arrow);
  };
  return {
    axis: () => h(".track.scale", { "aria-hidden": "true" }, ticks(x.tickFormat(4))),
    mark: (estimate) =>
      h(
        ".track",
        { "aria-hidden": "true" },
        ticks(() => null),
        estimate?.low != null &&
          h("span.range", { style: { left: at(estimate.low), right: `${100 - x(estimate.high)}%` } }),
        estimate?.mean != null && point(estimate.mean),
      ),
  };
}

/** Two sides' stances on one line, from against on the left to for on the right. */
export function stances(values, names) {
  const at = (value) => `${(value + 1) * 50}%`;
  const gap = { left: at(Math.min(...values)), right: at(-Math.max(...values)) };
  const said = values.map((value, side) => `${names[side]}: ${signed(value)}`);
  return h(
    ".track.stances",
    { role: "img", "aria-label": said.join("; ") },
    h("span.tick", { style: { left: "50%" } }),
    h("span.range", { style: gap }),
    values.map((value, side) =>
      h("span.side", { "data-side": side, title: said[side], style: { left: at(value) } }, "AB"[side]),
    ),
  );
}

/** Shares as one bar. `parts` is a list of [tone, share]. */
export function shareBar(parts) {
  const piece = ([tone, share]) =>
    share > 0 && h("span", { "data-tone": tone, style: { flex: share } }, share > 0.11 && percent(share));
  const label = parts.map(([tone, share]) => `${percent(share)} ${tone}`).join(", ");
  return h(".shares", { role: "img", "aria-label": label, title: label }, parts.map(piece));
}
