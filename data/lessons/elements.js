// Small helpers for the page. Text only ever enters it as text nodes, never as markup.

const $ = (id) => document.getElementById(id);

function element(tag, ...children) {
  const node = document.createElement(tag);
  node.append(...children);
  return node;
}

/** Listen to a row of buttons, each with a value. */
function onChoice(id, listener) {
  for (const button of $(id).children) button.onclick = () => listener(button.value);
}

function showChoice(id, value) {
  for (const button of $(id).children) button.setAttribute("aria-pressed", button.value === value);
}

/** Fill a description list from pairs of a label and its content. Empty ones are left out. */
function showRows(id, rows) {
  const filled = rows.filter(([, content]) => content.length);
  $(id).replaceChildren(
    ...filled.flatMap(([name, content]) => [element("dt", label(name)), element("dd", ...content)]),
  );
}

/** A label in the page's language, with these values in its slots. */
function label(name, ...values) {
  return (LABELS[name] ?? name).replace(/\{(\d)\}/g, (_, slot) => values[slot]);
}

/** The text of a phrase, which lessons/phrases.py defines. */
function inWords(phrase) {
  if (typeof phrase === "number") return String(phrase);
  const [name, ...parts] = [phrase].flat();
  const texts = parts.map(inWords);
  if (name === "and") return texts.slice(0, -1).join(LABELS.comma) + LABELS.and + texts.at(-1);
  return name === "comma" || name === "then" ? texts.join(LABELS[name]) : label(name, ...texts);
}

/** Text in lower case, and with katakana as hiragana. */
function inOneForm(text) {
  return text
    .toLowerCase()
    .replaceAll("ς", "σ")
    .replace(/[\u30a1-\u30f6]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60));
}

// Letters that Unicode does not take apart, as they are written without their marks.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ħ: "h", ı: "i" };

/** The same without accents, Arabic vowel marks and hyphens. */
function searchable(text) {
  return inOneForm(text.normalize("NFKD"))
    .replace(/[\u0300-\u036f\u0640\u064b-\u065f]/g, "")
    .replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .replaceAll("’", "'")
    .replaceAll("-", " ");
}

/** The same with nothing but its letters and digits, unless it has none. */
const bare = (text) => searchable(text).replace(/[^\p{L}\p{M}\p{N}]/gu, "") || text.trim();

const anyOf = (things) => things[Math.floor(Math.random() * things.length)];

function shuffled(things) {
  const keyed = things.map((thing) => [Math.random(), thing]);
  return keyed.sort(([a], [b]) => a - b).map(([, thing]) => thing);
}
