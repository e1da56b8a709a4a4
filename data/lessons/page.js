// Start the page, follow its address, and listen to the keys.

const SITE_TITLE = document.title;
const PATIENCE_MILLISECONDS = 300; // before the page says that it is loading
const TURNS = { ArrowLeft: [15, 0], ArrowRight: [-15, 0], ArrowUp: [0, -10], ArrowDown: [0, 10] };

let catalogue;
let player;

async function startPlayer({ library, character, hand }) {
  const [THREE, data] = await Promise.all([loadLibrary(library), loadData(character)]);
  player = new Player(THREE, await Signer.of(THREE, data), hand);
}

/** Open the lesson that the address names. Of several that are loading, the last asked for wins. */
async function openLesson(playerStarted) {
  const lesson = location.hash ? catalogue.at(location.hash) : catalogue.first;
  const isWanted = () => catalogue.present === lesson;
  const say = (text) => isWanted() && ($("status").textContent = text);
  player?.clear();
  if (!lesson) {
    catalogue.present = lesson;
    for (const id of ["name", "meaning", "note", "review", "details"]) $(id).replaceChildren();
    say("This word or sentence is not in these lessons. Choose one from the list.");
    return;
  }
  catalogue.select(lesson);
  describe(lesson, catalogue);
  document.title = `${lesson.name} – ${SITE_TITLE}`;
  const timer = setTimeout(say, PATIENCE_MILLISECONDS, "Loading…");
  try {
    const [motion] = await Promise.all([loadData(lesson.file), playerStarted]);
    const tracks = await player.signer.read(motion.gltf);
    if (isWanted()) player.show(motion, tracks);
    say("");
  } catch (error) {
    say(error.message);
  } finally {
    clearTimeout(timer);
  }
}

function onKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target.matches("#search, #topic")) return;
  const click = (id) => () => $(id).click();
  const anywhere = {
    k: click("play"),
    ",": click("back"),
    ".": click("on"),
    m: click("mirror"),
    p: click("previous"),
    n: click("next"),
    s: () => ($("speed").selectedIndex = ($("speed").selectedIndex + 1) % $("speed").length),
    b: () => player?.lookAt("body"),
    h: () => player?.lookAt("hands"),
    f: () => player?.lookAt("face"),
    "/": click("find"),
  };
  const zooms = { "+": click("zoom-in"), "=": click("zoom-in"), "-": click("zoom-out") };
  const onSigner = { " ": click("play") };
  if (key in TURNS) onSigner[key] = () => player?.stage.turn(...TURNS[key]);
  const action =
    (target === $("signer") && (onSigner[key] ?? zooms[key])) ||
    ($("shortcuts").checked && (anywhere[key.toLowerCase()] ?? zooms[key]));
  if (!action) return;
  event.preventDefault();
  action();
}

async function start(catalogueFile) {
  const site = await loadData(catalogueFile);
  catalogue = new Catalogue(site);
  const playerStarted = startPlayer(site);
  for (const [id, places] of [
    ["previous", -1],
    ["next", 1],
  ]) {
    $(id).onclick = () => (location.hash = catalogue.neighbour(places)?.address ?? location.hash);
  }
  $("find").onclick = () => $("search").focus();
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => openLesson(playerStarted));
  // On a phone the lists lie below the lesson, and a link there must bring the signer into sight.
  addEventListener("click", ({ target }) => {
    if (!target.closest("a") || $("lesson").getBoundingClientRect().top >= 0) return;
    $("name").focus({ preventScroll: true });
    $("lesson").scrollIntoView();
  });
  await Promise.all([openLesson(playerStarted), playerStarted]);
}

start(document.currentScript.dataset.catalogue).catch((error) => {
  $("status").textContent = error.message;
});
