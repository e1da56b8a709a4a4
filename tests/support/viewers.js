// Programs that are not ours, for the tests. NODE_PATH must lead to their npm packages.
//   node viewers.js validate FILE.glb                the Khronos validator's report
//   node viewers.js view FILE PICTURE FRACTION...    X_ITE's joints and points at these moments
const fs = require("fs"), path = require("path");
const [job, file, picture, ...fractions] = process.argv.slice(2);

async function validate() {
  const report = await require("gltf-validator").validateBytes(new Uint8Array(fs.readFileSync(file)));
  return report.issues;
}

// Runs in the page.
async function play([address, moments]) {
  const browser = document.querySelector("x3d-canvas").browser, played = [];
  await browser.loadURL(new X3D.MFString(address));
  const scene = browser.currentScene, clock = scene.getNamedNode("Clock");
  const humanoid = scene.getNamedNode("hanim_Signer");
  const movers = [...scene.routes].filter(route => route.sourceField === "fraction_changed");
  clock.enabled = false;
  const placed = (node, above) => {
    const matrix = new X3D.SFMatrix4f();
    matrix.setTransform(node.translation, node.rotation, node.scale, node.scaleOrientation, node.center);
    return above ? matrix.multRight(above) : matrix;
  };
  for (const moment of moments) {
    await browser.nextFrame();
    for (const route of movers) route.destinationNode.set_fraction = moment;
    for (let frame = 0; frame < 2; frame++) await browser.nextFrame();
    const joints = {}, points = {}, weights = {};
    const walk = (node, above) => {
      const kind = node.getNodeTypeName().replace("HAnim", "");
      if (kind !== "Joint" && kind !== "Segment") return;
      const matrix = kind === "Joint" ? placed(node, above) : above;
      if (kind === "Joint") joints[node.name] = {at: [...matrix.multVecMatrix(node.center)], matrix: [...matrix]};
      else if (node.coord) points[node.name] = [...node.coord.point].map(p => [...matrix.multVecMatrix(p)]);
      for (const displacer of node.displacers ?? []) weights[displacer.name] = displacer.weight;
      for (const child of node.children) walk(child, matrix);
    };
    for (const root of humanoid.skeleton ?? humanoid.humanoidBody) walk(root, placed(humanoid));
    played.push({joints, points, weights});
  }
  return played;
}

async function view() {
  const library = path.dirname(require.resolve("x_ite/x_ite.min.js"));
  const chromium = await require("playwright-core").chromium.launch({
    executablePath: process.env.CHROMIUM,
    args: ["--enable-unsafe-swiftshader"],
  });
  try {
    const page = await chromium.newPage({viewport: {width: 400, height: 400}}), complaints = [];
    page.on("console", message => message.type() !== "log" && message.type() !== "info" && complaints.push(message.text()));
    page.on("pageerror", error => complaints.push(String(error)));
    // Every request is answered from disk.
    await page.route("**/*", route => {
      const name = new URL(route.request().url()).pathname;
      if (name === "/") return route.fulfill({contentType: "text/html", body:
        '<body style="margin:0"><script src="/x_ite.min.js"></script>' +
        '<x3d-canvas splashScreen="false" notifications="false" style="width:400px;height:400px">'});
      const found = name.startsWith("/scene.") ? file : path.join(library, name);
      return fs.existsSync(found) ? route.fulfill({path: found}) : route.abort();
    });
    await page.goto("http://viewer.localhost/");
    const played = await page.evaluate(play, [`/scene${path.extname(file)}`, fractions.map(Number)]);
    await page.screenshot({path: picture, timeout: 120000});
    return {played, complaints};
  } finally {
    await chromium.close();
  }
}

({validate, view})[job]().then(result => console.log(JSON.stringify(result)));
