// A plain script, so that it runs before the first paint and the wrong theme never flashes.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const bySystem = () => (system.matches ? "dark" : "light");
  const apply = () => {
    document.documentElement.dataset.theme = localStorage.theme ?? bySystem();
    dispatchEvent(new Event("theme"));
  };
  apply();
  system.addEventListener("change", apply);
  addEventListener("click", ({ target }) => {
    if (!target.closest("#theme")) return;
    const other = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    if (other === bySystem()) delete localStorage.theme;
    else localStorage.theme = other;
    apply();
  });
}
