// The playhead, its controls and the row of glosses. Times are frames, and need not be whole.
//
// A motion has `cues`: one for each sign, point or spelled word, from its `start` to its `end`.

const REST_SECONDS = 0.5; // before a repeat, so that its beginning can be told from the end
const FACES = { q: "yes/no question", whq: "wh-question", neg: "negation" };

class Player {
  motion = null;
  frame = 0;
  playing = false;
  focus = "body";
  #marks = []; // each highlighted element, with its frames
  #repeated = 0; // which cue "Repeat this sign" means
  #rested = 0;
  #lastTick = null;
  #asked = false;

  constructor(THREE, signer, hand) {
    this.signer = signer;
    this.stage = new Stage(THREE, $("signer"), signer, hand, () => this.#askToDraw());
    $("play").onclick = () => this.setPlaying(!this.playing);
    $("back").onclick = () => this.step(-1);
    $("on").onclick = () => this.step(1);
    $("frame").oninput = () => {
      const frame = $("frame").valueAsNumber;
      this.setPlaying(false);
      this.seek(frame);
    };
    $("repeat").onchange = () => this.seek(this.frame);
    $("zoom-in").onclick = () => this.stage.zoom(1.25);
    $("zoom-out").onclick = () => this.stage.zoom(0.8);
    $("mirror").onclick = () => {
      const mirrored = $("mirrored").hidden;
      $("mirrored").hidden = !mirrored;
      $("mirror").setAttribute("aria-pressed", mirrored);
      this.stage.setMirrored(mirrored);
    };
    onChoice("angle", (angle) => this.stage.glideTo(angle));
    onChoice("focus", (focus) => this.lookAt(focus));
  }

  /** Show nothing, so that no sign is ever seen under the name of another. */
  clear() {
    this.motion = null;
    $("signer").style.opacity = 0;
    $("glosses").replaceChildren();
    $("counter").replaceChildren();
  }

  show(motion, tracks) {
    this.motion = motion;
    this.signer.perform(tracks);
    this.#marks = [];
    $("glosses").replaceChildren(...motion.cues.map((cue) => element("li", this.#gloss(cue))));
    $("frame").max = motion.last;
    $("controls").disabled = false;
    // A learner who asks for less motion gets a still of the first sign, and starts it at will.
    const [{ start, end }] = motion.cues;
    this.seek(LESS_MOTION.matches ? Math.round((start + end) / 2) : 0);
    this.setPlaying(!LESS_MOTION.matches);
  }

  #gloss(cue) {
    const marked = (node, { start, end }) => {
      this.#marks.push({ node, start, end });
      return node;
    };
    const letters = cue.letters?.map((letter) => marked(element("span", letter.gloss), letter));
    const notes = [cue.note, ...cue.face.map((face) => FACES[face] ?? face)].filter(Boolean);
    const button = element(
      "button",
      ...(letters ?? [cue.gloss]),
      element("small", notes.join(" · ")),
    );
    button.onclick = () => this.seek(cue.start);
    return marked(button, cue);
  }

  setPlaying(playing) {
    if (!this.motion) return;
    this.playing = playing;
    this.#lastTick = null;
    const [first, last] = this.#stretch;
    if (!playing) this.frame = Math.round(this.frame);
    else if (this.frame < first || this.frame >= last) this.frame = first;
    $("play").setAttribute("aria-label", playing ? "Pause" : "Play");
    $("play")
      .querySelector("use")
      .setAttribute("href", playing ? "#icon-pause" : "#icon-play");
    this.#showFrame();
  }

  seek(frame) {
    if (!this.motion) return;
    const { cues, last } = this.motion;
    this.frame = Math.min(Math.max(frame, 0), last);
    this.#repeated = Math.max(
      0,
      cues.findLastIndex((cue) => cue.start <= this.frame),
    );
    this.#rested = 0;
    this.#showFrame();
  }

  step(frames) {
    this.setPlaying(false);
    this.seek(this.frame + frames);
  }

  lookAt(focus) {
    this.focus = focus;
    showChoice("focus", focus);
    this.stage.glideTo();
  }

  /** The first and the last frame that are played. */
  get #stretch() {
    const { start, end } = this.motion.cues[this.#repeated];
    return $("repeat").value === "sign" ? [start, end] : [0, this.motion.last];
  }

  #advance(seconds) {
    const [first, last] = this.#stretch;
    const frame = this.frame + seconds * this.motion.fps * Number($("speed").value);
    this.frame = Math.min(Math.max(frame, first), last);
    if (frame >= last) {
      this.#rested += seconds;
      if ($("repeat").value === "off") this.setPlaying(false);
      else if (this.#rested > REST_SECONDS) this.seek(first);
    }
    this.#showFrame();
  }

  #showFrame() {
    const frame = Math.round(this.frame);
    const { last, cues } = this.motion;
    const isAt = ({ start, end }) => start <= frame && frame <= end;
    // Two signs share a frame where there is no transition, and it counts as the later one's.
    const present = ["BUTTON", "SPAN"].map((tag) =>
      this.#marks.findLast((mark) => mark.node.tagName === tag && isAt(mark)),
    );
    for (const mark of this.#marks) {
      const { node } = mark;
      const now = String(present.includes(mark));
      if (node.getAttribute("aria-current") === now) continue;
      node.setAttribute("aria-current", now);
      if (mark === present[0]) {
        $("glosses").scrollLeft =
          node.offsetLeft - ($("glosses").clientWidth - node.offsetWidth) / 2;
      }
    }
    const place = `Frame ${frame + 1} of ${last + 1}`;
    $("counter").textContent = this.playing ? "" : place;
    $("frame").value = frame;
    $("frame").setAttribute("aria-valuetext", `${place} ${cues.findLast(isAt)?.gloss ?? ""}`);
    this.#askToDraw();
  }

  /** The camera is still during a sign, so that its movement shows, and moves on between signs. */
  get #view() {
    const { cues, views } = this.motion;
    if (this.focus !== "hands") return views[this.focus];
    const index = Math.max(
      0,
      cues.findLastIndex((cue) => cue.start <= this.frame),
    );
    const [cue, next = cue] = cues.slice(index, index + 2);
    return mixed(
      cue.view,
      next.view,
      eased((this.frame - cue.end) / Math.max(next.start - cue.end, 1)),
    );
  }

  /** Nothing is drawn while nothing changes, which spares a phone's battery. */
  #askToDraw() {
    if (this.#asked) return;
    this.#asked = true;
    requestAnimationFrame((now) => {
      this.#asked = false;
      if (!this.motion) return;
      // After a stall, such as in a hidden tab, go on from where it stopped.
      if (this.playing) this.#advance(Math.min((now - (this.#lastTick ?? now)) / 1000, 0.25));
      this.#lastTick = now;
      this.signer.pose(this.frame / this.motion.fps);
      this.stage.draw(this.#view);
      $("signer").style.opacity = 1;
    });
  }
}
