// Loaded together at the start: a module that failed to load during a restart would stay broken.
export { default as alerts } from "./alerts.js";
export { default as article } from "./article.js";
export { default as briefing } from "./briefing.js";
export { default as connect } from "./connect.js";
export { default as development } from "./development.js";
export { default as developments } from "./developments.js";
export { default as dipoles } from "./dipoles.js";
export { default as findings } from "./findings.js";
export { default as graph } from "./graph.js";
export { default as health } from "./health.js";
export { default as search } from "./search.js";
export { default as source } from "./source.js";
export { default as sources } from "./sources.js";
export { default as stories } from "./stories.js";
export { default as story } from "./story.js";
export { default as watch } from "./watch.js";
