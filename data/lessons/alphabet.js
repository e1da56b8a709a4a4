// Put the spelling of any word together from the alphabet's motion.
//
// That motion has each letter twice: at the common spot, and a little aside for a doubled letter.

const CHANGE_SHARE = 0.4; // of a letter's time, in which the hand changes from the one before
const RISE_SECONDS = 0.55; // from rest to the first letter, and back from the last
const SPACE_LETTERS = 1.5; // for how long the hand stays between two words

/** Letters go by their hiragana and their lower case. Accents count, where there is such a letter. */
const letterKey = (text) => inOneForm(text.normalize("NFKC"));
const unaccented = (character) => [...searchable(character).normalize("NFC")];

/** Letters are small, so the view of the body ends just below the hands. */
function bust({ views: { body }, cues: [{ view: hands }] }) {
  const [x, y, z, halfWidth, halfHeight] = body;
  const [top, bottom] = [y + halfHeight, Math.max(y - halfHeight, hands[1] - hands[4])];
  return [x, (top + bottom) / 2, z, halfWidth, (top - bottom) / 2];
}

class Alphabet {
  #loading;

  constructor({ letters, file, rate }, catalogue) {
    Object.assign(this, { file, rate, texts: Object.keys(letters) });
    this.signs = Object.values(letters).map((gloss) => catalogue.byGloss.get(gloss));
    this.byKey = new Map(this.texts.map((text) => [letterKey(text), text]));
    this.characters = new Set([...this.byKey.keys()].join(""));
    this.longest = Math.max(...[...this.byKey.keys()].map((key) => [...key].length));
  }

  /** Each word's letters, the longest match first, and the characters that there is no letter for. */
  split(text) {
    const missing = new Set();
    const words = letterKey(text).split(/\s+/).map((word) => {
      const rest = [...word].flatMap((one) => (this.characters.has(one) ? one : unaccented(one)));
      const letters = [];
      while (rest.length) {
        let size = Math.min(this.longest, rest.length);
        while (size > 1 && !this.byKey.has(rest.slice(0, size).join(""))) size--;
        const key = rest.splice(0, size).join("");
        if (this.byKey.has(key)) letters.push(this.byKey.get(key));
        else if (!/[\s\p{P}]/u.test(key)) missing.add(key);
      }
      return letters;
    });
    return { words: words.filter((letters) => letters.length), missing: [...missing] };
  }

  /** A motion that spells these words, at so many letters a second. */
  async spelled(words, rate) {
    this.#loading ??= loadData(this.file).catch((error) => {
      this.#loading = null;
      throw error;
    });
    const source = await this.#loading;
    const [whole] = source.cues;
    const stretch = this.rate / rate;
    const letterFrames = source.fps / rate;
    // Each piece plays the source from one frame to another, or else `changes` straight to that one.
    const pieces = [{ start: 0, end: 0, from: 0, to: 0 }];
    const add = (frames, to, changes) => {
      const { end: start, to: from } = pieces.at(-1);
      pieces.push({ start, end: start + frames, from, to, changes });
      return pieces.at(-1);
    };
    const cues = words.map((word, index) => {
      let doubled = false;
      const letters = word.map((text, count) => {
        doubled = text === word[count - 1] && !doubled;
        const own = whole.letters.filter(({ gloss }) => gloss === text)[Number(doubled)];
        add(index + count ? CHANGE_SHARE * letterFrames : RISE_SECONDS * source.fps, own.start, true);
        const { start, end } = add((own.end - own.start) * stretch, own.end);
        return { gloss: text, start: Math.round(start), end: Math.round(end) };
      });
      add(letterFrames * (index + 1 < words.length ? SPACE_LETTERS : 0.5), pieces.at(-1).to);
      const [start, end] = [letters[0].start, Math.round(pieces.at(-1).end)];
      return { ...whole, gloss: word.join(""), letters, start, end };
    });
    const last = Math.ceil(add(RISE_SECONDS * source.fps, 0, true).end);
    const at = (frame) => {
      const { start, end, from, to, changes } = pieces.findLast((piece) => piece.start <= frame);
      const share = end > start ? Math.min((frame - start) / (end - start), 1) : 1;
      return changes ? [from, to, eased(share)] : between(from + (to - from) * share);
    };
    for (const cue of cues) {
      cue.path = Array.from({ length: cue.end - cue.start + 1 }, (_, count) => {
        const [from, to, share] = at(cue.start + count);
        const place = (frame) => whole.path[Math.min(Math.max(frame - whole.start, 0), whole.path.length - 1)];
        return mixed(place(from), place(to), share);
      });
    }
    return { ...source, cues, last, at, views: { ...source.views, body: bust(source) } };
  }
}
