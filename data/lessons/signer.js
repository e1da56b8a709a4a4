// The character, and the motions that pose it. A motion is a glTF file with the character's nodes,
// no meshes and one animation.

const PROPERTIES = { translation: "position", rotation: "quaternion", scale: "scale" };

// A surface darkens where it turns away from the eye, which draws a soft line between two fingers,
// and between a hand and the face behind it.
const EDGE_SHADING = `
  float facing = abs(dot(normal, normalize(vViewPosition)));
  outgoingLight *= mix(vec3(0.45, 0.39, 0.38), vec3(1.0), smoothstep(0.0, 0.6, facing));
  #include <opaque_fragment>`;

async function parseGltf(THREE, packed) {
  return new THREE.GLTFLoader().parseAsync(await unpacked(packed), "");
}

/** Functions that get and set what a glTF channel animates, as an array. */
function accessTo(node, path) {
  if (path in PROPERTIES) {
    const property = node[PROPERTIES[path]];
    return { get: () => property.toArray(), set: (values) => property.fromArray(values) };
  }
  // A mesh with several materials is a group of meshes.
  const meshes = node.isMesh ? [node] : node.children.filter((child) => child.isMesh);
  const weights = meshes.map((mesh) => mesh.morphTargetInfluences);
  return {
    get: () => [...weights[0]],
    set: (values) => weights.forEach((own) => own.splice(0, own.length, ...values)),
  };
}

class Signer {
  static async of(THREE, character) {
    const gltf = await parseGltf(THREE, character.gltf);
    return new Signer(THREE, gltf.scene, await gltf.parser.getDependencies("node"), character);
  }

  constructor(THREE, scene, nodes, character) {
    this.THREE = THREE;
    this.nodes = nodes;
    this.tracks = [];
    this.object = scene;
    scene.applyMatrix4(new THREE.Matrix4().set(...character.placement));
    scene.traverse((mesh) => {
      if (!mesh.isMesh) return;
      mesh.castShadow = mesh.receiveShadow = true;
      mesh.frustumCulled = false; // its bounds are those of the rest pose
      mesh.material.onBeforeCompile = (shader) => {
        if (!mesh.material.isMeshStandardMaterial) return;
        shader.fragmentShader = shader.fragmentShader.replace(
          "#include <opaque_fragment>",
          EDGE_SHADING,
        );
      };
    });
  }

  /** A motion's tracks, for `perform`. */
  async read(packed) {
    const { parser, animations } = await parseGltf(this.THREE, packed);
    return parser.json.animations[0].channels.map(({ target }, index) => ({
      ...accessTo(this.nodes[target.node], target.path),
      curve: animations[0].tracks[index].createInterpolant(),
    }));
  }

  /** A motion has no tracks for what it leaves at rest, so the last one's are undone first. */
  perform(tracks) {
    for (const { set, rest } of this.tracks) set(rest);
    this.tracks = tracks.map((track) => ({ ...track, rest: track.get() }));
  }

  pose(seconds) {
    for (const { set, curve } of this.tracks) set(curve.evaluate(seconds));
  }
}
