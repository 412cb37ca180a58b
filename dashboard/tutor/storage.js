// Keeps a student's progress in the browser's local storage. storage.py is the server's half.
export default function ({ data, setStateValue }) {
  const key = "evenhand.tutor";
  const revisionOf = (text) => Number(/"revision":(\d+)/.exec(text ?? "")?.[1] ?? -1);

  // The copy with the higher revision wins. `data.seen` is a stored copy that the server has already judged.
  function synchronise() {
    try {
      const stored = localStorage.getItem(key);
      if (stored === data.text) return;
      if (data.text && (stored === data.seen || revisionOf(stored) < revisionOf(data.text))) {
        localStorage.setItem(key, data.text);
      } else if (stored && stored !== data.seen) {
        setStateValue("stored", stored);
      }
    } catch {
      if (!data.isBlocked) setStateValue("blocked", true);
    }
  }

  // Another tab of this browser may change the stored copy. Only the listener with the latest data is kept.
  removeEventListener("storage", window.evenhandTutor);
  addEventListener("storage", (window.evenhandTutor = synchronise));
  synchronise();
  return () => removeEventListener("storage", synchronise);
}
