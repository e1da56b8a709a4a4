// The character, and the motions that pose it. Their tracks are those of lessons/tracks.py.

const PROPERTIES = { translation: "position", rotation: "quaternion", scale: "scale" };

// A surface darkens where it turns away from the eye, which draws a soft line between two fingers,
// and between a hand and the face behind it.
const EDGE_SHADING = `
  float facing = abs(dot(normal, normalize(vViewPosition)));
  outgoingLight *= mix(vec3(0.45, 0.39, 0.38), vec3(1.0), smoothstep(0.0, 0.6, facing));
  #include <opaque_fragment>`;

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
    const bytes = await unpacked(character.gltf).arrayBuffer();
    const gltf = await new THREE.GLTFLoader().parseAsync(bytes, "");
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

  /** A motion has no tracks for what it leaves at rest, so the last one's are undone first. */
  perform(tracks) {
    for (const { set, rest } of this.tracks) set(rest);
    this.tracks = tracks.map(([node, path, step, changes]) => {
      const { get, set } = accessTo(this.nodes[node], path);
      const columns = changes.map((column) => {
        let sum = 0;
        return [0, ...column.map((change) => (sum += change) * step)];
      });
      return { set, rest: get(), columns, turns: path === "rotation" };
    });
  }

  /** Take a pose between two frames, which need not be neighbours. */
  pose(from, to, share) {
    for (const { set, columns, turns } of this.tracks) {
      const at = (frame) => columns.map((column) => column[frame + 1] ?? column.at(-1));
      // The signs of a track's quaternions are those of a way that the joint can take, so they stay.
      const values = mixed(at(from), at(to), share);
      const size = turns ? Math.hypot(...values) : 1;
      set(values.map((value) => value / size));
    }
  }
}
