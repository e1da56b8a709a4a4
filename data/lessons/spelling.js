// Spell what the learner types, and drill the reading of spelled words.

const RATES = [1, 1.5, 2, 3, 4, 5]; // letters a second
const USUAL_RATE = 2;
const DRILL_LENGTHS = [3, 8];
const FEWEST_DRILL_WORDS = 10; // with fewer, runs of letters are drilled too

class Spelling {
  #text = "";
  #options = {};
  #score = [0, 0]; // right, and asked

  constructor(alphabet, catalogue) {
    this.catalogue = catalogue;
    this.alphabet = new Alphabet(alphabet, catalogue);
    $("rate").append(...RATES.map((rate) => new Option(label("letters_a_second", rate), rate)));
    $("rate").value = USUAL_RATE;
    $("rate").onchange = () => this.#play();
    onChoice("spelling", (mode) => (location.hash = mode));
  }

  #begin(mode, heading) {
    showChoice("spelling", mode);
    showHeading(heading);
    showVerdict();
    showReview(reviewOfSigns(this.alphabet.signs, true), this.alphabet.signs);
    showRows("details", creditRows({}, this.alphabet.signs));
    $("typing").hidden = false;
    // On a touch screen this would bring up a keyboard that hides the signer.
    if (matchMedia("(pointer: fine)").matches) $("typed").focus({ preventScroll: true });
  }

  #play() {
    const { words, missing } = this.alphabet.split(this.#text);
    if (missing.length) return clearStage(label("no_letter", missing.join(LABELS.comma)));
    if (!words.length) return clearStage(label("type_to_spell"));
    return perform(this.alphabet.spelled(words, Number($("rate").value)), this.#options);
  }

  open(text) {
    this.#text = text.slice(0, $("typed").maxLength);
    this.#options = {};
    this.#begin("spell", this.#text || label("spell_a_word"));
    offerTyping("name_or_word", "spell_it", (typed) => {
      history.replaceState(history.state, "", addressOf("spell", typed));
      this.open(typed);
    });
    $("typed").value = this.#text;
    return this.#play();
  }

  /** The words of the lexicon and of its sentences that are of a length to drill. */
  get #drillWords() {
    const { word, sentence } = this.catalogue.lessons;
    const signs = word.filter((one) => !this.alphabet.signs.includes(one));
    const texts = [...signs.map(meaningOf), ...sentence.map(({ name }) => name)].join(" ");
    const fits = (text) => {
      const { words, missing } = this.alphabet.split(text);
      const size = words[0]?.length;
      return !missing.length && size >= DRILL_LENGTHS[0] && size <= DRILL_LENGTHS[1];
    };
    return [...new Set(texts.toLowerCase().match(/[\p{L}\p{M}]+(?![\p{L}\p{M}'’])/gu))].filter(fits);
  }

  #nextDrillWord() {
    this.drillWords ??= this.#drillWords;
    const words = this.drillWords.filter((word) => word !== this.#text);
    if (Math.random() * FEWEST_DRILL_WORDS < words.length) return anyOf(words);
    const letters = this.alphabet.texts.filter((text) => !/\d/.test(text));
    return Array.from({ length: DRILL_LENGTHS[0] + 1 }, () => anyOf(letters)).join("");
  }

  drill() {
    const word = (this.#text = this.#nextDrillWord());
    let answered = false;
    const showScore = () => ($("score").textContent = label("score", ...this.#score));
    const judge = (typed) => {
      if (answered) {
        this.drill();
        return $("typed").focus({ preventScroll: true });
      }
      if (!player?.motion) return;
      const spelling = (text) => JSON.stringify(this.alphabet.split(text));
      const right = spelling(typed) === spelling(word);
      answered = true;
      this.#options = { once: true };
      this.#score = [this.#score[0] + right, this.#score[1] + 1];
      showScore();
      showVerdict(right ? label("right") : label("wrong", word), right);
      $("name").textContent = word;
      if (document.activeElement !== $("typed")) $("onward").focus({ preventScroll: true });
      player.reveal();
    };
    this.#options = { secret: true, once: true };
    this.#begin("drill", label("which_word"));
    offerTyping("spelled_word", "check", judge);
    $("onward").onclick = () => judge("");
    showScore();
    return this.#play();
  }
}
