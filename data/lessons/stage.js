// The camera and the lights. The signer's chest is at the origin, facing +Z, with Y up.
//
// A view is [x, y, z, half width, half height]: what the picture must hold. The camera keeps its
// distance and narrows its lens to fit one, so that a close-up never ends inside the body.

const DISTANCE = 2.6;
const HAND_REACH = 0.09; // from the middle of a hand to its edge
const GLIDE_SECONDS = 0.35;
const LESS_MOTION = matchMedia("(prefers-reduced-motion: reduce)");
// Degrees round to the signer's left, and up.
const ANGLES = {
  front: [0, 3],
  left: [65, 5],
  right: [-65, 5],
  above: [0, 78],
  behind: [-135, 35],
};

const mixed = (from, to, share) => from.map((value, i) => value + (to[i] - value) * share);
const eased = (share) => (share >= 1 ? 1 : share <= 0 ? 0 : share * share * (3 - 2 * share));

class Stage {
  /** `changed` is called when the picture needs drawing again. */
  constructor(THREE, canvas, signer, hand, changed) {
    this.THREE = THREE;
    this.changed = changed;
    this.side = hand === "left" ? -1 : 1;
    try {
      this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true });
    } catch {
      throw new Error(label("needs_webgl"));
    }
    this.renderer.shadowMap.enabled = true;
    this.mirror = new THREE.Group().add(signer.object);
    this.camera = new THREE.PerspectiveCamera(20, 1, 0.05, 20);
    this.scene = new THREE.Scene().add(this.mirror, this.camera);
    this.#addLights();

    this.controls = new THREE.OrbitControls(this.camera, canvas);
    Object.assign(this.controls, {
      minDistance: 0.45,
      maxDistance: 2.5 * DISTANCE,
      maxPolarAngle: (115 * Math.PI) / 180, // no lower than the signer's knees
      rotateSpeed: 0.6,
    });
    // The style sheet leaves a swipe up or down to the page. What it turned until then is undone.
    canvas.style.touchAction = "";
    let beforeSwipe;
    canvas.addEventListener("pointerdown", () => (beforeSwipe = this.placing));
    canvas.addEventListener("pointercancel", () => this.#place(beforeSwipe));
    this.controls.addEventListener("change", changed);
    this.view = [0, 0, 0, 1, 1];
    this.glide = null;
    this.#place([...ANGLES.front, DISTANCE, 0, 0, 0]);

    canvas.addEventListener("webglcontextrestored", changed);
    new ResizeObserver(() => {
      if (!canvas.clientHeight) return;
      this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
      this.renderer.setSize(canvas.clientWidth, canvas.clientHeight, false);
      this.camera.aspect = canvas.clientWidth / canvas.clientHeight;
      changed();
    }).observe(canvas);
  }

  /** The lights go round with the camera, so that no side of a hand is ever dark. */
  #addLights() {
    const { THREE } = this;
    this.lights = new THREE.Group();
    const sun = (strength, ...place) => {
      const light = new THREE.DirectionalLight(0xffffff, strength);
      light.position.set(...place).setLength(2);
      light.target = this.lights;
      this.lights.add(light);
      return light;
    };
    this.key = sun(1.75, 0.42, 0.5, 1);
    sun(0.6, -1, 0, 0.8);
    sun(1.1, -0.6, 0.7, -1);
    this.key.castShadow = true;
    this.key.shadow.mapSize.set(2048, 2048);
    Object.assign(this.key.shadow, { radius: 4, intensity: 0.7, normalBias: 0.004, bias: -0.0004 });
    this.scene.add(this.lights, new THREE.HemisphereLight(0xffffff, 0xd8ccc8, 1.3));
  }

  /** Degrees round and up, the distance, and how far the learner has moved off the view's centre. */
  get placing() {
    const { controls } = this;
    const degrees = 180 / Math.PI;
    return [
      controls.getAzimuthalAngle() * degrees,
      90 - controls.getPolarAngle() * degrees,
      controls.getDistance(),
      ...controls.target.toArray().map((value, i) => value - this.view[i]),
    ];
  }

  #place([round, up, distance, ...shift]) {
    const radians = Math.PI / 180;
    const { target } = this.controls;
    target.fromArray(shift.map((value, i) => value + this.view[i]));
    this.camera.position
      .setFromSphericalCoords(distance, (90 - up) * radians, round * radians)
      .add(target);
    this.controls.update();
  }

  /** Move smoothly to the next view, undo any zoom, and turn to a named angle if one is given. */
  glideTo(angle) {
    const from = this.placing;
    let [round, up] = ANGLES[angle] ?? from;
    if (angle === "behind") round *= this.side * this.mirror.scale.x; // over the dominant shoulder
    const nearestWay = round + 360 * Math.round((from[0] - round) / 360);
    const to = [nearestWay, up, DISTANCE, 0, 0, 0];
    this.glide = { from, to, view: this.view, began: performance.now() };
    this.changed();
  }

  turn(round, up) {
    this.controls.rotateLeft((-round * Math.PI) / 180);
    this.controls.rotateUp((up * Math.PI) / 180);
  }

  zoom(factor) {
    if (this.glide) this.#place(this.glide.to); // or it would undo the zoom
    this.glide = null;
    this.controls.dollyIn(1 / factor);
  }

  setMirrored(mirrored) {
    this.mirror.scale.x = mirrored ? -1 : 1;
    this.changed();
  }

  #halfHeight(view) {
    return Math.max(view[4], view[3] / this.camera.aspect);
  }

  /** Zooming in leads to the `hands`, which is a view, and at last to the middle of one `hand`. */
  #zoomedIn(view, { hands, hand }, distance) {
    const [whole, close] = [view, hands].map((own) => this.#halfHeight(own));
    const shown = (whole * distance) / DISTANCE;
    if (shown > 0.999 * whole) return view;
    const share = (whole - shown) / Math.max(whole - close, 0.2 * whole);
    const centre = mixed(view.slice(0, 3), hands, Math.min(share, 1));
    const room = Math.max(shown * Math.min(this.camera.aspect, 1) - HAND_REACH, 0);
    const near = centre.map((value, i) => Math.min(Math.max(value, hand[i] - room), hand[i] + room));
    return [...mixed(centre, near, Math.min(share, 1)), ...view.slice(3)];
  }

  draw(wanted, closer) {
    let { placing } = this;
    const distance = this.glide ? DISTANCE : placing[2];
    const [x, ...others] = closer ? this.#zoomedIn(wanted, closer, distance) : wanted;
    let view = [x * this.mirror.scale.x, ...others];
    if (this.glide) {
      const { from, to, began } = this.glide;
      const share = LESS_MOTION.matches
        ? 1
        : eased((performance.now() - began) / 1000 / GLIDE_SECONDS);
      view = mixed(this.glide.view, view, share);
      placing = mixed(from, to, share);
      if (share < 1) this.changed();
      else this.glide = null;
    }
    this.view = view;
    this.#place(placing);

    const { camera } = this;
    const halfHeight = this.#halfHeight(view);
    camera.fov = (2 * Math.atan(halfHeight / DISTANCE) * 180) / Math.PI;
    camera.updateProjectionMatrix();
    this.#aimLights((halfHeight * placing[2]) / DISTANCE);
    this.renderer.render(this.scene, camera);
  }

  /** Shadows are worked out for what is in the picture only, so they stay fine in a close-up. */
  #aimLights(halfHeight) {
    this.lights.position.copy(this.controls.target);
    this.lights.quaternion.copy(this.camera.quaternion);
    const { camera } = this.key.shadow;
    const reach = Math.max(0.35, halfHeight * Math.max(1.3, this.camera.aspect));
    Object.assign(camera, { left: -reach, right: reach, top: reach, bottom: -reach, far: 4 });
    camera.updateProjectionMatrix();
  }
}
