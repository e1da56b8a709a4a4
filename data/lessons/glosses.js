// The row of glosses under the signer, which marks the sign and the letter that are being signed.

class Glosses {
  #signs = []; // each with its element and its frames
  #letters = [];
  #follows = true; // whether the row scrolls along, which it does until the learner scrolls it
  #scrolledTo = 0;

  constructor(onChosen) {
    this.onChosen = onChosen;
    $("glosses").onscroll = () => {
      if (Math.abs($("glosses").scrollLeft - this.#scrolledTo) > 2) this.#follows = false;
    };
  }

  show(cues) {
    this.#letters = [];
    this.#signs = cues.map((cue) => ({ ...cue, cue, node: this.#button(cue) }));
    $("glosses").replaceChildren(...this.#signs.map(({ node }) => element("li", node)));
    $("glosses").scrollLeft = this.#scrolledTo = 0;
    this.#follows = true;
  }

  #button(cue) {
    const letters = cue.letters?.map((one) => ({ ...one, node: element("span", one.gloss) }));
    this.#letters.push(...(letters ?? []));
    const notes = cue.notes.map((note) => label(...note)).join(" · ");
    const gloss = element("bdi", ...(letters?.map(({ node }) => node) ?? [cue.gloss]));
    const button = element("button", gloss, element("small", notes));
    button.onclick = () => this.onChosen(cue);
    return button;
  }

  /** Show which sign a repeat would be of. */
  choose(chosen) {
    for (const { node, cue } of this.#signs) node.classList.toggle("chosen", cue === chosen);
  }

  /** Return the gloss of this frame, if it has one that is shown. */
  mark(frame) {
    // Two signs share a frame where there is no transition, and it counts as the later one's.
    const present = [this.#signs, this.#letters].map((marks) =>
      marks.findLast(({ start, end }) => start <= frame && frame <= end),
    );
    for (const mark of [...this.#signs, ...this.#letters]) {
      const now = String(present.includes(mark));
      if (mark.node.getAttribute("aria-current") === now) continue;
      mark.node.setAttribute("aria-current", now);
      if (mark === present[0]) this.#scrollTo(mark.node);
    }
    return present[0]?.gloss ?? "";
  }

  #scrollTo(node) {
    const row = $("glosses");
    row.onscroll(); // the event for a scroll that has just happened may still be on its way
    if (!this.#follows) return;
    const [outer, inner] = [row, node].map((own) => own.getBoundingClientRect());
    row.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
    this.#scrolledTo = row.scrollLeft;
  }
}
