// Start the page, and follow its address.

const SITE_TITLE = document.title;

let catalogue;
let practice;
let spelling;
let lastLesson;

/** The mode is learn, practice, spell or drill. An element's `data-in` lists those that show it. */
function setMode(mode, title) {
  document.body.dataset.mode = mode;
  showChoice("mode", mode === "drill" ? "spell" : mode);
  document.title = title ? `${title} – ${SITE_TITLE}` : SITE_TITLE;
  if (mode !== "learn") catalogue.select(null);
}

function openLesson(lesson) {
  setMode("learn", lesson?.name);
  catalogue.select(lesson);
  if (lesson) return showLesson((lastLesson = lesson), catalogue);
  showHeading("");
  clearStage(label("not_found"));
}

function followAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  // A messenger may take the full stop after `#practice` for a part of it.
  const [[written, name] = [""]] = address;
  const kind = written.toLowerCase().replace(ADDED_BY_MESSENGERS, "");
  const topic = () => (name ? named(catalogue.topics, name)?.id : undefined);
  if (kind === "practice" && catalogue.lessons.word.length) {
    setMode("practice", label("practise"));
    return practice.open(topic());
  }
  if ((kind === "spell" || kind === "drill") && spelling) {
    setMode(kind, label("spell"));
    return kind === "spell" ? spelling.open(name) : spelling.drill();
  }
  if (kind === "topic" && topic()) {
    catalogue.showTopic(topic());
    return openLesson(catalogue.found[0]);
  }
  const lessons = kind === "word" || kind === "sentence" ? catalogue.lessons[kind] : [];
  return openLesson(kind ? named(lessons, name) : catalogue.first);
}

async function start(catalogueFile) {
  const site = await loadData(catalogueFile);
  playerStarted = startPlayer(site);
  playerStarted.catch(() => {}); // each lesson that waits for it tells the cause
  catalogue = new Catalogue(site);
  practice = new Practice(catalogue);
  spelling = site.alphabet && new Spelling(site.alphabet, catalogue);
  if (!spelling) $("mode").lastElementChild.remove();
  onChoice("mode", (mode) => {
    const lesson = lastLesson ?? catalogue.first;
    const addresses = { learn: lesson.address, practice: Practice.address($("topic").value) };
    location.hash = addresses[mode] ?? mode;
  });
  const goBy = (places) => () => {
    location.hash = catalogue.neighbour(places)?.address ?? location.hash;
  };
  [$("previous").onclick, $("next").onclick] = [goBy(-1), goBy(1)];
  $("copy").onclick = () => copyLink(catalogue.present?.address ?? location.hash);
  $("find").onclick = () => {
    setFilling(false);
    $("search").focus();
  };
  addEventListener("keydown", onKey);
  addEventListener("hashchange", () => {
    checkEdition();
    followAddress();
  });
  // On a phone the lists lie below the lesson, and a link there must bring the signer into sight.
  addEventListener("click", ({ target }) => {
    if (!target.closest("a") || $("lesson").getBoundingClientRect().top >= 0) return;
    $("name").focus({ preventScroll: true });
    $("lesson").scrollIntoView();
  });
  await followAddress();
}

const stalled = setTimeout(() => catalogue || sayWithRetry(label("file_slow")), LONG_MILLISECONDS);
start(document.currentScript.dataset.catalogue).catch((error) => {
  clearTimeout(stalled);
  sayWithRetry(error.message);
});
