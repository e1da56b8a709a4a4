// What the page says about a word or a sentence: its name, its review and its credit.

const DETAILS = { topic: "Topic", origin: "Origin", source: "Source", credit: "Credit", licence: "Licence" };
const MOST_EXAMPLES = 12;

const isModelMade = (word) => word.origin === "model-made";

function wordReview(word) {
  if (word.reviewed) return "Reviewed by a fluent signer.";
  const review =
    word.reviewed === false
      ? "No fluent signer has reviewed this sign."
      : "No review of this sign by a fluent signer is recorded.";
  return `${review} ${isModelMade(word) ? "An AI model made it, and it" : "It"} may be wrong.`;
}

function sentenceReview(sentence, words) {
  const doubtful = words.filter((word) => !word.reviewed);
  const names = doubtful.map((word) => word.name).join(", ");
  const parts = [
    sentence.reviewed
      ? "A fluent signer has reviewed this sentence."
      : "No fluent signer has reviewed this sentence. It may be wrong.",
    sentence.drafted && "A program drafted it from the text.",
    words.length && words.every(isModelMade)
      ? "An AI model made its signs."
      : doubtful.length && `Signs with no review: ${names}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

function describe(lesson, catalogue) {
  const isWord = lesson.kind === "word";
  const words = isWord ? [lesson] : lesson.signs.map((gloss) => catalogue.word(gloss)).filter(Boolean);
  $("name").textContent = lesson.name;
  $("meaning").textContent = [isWord && lesson.meaning, lesson.reading].filter(Boolean).join(" · ");
  $("note").textContent = lesson.note ?? "";
  $("review").textContent = isWord ? wordReview(lesson) : sentenceReview(lesson, words);
  $("review").className = [lesson, ...words].every((one) => one.reviewed) ? "reviewed" : "";

  const related = isWord
    ? catalogue.lessons.sentence.filter(({ signs }) => signs.includes(lesson.id)).slice(0, MOST_EXAMPLES)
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
