// The type checker reads this in place of d3.js, so that it leaves the minified bundle alone.
// biome-ignore lint/suspicious/noExplicitAny: the data that D3 is given comes untyped from the API.
declare const d3: any;
export default d3;
