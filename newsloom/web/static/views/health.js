// Lag, rates, the deployment's checks, feeds, webhooks and rejected records.
import { ApiError, address, every, get, request } from "../lib/api.js";
import { action, ask, toast } from "../lib/dialog.js";
import { fill, h } from "../lib/dom.js";
import { capital, counted, figure, number, time, zone } from "../lib/format.js";
import { reload } from "../lib/router.js";
import { addFeedButton } from "../parts/add-feed.js";
import { lineChart } from "../parts/charts.js";
import { correct } from "../parts/corrections.js";
import { deploymentSections } from "../parts/deployment.js";
import { empty, heading, meta, note, paged, section, table, tag } from "../parts/layout.js";
import { explainedTiles, terms } from "../parts/terms.js";
import { uploadButton } from "../parts/upload.js";

const SECONDS = 3;
const SAMPLES = 100;
const RATE_SAMPLES = 4;
const STATES = {
  ok: ["Working", "positive"],
  waiting: ["Not yet read"],
  stale: ["Nothing new for 30 days", "warning"],
  failing: ["Failing, and being tried again", "warning"],
  dead: ["Gone, or failed many times", "negative"],
};
const STAGES = {
  intake: "Reading records",
  stories: "Grouping into stories",
  reparse: "Reading stored news anew",
  developments: "Finding developments",
  facts: "Following figures",
  disputes: "Finding disputes",
  novelty: "Finding what is new",
  chains: "Linking articles",
  credibility: "Measuring writing style",
  polarization: "Building the graph",
  opinion: "Reading tweets' sentiment",
  depth: "Finding claims in tweets",
  coverage: "Counting coverage",
  surges: "Looking for surges",
  feeds: "Keeping the list of feeds",
  alerts: "Raising alerts",
  rejections: "Keeping rejected records",
};

const stateTag = (state) => (STATES[state] ? tag(STATES[state][0], STATES[state][1]) : tag(capital(state)));
// The agent's own name is its tooltip, since logs and metrics use it.
const stage = (name) => h("span", { title: name }, STAGES[name] ?? name);

export default async function ({ signal }) {
  const [top, agents, feeds, hooks, rejected] = [h(".stack"), h("div"), h("div"), h("div"), h("div")];
  const refused = h("div");
  const samples = [];
  const drawn = new Map();
  // Only what has changed is drawn again, so that a selection or the focus is not lost.
  const update = (place, data, draw) => {
    if (drawn.get(place) !== JSON.stringify(data)) fill(place, draw(data));
    drawn.set(place, JSON.stringify(data));
  };
  const loadRejected = (offset) => get("rejected", { offset, limit: 10 }, signal);
  const loadFailed = (offset) => get("deliveries/failed", { offset, limit: 10 }, signal);

  async function refresh() {
    const [status, followed, endpoints, failed, records] = await Promise.all([
      get("status", {}, signal),
      get("feeds", { limit: 500 }, signal),
      get("webhooks", {}, signal),
      loadFailed(0),
      loadRejected(0),
    ]);
    const sample = { at: Date.now(), ...status };
    const before = samples.slice(-RATE_SAMPLES)[0];
    sample.rate = before && rates(before, sample, 0).perMinute;
    samples.push(sample);
    samples.splice(0, samples.length - SAMPLES);
    fill(top, overview(samples));
    // Drawing the table anew would take the focus from a keyboard that is scrolling it.
    if (!agents.contains(document.activeElement)) fill(agents, agentTable(before, sample));
    update(feeds, followed.items, feedTable);
    update(hooks, endpoints.items, webhookSection);
    update(refused, failed, (first) => failedSection(first, loadFailed));
    update(rejected, records, (first) =>
      first.total
        ? paged(h("ul.lines"), first, rejectedRow, loadRejected)
        : empty("No record has been rejected."),
    );
    return status;
  }

  const status = await refresh().catch((error) => {
    if (error.status !== 503) throw error;
    return error;
  });
  if (status instanceof ApiError) {
    // The checks need neither Kafka nor Redis to be up, and they say what is wrong.
    every(SECONDS, signal, () => refresh().then(reload));
    return [
      heading("Health", "Waiting for the service. This page tries again by itself."),
      h(".stack", h("p.card.error", status.message), deploymentSections(signal, true)),
    ];
  }
  every(SECONDS, signal, refresh);
  const signOut = () => request("api/session", { method: "DELETE" }).then(() => location.reload());
  return [
    heading(
      "Health",
      status.engine === "embedded"
        ? "Running in one process, without Kafka or Redis. Once it stops, only the output files of an analysis are kept."
        : null,
      uploadButton(),
      h("a", { href: "docs" }, "API"),
      h("a", { href: "metrics" }, "Metrics"),
      status.protected && action("Sign out", signOut),
    ),
    h(
      ".stack",
      top,
      h(".columns.even", deploymentSections(signal, status.engine === "kafka")),
      h(
        ".columns.even",
        section(
          "Stages of the analysis",
          agents,
          terms({
            "A minute": "The records that it has lately done in a minute.",
            Latency: "How long a record lately took, from reaching the stage to being done.",
            CPU: "The processor time that it has used in all.",
          }),
        ),
        h(
          ".stack",
          section([h("h2", "Feeds"), addFeedButton()], feeds),
          hooks,
          refused,
          section("Rejected records", rejected),
        ),
      ),
    ),
  ];
}

