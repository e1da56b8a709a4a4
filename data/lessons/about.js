// What the page says about a word or a sentence: its name, its review, its form and its credit.

const DETAILS = ["topic", "origin", "source", "credit", "licence"];
const ORIGINS = { "model-made": "model_made", "synthesised from a transcription": "transcribed" };
const MOST_EXAMPLES = 12;

/** `reviewed` is true, false, or missing where the table does not say. */
function reviewOf({ reviewed, kind }) {
  return label(`${kind}_${reviewed ? "reviewed" : reviewed === false ? "unreviewed" : "unknown"}`);
}

/** What is to be said of several signs together. They are listed unless they are `secret`. */
function reviewOfSigns(words, secret) {
  const origins = new Set(words.map((word) => ORIGINS[word.origin]));
  const [origin] = origins.size === 1 ? origins : [];
  const doubtful = words.filter((word) => !word.reviewed).map((word) => word.name);
  const unlisted = secret || (origin && doubtful.length === words.length);
  return [
    origin && label(`signs_${origin}`),
    doubtful.length && !unlisted && label("signs_unreviewed", doubtful.join(LABELS.comma)),
    doubtful.length && secret && label("signs_doubtful"),
  ];
}

function showReview(sentences, lessons) {
  $("review").textContent = sentences.filter(Boolean).join(" ");
  $("review").className = lessons.every((one) => one.reviewed) ? "reviewed" : "";
}

function showWordReview(word) {
  showReview([reviewOf(word), ORIGINS[word.origin] && label(`word_${ORIGINS[word.origin]}`)], [word]);
}

/** Take all that is said of the last lesson off the page, and give it this heading. */
function showHeading(name, meaning = "") {
  for (const id of ["note", "review", "details", "aspects"]) $(id).replaceChildren();
  $("form").hidden = true;
  $("name").textContent = name;
  $("meaning").textContent = meaning;
}

/** The handshape, direction, place and movement of a sign that is keyed or written. */
function showForm(form = {}) {
  const lines = (phrases) => phrases.map((phrase) => element("p", inWords(phrase)));
  showRows("aspects", Object.entries(form).map(([aspect, phrases]) => [aspect, lines(phrases)]));
  $("form").hidden = !$("aspects").children.length;
  // This outlasts the loading of the next lesson, so that the page's columns do not jump.
  document.body.classList.toggle("described", !$("form").hidden);
}

/** A lesson carries the credit and the licences of its signs. */
function creditRows(lesson, words) {
  return DETAILS.map((key) => {
    const owners = key === "credit" || key === "licence" ? [lesson, ...words] : [lesson];
    const said = (owner) => (key === "topic" && owner.topic ? topicName(owner.topic) : owner[key]);
    const values = new Set(owners.map(said).filter(Boolean));
    return [key, values.size ? [element("bdi", [...values].join("; "))] : []];
  });
}

function describe(lesson, catalogue) {
  const isWord = lesson.kind === "word";
  const words = isWord ? [] : lesson.signs.map((own) => catalogue.byGloss.get(own)).filter(Boolean);
  showHeading(lesson.name, [isWord && lesson.meaning, lesson.reading].filter(Boolean).join(" · "));
  $("note").textContent = lesson.note ?? "";
  if (isWord) showWordReview(lesson);
  else {
    const own = [reviewOf(lesson), lesson.drafted && label("drafted")];
    showReview([...own, ...reviewOfSigns(words)], [lesson, ...words]);
  }
  const related = isWord
    ? catalogue.lessons.sentence.filter(({ signs }) => signs.includes(lesson.id))
    : words;
  const links = (lessons) => lessons.map((one) => linkTo(one, one.name));
  showRows("details", [
    [isWord ? "in_sentences" : "signs", links(isWord ? related.slice(0, MOST_EXAMPLES) : related)],
    ...creditRows(lesson, words),
  ]);
}
