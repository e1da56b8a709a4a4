// The keyboard's shortcuts.

const TURNS = { ArrowLeft: [15, 0], ArrowRight: [-15, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };

/** On a keyboard with another script, a letter's shortcut is on the key where English has it. */
function shortcutOf({ key, code }) {
  const foreign = /^[^\0-\u024f]+$/.test(key) && code.match(/^(?:Key|Digit)(.)$/);
  return (foreign ? foreign[1] : key).toLowerCase();
}

function onKey(event) {
  const { key, target } = event;
  if (key === "Escape" && isFilling()) setFilling(false);
  else if (key === "Escape" && target === $("typed")) $("signer").focus();
  const typing = target.matches("#search, #typed, #topic, #pool");
  if (event.ctrlKey || event.metaKey || event.altKey || typing) return;
  const click = (id) => () => $(id).click();
  const { mode } = document.body.dataset;
  const choose = (index) => () => $("choices").offsetParent && $("choices").children[index]?.click();
  const anywhere = {
    k: click("play"),
    ",": click("back"),
    ".": click("on"),
    m: click("mirror"),
    l: click("fill"),
    p: mode === "learn" && click("previous"),
    n: mode !== "spell" && click(mode === "learn" ? "next" : "onward"),
    s: () => ($("speed").selectedIndex = ($("speed").selectedIndex + 1) % $("speed").length),
    b: () => player?.lookAt("body"),
    h: () => player?.lookAt("hands"),
    f: () => player?.lookAt("face"),
    "/": click("find"),
    ...Object.fromEntries(Array.from({ length: CHOICES }, (_, index) => [index + 1, choose(index)])),
  };
  const zooms = { "+": click("zoom-in"), "=": click("zoom-in"), "-": click("zoom-out") };
  const onSigner = { " ": click("play") };
  if (key in TURNS) onSigner[key] = () => player?.stage.turn(...TURNS[key]);
  const action =
    (target === $("signer") && (onSigner[key] ?? zooms[key])) ||
    ($("shortcuts").checked && (anywhere[shortcutOf(event)] ?? zooms[key]));
  if (!action) return;
  event.preventDefault();
  action();
}
