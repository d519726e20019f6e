// D3's bundle is not a module: loading it sets a global.
import "../vendor/d3/d3.min.js";

export default globalThis.d3;
