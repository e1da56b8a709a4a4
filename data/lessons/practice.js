// Practice: the signer signs, and the learner chooses or types the meaning.

const CHOICES = 4;

const glossOf = (word) => word.name.replace(/^fs-/i, ""); // without the mark of a letter
const meaningOf = (word) => word.meaning?.replaceAll(/\s*;\s*/g, "; ") ?? glossOf(word);

/** What counts as typing a sign's meaning. A gloss may have a number or a sense in brackets. */
function answersTo(word) {
  const gloss = glossOf(word);
  const short = word.meaning ? [] : [gloss.replace(/(?<=\p{L})(-\d+|\s*[({].*[)}])$/u, "")];
  return [...word.names, gloss, ...short].map(bare);
}

class Practice {
  progress = new Progress();
  asked = null;
  #answered = false;

  constructor(catalogue) {
    this.catalogue = catalogue;
    const topics = new Set(catalogue.lessons.word.map((word) => word.topic));
    const own = catalogue.topics.filter(({ id }) => topics.has(id));
    $("pool").append(...own.map(({ id }) => new Option(topicName(id), id)));
    $("pool").hidden = !own.length;
    $("pool").onchange = () => (location.hash = Practice.address($("pool").value));
    onChoice("answering", (how) => {
      this.progress.setTyping(how === "type");
      if (this.#answered) this.#ask(true);
      else this.#showWayToAnswer(true);
      player?.setMouthing(this.#needsLips);
    });
    $("forget").onclick = () => {
      if (!confirm(label("start_again_question"))) return;
      this.progress.forget(this.words);
      this.#ask();
    };
  }

  static address(topic) {
    return topic ? addressOf("practice", topic) : "#practice";
  }

  /** A topic without words stands for all. */
  open(topic) {
    const all = this.catalogue.lessons.word;
    const own = all.filter((word) => topic && word.topic === topic);
    this.words = own.length ? own : all;
    $("pool").value = own.length ? topic : "";
    $("onward").onclick = () => (this.#answered ? this.#ask(true) : this.#judge(false));
    return this.#ask();
  }

  /** The sign, and those that look most like it. None could be taken for another, or for its meaning. */
  choicesFor(word) {
    const chosen = [word];
    const unfair = new Set([...word.same, ...word.close]);
    const meanings = new Set([word, ...word.same].flatMap(answersTo));
    // The nearest is always offered, and the others vary.
    const varied = (alike) => [...alike.slice(0, 1), ...shuffled(alike.slice(1, CHOICES + 1)), ...alike];
    const all = this.catalogue.lessons.word;
    // When a topic is practised, a choice from outside it is plainly wrong.
    const inTopic = this.words !== all && this.words?.includes(word);
    const own = inTopic ? [...varied(word.akin), ...shuffled(this.words)] : [];
    for (const other of [...own, ...varied(word.alike), ...shuffled(all)]) {
      if (unfair.has(other) || answersTo(other).some((own) => meanings.has(own))) continue;
      answersTo(other).forEach((own) => meanings.add(own));
      if (chosen.push(other) === CHOICES) break;
    }
    return shuffled(chosen);
  }

  async #ask(takesFocus = false) {
    const word = (this.asked = this.progress.next(this.words, this.asked));
    this.#answered = false;
    showHeading(label("which_sign"));
    showWordReview(word);
    showVerdict();
    this.#showProgress();
    offerTyping("meaning", "check", (text) => {
      const answers = [word, ...word.same].flatMap(answersTo);
      const typed = text.split(SEPARATORS).filter(Boolean).map(bare);
      if (this.#answered) this.#ask(true);
      else this.#judge(typed.length > 0 && typed.every((own) => answers.includes(own)));
    });
    this.offered = this.choicesFor(word);
    $("choices").replaceChildren(...this.offered.map((one, index) => this.#button(one, index)));
    this.#showWayToAnswer(takesFocus);
    await perform(loadData(word.file), { secret: true, mouthing: this.#needsLips });
  }

  /** Lips give the answer away, but may be all that tells a sign from one that is never offered. */
  get #needsLips() {
    return $("choices").hidden && this.asked.close.length > 0;
  }

  #button(word, index) {
    const button = element("button", element("kbd", index + 1), element("bdi", meaningOf(word)));
    button.onclick = () => {
      if (this.#answered) return showLesson(word, this.catalogue); // to compare it with the others
      if (this.#judge(word === this.asked) && word !== this.asked) button.className = "wrong";
    };
    return button;
  }

  #showWayToAnswer(takesFocus) {
    // With too few signs to choose from, typing is the only way.
    const typing = this.progress.typing || this.offered.length < 2;
    showChoice("answering", this.progress.typing ? "type" : "choose");
    $("choices").hidden = typing;
    $("typing").hidden = !typing;
    if (takesFocus) (typing ? $("typed") : $("name")).focus({ preventScroll: true });
  }

  /** Return whether the answer counts, which it does not before the sign has been seen. */
  #judge(right) {
    if (!player?.motion) return false;
    const word = this.asked;
    this.#answered = true;
    this.progress.note(word, right);
    this.#showProgress();
    describe(word, this.catalogue);
    showForm(player.motion.form);
    player.setMouthing(true);
    showVerdict(right ? label("right") : label("wrong", meaningOf(word)), right);
    $("choices").children[this.offered.indexOf(word)].className = "right";
    // A phone's keyboard stays up for as long as the field keeps the focus.
    if (document.activeElement !== $("typed")) $("onward").focus({ preventScroll: true });
    return true;
  }

  #showProgress() {
    $("progress").textContent = label("known", this.progress.known(this.words), this.words.length);
  }
}
