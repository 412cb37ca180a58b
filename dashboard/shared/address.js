if (!window.evenhandAddress) {
  window.evenhandAddress = true;

  // Streamlit adds a step to the history for each change of the query. Back should leave the page instead.
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location.href).pathname === location.pathname
      ? history.replaceState(state, title, url)
      : push(state, title, url);

  addEventListener("beforeunload", (event) => {
    if (getComputedStyle(document.documentElement).getPropertyValue("--unsaved")) event.preventDefault();
  });
}
