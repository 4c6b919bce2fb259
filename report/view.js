// Draws the figure of view.c with WebGL, and lets the reader turn it.
const VERTEX_SHADER = `#version 300 es
  layout(location = 0) in vec3 place; layout(location = 1) in vec3 normal; layout(location = 2) in float code;
  uniform vec3 low, size; uniform mat3 axes; uniform vec4 lens;
  out vec3 seen, facing; out float share, coloured;
  void main() {
    seen = (low + place * size) * axes;
    facing = normal * axes;
    coloured = float(code < 1.0);
    share = coloured * code * 255.0 / 254.0;
    gl_Position = vec4(seen.xy * lens.xy, lens.z * seen.z + lens.w, seen.z);
  }`;

const FRAGMENT_SHADER = `#version 300 es
  precision highp float;
  uniform vec3 plain, palette[32]; uniform bool lit; uniform float opacity;
  in vec3 seen, facing; in float share, coloured; out vec4 pixel;
  void main() {
    float at = clamp(share / max(coloured, 1e-3), 0.0, 0.9999) * 31.0;
    vec3 colour = (coloured < 0.5 ? plain : mix(palette[int(at)], palette[int(at) + 1], fract(at))) / 255.0;
    vec3 eye = -normalize(seen), n = faceforward(normalize(facing), -eye, facing);
    float light = 0.25 + 0.3 * dot(n, eye) + 0.58 * max(dot(n, normalize(vec3(-0.35, 0.75, -0.6))), 0.0);
    pixel = vec4(lit ? colour * pow(light, 1.0 / 2.2) : colour, opacity);
  }`;

const along = (a, b, t) => a.map((value, k) => value + t * b[k]);
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unit = a => a.map(value => value / Math.hypot(...a));
const cross = (a, b) => [1, 2, 0].map(k => a[k] * b[(k + 1) % 3] - a[(k + 1) % 3] * b[k]);
const turned = (a, axis, angle) => along(along(a.map(value => value * Math.cos(angle)), cross(axis, a), Math.sin(angle)),
  axis, dot(axis, a) * (1 - Math.cos(angle)));

function uploadLayer(gl, layer) {
  const upload = (target, text) => {
    const letters = atob(text), bytes = new Uint8Array(letters.length).map((_, i) => letters.charCodeAt(i));
    gl.bindBuffer(target, gl.createBuffer());
    gl.bufferData(target, bytes, gl.STATIC_DRAW);
    return bytes.length;
  };
  gl.bindVertexArray(layer.arrays = gl.createVertexArray());
  upload(gl.ARRAY_BUFFER, layer.vertices);
  [[3, gl.UNSIGNED_SHORT, 0], [3, gl.BYTE, 6], [1, gl.UNSIGNED_BYTE, 9]].forEach(([count, type, offset], index) => {
    gl.enableVertexAttribArray(index);
    gl.vertexAttribPointer(index, count, type, true, 10, offset);
  });
  layer.count = upload(gl.ELEMENT_ARRAY_BUFFER, layer.corners) / 4;
}

function showView(figure) {
  const view = JSON.parse(figure.querySelector("script").textContent), canvas = figure.querySelector("canvas");
  const gl = canvas.getContext("webgl2", {preserveDrawingBuffer: true});
  if (!gl) return figure.replaceChildren("The view in 3D needs a browser with WebGL 2.");
  const program = gl.createProgram();
  for (const [kind, text] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, text);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  gl.enable(gl.DEPTH_TEST);
  gl.depthFunc(gl.LEQUAL);
  gl.enable(gl.BLEND);
  gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  const uniform = name => gl.getUniformLocation(program, name);
  const home = along(view.from, view.to, -1);
  let to = view.to, back = home, right, up, isDue = false;

  function draw() {
    const ahead = unit(back).map(value => -value), from = along(to, back, 1), level = cross(ahead, view.up);
    right = Math.hypot(...level) > 1e-6 ? unit(level) : right ?? unit(cross(ahead, [view.up[1], view.up[2], view.up[0]]));
    up = cross(right, ahead);
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    gl.viewport(0, 0, canvas.width, canvas.height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix3fv(uniform("axes"), false, [...right, ...up, ...ahead]);
    gl.uniform4f(uniform("lens"), canvas.height / canvas.width / view.halfHeight, 1 / view.halfHeight, 1,
      -0.04 * Math.hypot(...back));
    for (const layer of view.layers.filter(layer => layer.box.checked).sort((a, b) => b.opacity - a.opacity)) {
      gl.uniform3fv(uniform("low"), along(layer.low, from, -1));
      for (const name of ["size", "plain", "palette"]) gl.uniform3fv(uniform(name), layer[name].flat());
      gl.uniform1i(uniform("lit"), layer.lit);
      gl.uniform1f(uniform("opacity"), layer.opacity);
      gl[layer.hollow ? "enable" : "disable"](gl.CULL_FACE);
      gl.bindVertexArray(layer.arrays);
      // A clear layer first sets only the depth, so that just its nearest triangles are blended in.
      for (const paints of layer.opacity < 1 ? [false, true] : [true]) {
        gl.colorMask(paints, paints, paints, paints);
        gl.drawElements(gl.TRIANGLES, layer.count, gl.UNSIGNED_INT, 0);
      }
    }
    isDue = false;
  }

  function redraw() {
    if (!isDue) requestAnimationFrame(draw);
    isDue = true;
  }

  for (const layer of view.layers) {
    uploadLayer(gl, layer);
    layer.box = Object.assign(document.createElement("input"), {type: "checkbox", checked: true, onchange: redraw});
    figure.querySelector(".layers").appendChild(document.createElement("label")).append(layer.box, layer.name);
  }
  canvas.onpointerdown = event => canvas.setPointerCapture(event.pointerId);
  canvas.onpointermove = event => {
    if (!event.buttons) return;
    const [x, y] = [event.movementX, event.movementY].map(pixels => pixels / canvas.clientHeight);
    if (event.shiftKey || event.buttons > 1) {
      const metres = 2 * view.halfHeight * Math.hypot(...back);
      to = along(along(to, right, -x * metres), up, y * metres);
    } else {
      const elevation = Math.asin(dot(unit(back), view.up)), next = Math.min(Math.max(elevation + 3 * y, -1.55), 1.55);
      back = turned(turned(back, right, elevation - next), view.up, -3 * x);
    }
    redraw();
  };
  canvas.onwheel = event => {
    event.preventDefault();
    back = back.map(value => value * (event.deltaY > 0 ? 1.12 : 1 / 1.12));
    redraw();
  };
  canvas.ondblclick = () => {
    [to, back] = [view.to, home];
    redraw();
  };
  addEventListener("resize", redraw);
  draw();
}

document.querySelectorAll("#view").forEach(showView);
