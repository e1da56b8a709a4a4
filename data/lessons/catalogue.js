// The lists of words and sentences, by topic and by search.

const PAGE_LENGTH = 100;
const SEPARATORS = /\s*[;,、،؛|]\s*/; // between a sign's meanings
const NATURAL_ORDER = new Intl.Collator(document.documentElement.lang, { numeric: true }).compare;

/** The topics that mark letters and numbers are English in a lexicon of any language. */
const topicName = (id) => LABELS[`topic_${id}`] ?? id;

function linkTo(lesson, ...content) {
  return Object.assign(element("a", ...content), { href: lesson.address, dir: "auto" });
}

class Catalogue {
  kind = "word";
  found = [];
  present = null;
  #kindIsChosen = false; // by the learner, during this search

  constructor({ words, sentences, topics }) {
    for (const word of words) {
      // `akin` are the look-alikes within its own topic.
      for (const key of ["alike", "akin", "close", "same"]) {
        word[key] = (word[key] ?? []).map((index) => words[index]);
      }
    }
    words.sort((a, b) => NATURAL_ORDER(a.name, b.name));
    this.lessons = { word: words, sentence: sentences };
    this.first = sentences[0] ?? words[0];
    this.byGloss = new Map(words.map((word) => [word.id, word]));
    this.topics = topics.sort((a, b) => NATURAL_ORDER(a.id, b.id));
    for (const [kind, lessons] of Object.entries(this.lessons)) {
      for (const lesson of lessons) {
        const { name, meaning = "", reading = "" } = lesson;
        lesson.kind = kind;
        lesson.address = addressOf(kind, lesson.id);
        const names = searchable([name, meaning, reading].join(";")).split(SEPARATORS);
        lesson.names = names.filter(Boolean);
        // Each name stands between tabs, so that a whole one can be told from a part.
        lesson.index = `\t${lesson.names.join("\t")}\t`;
      }
    }
    $("topic").append(...this.topics.map(({ id }) => new Option(topicName(id), id)));
    $("topics").hidden = !topics.length;
    $("kind").hidden = !sentences.length;

    $("search").oninput = () => {
      $("topic").value = ""; // a word is found whichever topic it is in
      if (!$("search").value) this.#kindIsChosen = false;
      else if (!this.#kindIsChosen) this.kind = "word";
      this.#filter(true);
    };
    $("search").onkeydown = (event) => {
      if (event.isComposing) return;
      const first = $("list").querySelector("a");
      if (event.key === "ArrowDown") first?.focus();
      else if (event.key === "Escape" && !$("search").value) $("signer").focus();
      else if (event.key === "Enter" && first) {
        first.click();
        $("signer").focus({ preventScroll: true }); // so that the next key is for the player
      } else return;
      event.preventDefault();
    };
    $("topic").onchange = () => this.showTopic($("topic").value);
    $("copy-topic").onclick = () => copyLink(addressOf("topic", $("topic").value));
    onChoice("kind", (kind) => {
      this.kind = kind;
      this.#kindIsChosen = Boolean($("search").value);
      this.#filter();
    });
    $("more").onclick = () => this.#link($("list").children.length).focus();
    $("list").onkeydown = (event) => this.#moveInList(event);
    $("list").addEventListener("focusin", (event) => this.#setTabStop(event.target));
    this.#filter(true);
  }

  showTopic(topic) {
    $("topic").value = topic;
    $("search").value = "";
    this.kind = "word";
    this.#filter(true);
  }

  /** The lesson so many places from the present one in the list, or else the list's first. */
  neighbour(places) {
    const index = this.found.indexOf(this.present);
    return this.found.at(index < 0 ? 0 : (index + places) % this.found.length);
  }

  /** Mark the lesson that is shown, if any, and change the list if it is not there. */
  select(lesson) {
    this.present = lesson;
    $("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
    if (!lesson) return;
    if (!this.found.includes(lesson)) {
      this.kind = lesson.kind;
      $("search").value = "";
      if ($("topic").value) $("topic").value = lesson.topic ?? "";
      this.#filter();
    }
    const link = this.#link(this.found.indexOf(lesson));
    link.setAttribute("aria-current", true);
    this.#setTabStop(link);
    // Only the list scrolls: `scrollIntoView` would take a phone's page away from the signer.
    const box = $("list").parentNode;
    const [outer, inner] = [box, link].map((node) => node.getBoundingClientRect());
    box.scrollTop += Math.min(inner.top - outer.top, 0) + Math.max(inner.bottom - outer.bottom, 0);
  }

  /** Those with every word of the search; whole names first, then those that begin so. Else a topic's. */
  #matching(kind) {
    const wanted = searchable($("search").value)
      .split(/[\s;,、،؛|]+/)
      .filter(Boolean);
    const topic = $("topic").value;
    const offered = this.lessons[kind].filter((lesson) => !topic || lesson.topic === topic);
    const found = offered.filter(({ index }) => wanted.every((word) => index.includes(word)));
    if (!found.length && wanted.length) {
      const fits = ({ id }) => wanted.every((word) => searchable(topicName(id)).includes(word));
      const topics = new Set(this.topics.filter(fits).map(({ id }) => id));
      return offered.filter((lesson) => topics.has(lesson.topic));
    }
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
    $("found").textContent = counts
      .map((kind) => label(`${kind}_count`, found[kind].length))
      .join(" · ");
    $("copy-topic").hidden = !$("topic").value;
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
