// What the page says about a word or a sentence: its name, its review and its credit.

const DETAILS = {
  topic: "Topic",
  origin: "Origin",
  source: "Source",
  credit: "Credit",
  licence: "Licence",
};
const MOST_EXAMPLES = 12;

const isModelMade = (word) => word.origin === "model-made";
const isTranscribed = (word) => word.origin === "synthesised from a transcription";

/** `reviewed` is true, false, or missing where the table does not say. */
function reviewOf({ reviewed }, noun) {
  if (reviewed) return `A fluent signer has reviewed this ${noun}.`;
  return reviewed === false
    ? `No fluent signer has reviewed this ${noun}. It may be wrong.`
    : `No review of this ${noun} by a fluent signer is recorded. It may be wrong.`;
}

function wordReview(word) {
  return [
    reviewOf(word, "sign"),
    isModelMade(word) && "An AI model made it.",
    isTranscribed(word) && "It was synthesised from a transcription.",
  ];
}

function sentenceReview(sentence, words) {
  const doubtful = words.filter((word) => !word.reviewed).map((word) => word.name);
  return [
    reviewOf(sentence, "sentence"),
    sentence.drafted && "A program drafted it from the text.",
    words.length && words.every(isTranscribed) && "Its signs were synthesised from transcriptions.",
    words.length && words.every(isModelMade)
      ? "An AI model made its signs."
      : doubtful.length && `Signs with no review: ${doubtful.join(", ")}.`,
  ];
}

function describe(lesson, catalogue) {
  const isWord = lesson.kind === "word";
  const words = isWord
    ? [lesson]
    : lesson.signs.map((gloss) => catalogue.word(gloss)).filter(Boolean);
  $("name").textContent = lesson.name;
  $("meaning").textContent = [isWord && lesson.meaning, lesson.reading].filter(Boolean).join(" · ");
  $("note").textContent = lesson.note ?? "";
  const review = isWord ? wordReview(lesson) : sentenceReview(lesson, words);
  $("review").textContent = review.filter(Boolean).join(" ");
  $("review").className = [lesson, ...words].every((one) => one.reviewed) ? "reviewed" : "";

  const related = isWord
    ? catalogue.lessons.sentence
        .filter(({ signs }) => signs.includes(lesson.id))
        .slice(0, MOST_EXAMPLES)
    : words;
  const rows = [[isWord ? "In sentences" : "Signs", related.map((one) => linkTo(one, one.name))]];
  for (const [key, label] of Object.entries(DETAILS)) {
    // A sentence carries the credit and the licences of its signs.
    const owners = key === "credit" || key === "licence" ? [lesson, ...words] : [lesson];
    const values = new Set(owners.map((owner) => owner[key]).filter(Boolean));
    rows.push([label, values.size ? [[...values].join("; ")] : []]);
  }
  $("details").replaceChildren(
    ...rows
      .filter(([, content]) => content.length)
      .flatMap(([label, content]) => [element("dt", label), element("dd", ...content)]),
  );
}
