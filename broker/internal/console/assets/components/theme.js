const themes = ["system", "light", "dark"];

export const theme = () => localStorage.getItem("theme") ?? themes[0];

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
}

export function nextTheme() {
  localStorage.setItem("theme", themes[(themes.indexOf(theme()) + 1) % themes.length]);
  applyTheme();
}
