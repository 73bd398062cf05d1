// Tells the server which visitor and which tab this is, by random keys that never leave the browser in an address.

function keyIn(storage, name) {
  const fresh = Array.from(crypto.getRandomValues(new Uint8Array(16)), (n) => n.toString(16).padStart(2, "0")).join("");
  try {
    if (!/^[0-9a-f]{32}$/.test(window[storage].getItem(name))) window[storage].setItem(name, fresh);
    return window[storage].getItem(name);
  } catch {
    return fresh; // the browser forbids storage, so this visit stands alone
  }
}

// Streamlit escapes the punctuation of an address and adds a step to Back for each change of a setting.
function keepAddressTidy() {
  if (history.pushState.tidy) return;
  const push = history.pushState.bind(history);
  history.pushState = (state, unused, address) => {
    const next = new URL(address, location.href);
    next.search = next.search.replace(/%(3A|2C|3D|2F)/g, decodeURIComponent);
    if (next.pathname === location.pathname) history.replaceState(state, unused, next);
    else push(state, unused, next);
  };
  history.pushState.tidy = true;
}

export default function ({ setStateValue }) {
  keepAddressTidy();
  setStateValue("keys", `${keyIn("localStorage", "tspdash-visitor")} ${keyIn("sessionStorage", "tspdash-tab")}`);
}
