if (!window.evenhandMenu) {
  window.evenhandMenu = true;

  // On a phone the menu covers the page, and Streamlit leaves it open after a page is chosen.
  addEventListener("click", (event) => {
    if (event.target.closest?.('[data-testid="stSidebarNavLink"]')) {
      document.querySelector('[data-testid="stSidebarCollapseButton"] button')?.click();
    }
  });
}