function rates(before, now, agent) {
  const [a, b] = [before.agents[agent], now.agents[agent]];
  const records = Math.max(b.processed - a.processed, 0);
  return {
    perMinute: (records * 60_000) / (now.at - before.at),
    latency: records ? (b.latency_seconds - a.latency_seconds) / records : null,
  };
}

function overview(samples) {
  const now = samples.at(-1);
  const chart = (title, key) => {
    const known = samples.filter((sample) => sample[key] !== undefined);
    const points = known.map((sample) => ({
      label: new Date(sample.at).toLocaleTimeString("en-GB", { timeZone: zone }),
      value: sample[key],
    }));
    return section(
      title,
      lineChart(title, points, { most: Math.max(10, ...points.map(({ value }) => value)), height: 110 }),
    );
  };
  return [
    [...now.problems, ...now.losses, ...now.warnings].map((problem) => h("p.card.error", problem)),
    explainedTiles([
      ["Waiting", number(now.lag), "Records that are not yet analysed."],
      [
        "Records a minute",
        now.rate === undefined ? "–" : number(Math.round(now.rate)),
        "A record is an article, a tweet or an instruction.",
      ],
      ["Accepted", number(now.accepted), "All the records that were taken in."],
      ["Rejected", number(now.rejected), "Records that could not be used. They are listed below."],
      [
        "Workers",
        h(
          "span",
          { title: now.workers.map(({ host, pid }) => `${host} ${pid}`).join(", ") },
          now.workers.length,
        ),
        "The processes that do the analysis.",
      ],
    ]),
    h(".columns.even", chart("Records a minute", "rate"), chart("Records waiting", "lag")),
  ];
}

function agentTable(before, now) {
  const cells = (agent, at) => {
    const { perMinute, latency } = before ? rates(before, now, at) : {};
    const rate = perMinute === undefined ? "–" : number(Math.round(perMinute));
    return [
      stage(agent.name),
      number(agent.lag),
      rate,
      latency ? `${figure(latency)} s` : "–",
      number(agent.processed),
      number(agent.rejected),
      `${figure(agent.cpu_seconds, 1)} s`,
    ];
  };
  return table(
    ["Stage", "#Waiting", "#A minute", "#Latency", "#Done", "#Rejected", "#CPU"],
    now.agents.map(cells),
  );
}

function feedTable(feeds) {
  if (!feeds.length) return empty("The service follows no feed.");
  const item = ({ url, title, state, sent, match, last_success: polled, last_error: error }) => {
    const remove = () =>
      ask({
        title: "Stop following this feed?",
        body: [h("p", url), note("What it has sent stays.")],
        verb: "Remove",
        danger: true,
        submit: () => correct({ action: "remove_feed", url }, "Removed."),
      });
    return h(
      "li",
      h(".split", h("strong", title || url), action("Remove", remove)),
      meta(
        stateTag(state),
        title && url,
        match && `only ${match}`,
        `${counted(sent, "record")} sent`,
        polled && time(polled),
      ),
      state !== "ok" && error && h("p.error", error),
    );
  };
  const ailingFirst = feeds.toSorted((a, b) => Number(a.state === "ok") - Number(b.state === "ok"));
  return [
    h("ul.lines", ailingFirst.map(item)),
    note(h("a", { href: address("feeds", { format: "opml" }) }, "Download as OPML")),
  ];
}

function webhookSection(endpoints) {
  const test = (name) =>
    action("Send a sample", async () => {
      await request(address("deliveries/test", { name }), { method: "POST" });
      toast(`${name} accepted the sample.`);
    });
  const item = ({ name, sends, delivered, refused, expired, failures, last_error: error }) =>
    h(
      "li",
      h(".split", h("strong", name), test(name)),
      meta(
        `gets ${sends}`,
        stateTag(failures ? "failing" : "ok"),
        `${number(delivered)} delivered`,
        refused > 0 && `${number(refused)} refused`,
        expired > 0 && `${number(expired)} expired unsent`,
      ),
      failures > 0 && h("p.error", `It ${error}`),
    );
  return endpoints.length > 0 && section("Deliveries", h("ul.lines", endpoints.map(item)));
}

function failedSection(first, load) {
  const resend = (label, which) =>
    action(label, async () => {
      const { queued } = await request(address("deliveries/resend", which), { method: "POST" });
      toast(`${counted(queued, "message")} queued. Each leaves this list once it is accepted.`);
    });
  const item = ({ id, webhook, at, error, title, alerts, queued }) =>
    h(
      "li",
      h(".split", h("strong", title), queued ? tag("queued") : resend("Send again", { id, webhook })),
      meta(`${webhook} ${error}`, alerts.length > 1 && counted(alerts.length, "alert"), time(at)),
    );
  return (
    first.items.length > 0 &&
    section(
      [h("h2", "Failed deliveries"), resend("Send all again", { all: true })],
      paged(h("ul.lines"), first, item, load),
    )
  );
}

function rejectedRow({ id, agent, reason, sender, topic, partition, offset, arrived, begins }) {
  const resend = async () => {
    const { skipped } = await request(address("rejected/resend", { id }), { method: "POST" });
    toast(skipped[0] ?? "Sent again. If it fails again, it is listed anew.");
  };
  return h(
    "li",
    h(".split", h("strong", reason), action("Send again", resend)),
    meta(
      STAGES[agent] ?? agent,
      sender || `record ${offset} of ${topic}, partition ${partition}`,
      time(arrived),
    ),
    h("code", begins),
  );
}
