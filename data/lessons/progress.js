// What the learner knows, kept in the browser, and so which sign is asked next.
//
// Each sign that has been asked is in a box. A right answer moves it up one, and a wrong one puts
// it in the first. The box says after how many questions it comes back.

const GAPS = [3, 12, 30, 75, 200];
const KNOWN_BOX = 2;
const PROGRESS_FORMAT = 1;
const PROGRESS_KEY = `SignLang lessons ${new URL(".", location.href).pathname}`;

class Progress {
  turn = 0;
  typing = false; // whether the learner types answers, or chooses them
  cards = new Map(); // by gloss: the box, and the turn at which it is due

  /** Another tab may have gone on meanwhile. Without storage, progress lasts as long as the page. */
  #load() {
    try {
      const { format, turn, cards, typing } = JSON.parse(localStorage.getItem(PROGRESS_KEY));
      const sound = cards.every(([, { box, due }]) => box in GAPS && Number.isFinite(due));
      if (format === PROGRESS_FORMAT && sound && Number.isFinite(turn)) {
        [this.turn, this.cards, this.typing] = [turn, new Map(cards), typing === true];
      }
    } catch {
      // Nothing has been stored, or the browser forbids it.
    }
  }

  #save() {
    const stored = { format: PROGRESS_FORMAT, turn: this.turn, cards: [...this.cards], typing: this.typing };
    try {
      localStorage.setItem(PROGRESS_KEY, JSON.stringify(stored));
    } catch {
      // The browser forbids it, or its storage is full.
    }
  }

  /** Of the signs that are due, the least known; else a new one; else the one that is due soonest. */
  next(words, last) {
    this.#load();
    const others = words.length > 1 ? words.filter((word) => word !== last) : words;
    const card = (word) => this.cards.get(word.id);
    const asked = others.filter(card).sort((a, b) => card(a).due - card(b).due);
    const due = asked.filter((word) => card(word).due <= this.turn);
    due.sort((a, b) => card(a).box - card(b).box);
    return due[0] ?? anyOf(others.filter((word) => !card(word))) ?? asked[0];
  }

  note(word, right) {
    this.#load();
    const box = right ? Math.min((this.cards.get(word.id)?.box ?? 0) + 1, GAPS.length - 1) : 0;
    this.cards.set(word.id, { box, due: this.turn + GAPS[box] });
    this.turn++;
    this.#save();
  }

  setTyping(typing) {
    this.#load();
    this.typing = typing;
    this.#save();
  }

  known(words) {
    return words.filter((word) => this.cards.get(word.id)?.box >= KNOWN_BOX).length;
  }

  forget(words) {
    this.#load();
    for (const word of words) this.cards.delete(word.id);
    this.#save();
  }
}
