// Not a module, so that it runs before the first paint and the wrong theme never flashes.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";

addEventListener("DOMContentLoaded", () => {
  document.getElementById("theme").addEventListener("click", () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const { dataset } = document.documentElement;
    const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
    dataset.theme = wanted === system ? "" : wanted;
    localStorage.setItem("theme", dataset.theme);
  });
});
