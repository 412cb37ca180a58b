if (!window.evenhandAddress) {
  window.evenhandAddress = true;

  // Streamlit adds a step to the history for each change of the query. Back should leave the page instead.
  // It may also send a page's query before its path, which must not spoil the address of the page before.
  const push = history.pushState.bind(history);
  let isLeaving = false;
  let early = null;
  history.pushState = (state, title, address) => {
    const url = new URL(address, location.href);
    const named = url.searchParams.get("for-page");
    if (url.pathname !== location.pathname) {
      url.search = early ?? (named ? "" : url.search);
      [isLeaving, early] = [false, null];
      push(state, title, url);
    } else if (named) {
      isLeaving = named !== (location.pathname.split("/").pop() || "home");
    } else if (isLeaving) {
      early = url.search;
    } else {
      history.replaceState(state, title, url);
    }
  };
  addEventListener("popstate", () => ([isLeaving, early] = [false, null]));

  addEventListener("beforeunload", (event) => {
    if (getComputedStyle(document.documentElement).getPropertyValue("--unsaved")) event.preventDefault();
  });
}
