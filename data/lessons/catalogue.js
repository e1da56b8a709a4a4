// The lists of words and sentences, by topic and by search.

const PAGE_LENGTH = 100;
const NATURAL_ORDER = new Intl.Collator(undefined, { numeric: true }).compare;

/** Text without its case, accents and hyphens, and with katakana as hiragana. */
function searchable(text) {
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .replace(/[\u30a1-\u30f6]/g, (kana) => String.fromCharCode(kana.charCodeAt(0) - 0x60))
    .replaceAll("’", "'")
    .replaceAll("-", " ");
}

function linkTo(lesson, ...content) {
  return Object.assign(element("a", ...content), { href: lesson.address, dir: "auto" });
}

class Catalogue {
  kind = "word";
  found = [];
  present = null;

  constructor({ words, sentences }) {
    words.sort((a, b) => NATURAL_ORDER(a.name, b.name));
    this.lessons = { word: words, sentence: sentences };
    this.first = sentences[0] ?? words[0];
    this.byAddress = new Map();
    const topics = new Set();
    for (const [kind, lessons] of Object.entries(this.lessons)) {
      for (const lesson of lessons) {
        const { name, meaning = "", reading = "" } = lesson;
        lesson.kind = kind;
        lesson.address = `#${new URLSearchParams({ [kind]: lesson.id })}`;
        // Each name stands between tabs, so that a whole one can be told from a part.
        const names = searchable([name, meaning, reading].join(";")).split(/\s*[;,、|]\s*/);
        lesson.index = `\t${names.join("\t")}\t`;
        this.byAddress.set(lesson.address, lesson);
        if (lesson.topic) topics.add(lesson.topic);
      }
    }
    $("topic").append(...[...topics].sort(NATURAL_ORDER).map((topic) => new Option(topic, topic)));
    $("topic").hidden = !topics.size;
    $("kind").hidden = !sentences.length;

    $("search").oninput = () => {
      $("topic").value = ""; // a word is found whichever topic it is in
      this.#filter(true);
    };
    $("search").onkeydown = (event) => {
      if (event.isComposing) return;
      if (event.key === "Enter") $("list").querySelector("a")?.click();
      else if (event.key === "ArrowDown") $("list").querySelector("a")?.focus();
      else return;
      event.preventDefault();
    };
    $("topic").onchange = () => {
      $("search").value = "";
      this.#filter(true);
    };
    onChoice("kind", (kind) => {
      this.kind = kind;
      this.#filter();
    });
    $("more").onclick = () => this.#link($("list").children.length).focus();
    $("list").onkeydown = (event) => this.#moveInList(event);
    $("list").addEventListener("focusin", (event) => this.#setTabStop(event.target));
    this.#filter(true);
  }

  at(address) {
    return this.byAddress.get(`#${new URLSearchParams(address.slice(1))}`);
  }

  word(gloss) {
    return this.at(`#${new URLSearchParams({ word: gloss })}`);
  }

  /** The lesson so many places from the present one in the list, or else the list's first. */
  neighbour(places) {
    const index = this.found.indexOf(this.present);
    return this.found.at(index < 0 ? 0 : (index + places) % this.found.length);
  }

  /** Mark the lesson that is shown, and change the list if it is not there. */
  select(lesson) {
    this.present = lesson;
    if (!this.found.includes(lesson)) {
      this.kind = lesson.kind;
      $("search").value = "";
      if ($("topic").value) $("topic").value = lesson.topic ?? "";
      this.#filter();
    }
    $("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
    const link = this.#link(this.found.indexOf(lesson));
    link.setAttribute("aria-current", true);
    this.#setTabStop(link);
    // Only the list scrolls: `scrollIntoView` would take a phone's page away from the signer.
    const box = $("list").parentNode;
    const [outer, inner] = [box, link].map((node) => node.getBoundingClientRect());
    box.scrollTop += Math.min(inner.top - outer.top, 0) + Math.max(inner.bottom - outer.bottom, 0);
  }

  /** Those with every word of the search; whole names first, then those that begin so. */
  #matching(kind) {
    const wanted = searchable($("search").value)
      .split(/[\s;,、|]+/)
      .filter(Boolean);
    const topic = $("topic").value;
    const found = this.lessons[kind].filter(
      (lesson) =>
        (!topic || lesson.topic === topic) && wanted.every((word) => lesson.index.includes(word)),
    );
    const whole = `\t${wanted.join(" ")}`;
    const rank = ({ index }) => (index.includes(`${whole}\t`) ? 0 : index.includes(whole) ? 1 : 2);
    const ranks = [[], [], []];
    for (const lesson of found) ranks[wanted.length ? rank(lesson) : 0].push(lesson);
    return ranks.flat();
  }

  #filter(mayChangeKind = false) {
    const found = { word: this.#matching("word"), sentence: this.#matching("sentence") };
    const other = this.kind === "word" ? "sentence" : "word";
    if (mayChangeKind && !found[this.kind].length && found[other].length) this.kind = other;
    this.found = found[this.kind];
    showChoice("kind", this.kind);
    const counts = Object.keys(found).filter((kind) => this.lessons[kind].length);
    $("found").textContent = counts.map((kind) => counted(found[kind].length, kind)).join(", ");
    $("list").replaceChildren();
    $("list").parentNode.scrollTop = 0;
    this.#setTabStop(this.#link(0));
  }

  /** The link at this place in the list, which grows by whole pages to reach it. */
  #link(index) {
    const length = (Math.floor(index / PAGE_LENGTH) + 1) * PAGE_LENGTH;
    for (const lesson of this.found.slice($("list").children.length, length)) {
      const link = linkTo(
        lesson,
        element("b", lesson.name),
        element("small", lesson.meaning ?? ""),
      );
      link.tabIndex = -1;
      if (lesson === this.present) link.setAttribute("aria-current", true);
      $("list").append(element("li", link));
    }
    $("more").hidden = $("list").children.length === this.found.length;
    return $("list").children[index]?.firstChild;
  }

  /** The whole list is one stop for the Tab key, and the arrow keys move within it. */
  #setTabStop(link) {
    $("list").querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    link?.setAttribute("tabindex", 0);
  }

  #moveInList(event) {
    const index = [...$("list").children].indexOf(event.target.parentNode);
    const last = this.found.length - 1;
    const goal = { ArrowUp: index - 1, ArrowDown: index + 1, Home: 0, End: last }[event.key];
    if (goal === undefined) return;
    event.preventDefault();
    (goal < 0 ? $("search") : this.#link(Math.min(goal, last))).focus();
  }
}
