"""The draft's two passes: surfaces to samples, and four samples to a pixel.

A software driver pays for every instruction at every sample, so light is worked out at vertices,
and samples hold the square root of linear light, which takes one instruction where sRGB takes many.
"""

# The stubs of the gpu module have no constructors.
# mypy: disable-error-code="call-arg, arg-type"

from collections.abc import Iterable

import gpu

from ...rig.figure import WIRE_COLOUR
from .lighting import MOST_LAMPS

# The painter fills this in the same order.
_FRAME = f"""
struct Lamp {{ vec4 place; vec4 colour; vec4 back; vec4 cone; }};
struct Frame {{
  mat4 to_clip;
  vec4 eye;        /* w is 0 for an orthographic camera, and xyz then a direction */
  vec4 sky;        /* w: the shoulder of the tone curve */
  vec4 background; /* sRGB and alpha */
  vec4 depths;     /* from the depth buffer to metres: (x * depth + y) / (z * depth + w) */
  vec4 reach;      /* of contact shadows: x and y as shares of the window, z in metres */
  Lamp lamps[{MOST_LAMPS}];
}};
"""

_LIGHT = """
void shine(vec3 place, vec3 normal, vec4 finish, out vec3 diffuse, out vec3 gloss)
{
  vec3 to_eye = normalize(frame.eye.xyz - frame.eye.w * place);
  normal *= inversesqrt(dot(normal, normal) + 1e-30);
  float facing = dot(normal, to_eye);
  normal *= facing < -0.35 ? -1.0 : 1.0; /* the inside of an open mesh */
  float rough = finish.x, grazing = 1.0 - abs(facing);
  diffuse = frame.sky.rgb * (0.85 + 0.15 * normal.z);
  gloss = frame.sky.rgb * (1.0 + 3.0 * grazing * grazing * grazing);
  for (int i = 0; i < LAMPS; i++) {
    vec3 to_lamp = frame.lamps[i].place.xyz - frame.lamps[i].place.w * place;
    float near = inversesqrt(dot(to_lamp, to_lamp) + 1e-6);
    to_lamp *= near;
    vec4 cone = frame.lamps[i].cone;
    float within = clamp((dot(to_lamp, frame.lamps[i].back.xyz) - cone.x) * cone.y, 0.0, 1.0);
    float cosine = max(dot(normal, to_lamp), 0.0);
    vec3 light = frame.lamps[i].colour.rgb * (near * near * within * cosine);
    vec3 midway = to_lamp + to_eye;
    float peak = dot(normal, midway);
    float lobe = peak * peak / (dot(midway, midway) + 1e-6) * (rough - 1.0) + 1.0;
    diffuse += light;
    gloss += light * (0.3 * rough / (lobe * lobe));
  }
  diffuse = mix(diffuse, vec3(1.0), finish.z);
  gloss *= finish.y;
}
"""

_SURFACE_VERTEX = """
void main()
{
  gl_Position = frame.to_clip * vec4(place, 1.0);
#ifdef IMAGE
  spot = uv;
#endif
#ifdef EDGES
  vec3 to_eye = normalize(frame.eye.xyz - frame.eye.w * place);
  gl_Position = frame.to_clip * vec4(place + 0.04 * frame.reach.z * to_eye, 1.0);
#elif defined(COARSE)
  at = place; facing = normal; own_colour = colour; own_finish = finish;
#else
  vec3 diffuse;
  shine(place, normal, finish, diffuse, sheen);
  lit = diffuse * colour;
#endif
}
"""

_SURFACE_FRAGMENT = """
void main()
{
#ifdef EDGES
  vec3 lit = vec3 WIRE_COLOUR, sheen = vec3(0.0);
#elif defined(COARSE)
  vec3 lit, sheen;
  shine(at, facing, own_finish, lit, sheen);
  lit *= own_colour;
#endif
  vec3 light = lit;
#ifdef IMAGE
  vec4 texel = textureLod(image, fract(spot), 0.0);
#  ifdef CUT_OUT
  if (texel.a < 0.5) { discard; }
#  endif
  light *= texel.rgb * (texel.rgb * (texel.rgb * 0.3053 + 0.6822) + 0.0125); /* from sRGB */
#endif
  light += sheen;
#ifdef TONED
  light /= light + frame.sky.w;
#endif
  result = vec4(sqrt(max(light, 0.0)), 1.0);
}
"""

_WHOLE_PICTURE = """
void main()
{
  spot = corner * 0.5 + 0.5;
  gl_Position = vec4(corner, 0.0, 1.0);
}
"""

# A surface darkens where something stands clear in front of it close by. That is what parts a
# finger from its neighbour and a hand from the face. The taps lean upwards, where light comes from.
_RESOLVE = """
vec2 hidden(vec2 own, float metres, vec2 way)
{
  float other = textureLod(depth, spot + way * frame.reach.xy, 0.0).r;
  return clamp((own - other) * (metres * inversesqrt(dot(way, way))) - 0.6, 0.0, 1.0);
}

float contact()
{
  ivec2 pixel = ivec2(gl_FragCoord.xy);
  vec2 odd = vec2(pixel & 1) - 0.5, quarter = 0.5 / vec2(textureSize(depth, 0));
  vec2 own = vec2(textureLod(depth, spot - quarter, 0.0).r, textureLod(depth, spot + quarter, 0.0).r);
  float nearer = min(own.x, own.y), w = frame.depths.z * nearer + frame.depths.w;
  float metres = (frame.depths.x * frame.depths.w - frame.depths.y * frame.depths.z) / (w * w);
  metres *= 0.8 / frame.reach.z;
  own = mix(own, vec2(nearer), step(1.0, own)); /* the background takes no shadow */
  /* Each pixel of a square of four looks elsewhere. They share, unless an edge parts them. */
  vec2 way = vec2(odd.x + 0.4 * odd.y, odd.y - 0.4 * odd.x), across = vec2(-way.y, way.x);
  vec2 shade = 0.18 * hidden(own, metres, 0.3 * way)
             + 0.16 * hidden(own, metres, 0.5 * across + vec2(0.0, -0.05))
             + 0.16 * hidden(own, metres, -0.75 * way + vec2(0.03, -0.12))
             + 0.14 * hidden(own, metres, vec2(-1.0, -0.7) * across + vec2(0.1, -0.45));
  float wide = 0.5 * (shade.x + shade.y);
  wide -= dFdx(wide) * odd.x * step(abs(dFdx(nearer)) * metres, 0.4);
  wide -= dFdy(wide) * odd.y * step(abs(dFdy(nearer)) * metres, 0.4);
  /* These are the same for every pixel, so that they draw a clean line along an edge.
     None looks straight down, between two samples, where rounding would choose and make stripes. */
  float line = min(0.09, 5.0 * quarter.x / frame.reach.x);
  shade = hidden(own, metres, line * vec2(1.0, -0.5)) + hidden(own, metres, line * vec2(-1.0, -0.5))
        + hidden(own, metres, line * vec2(0.01, 0.9));
  return 1.0 - (1.0 - 1.25 * wide) * (1.0 - 0.085 * (shade.x + shade.y));
}

void main()
{
  vec4 mean = textureLod(samples, spot, 0.0); /* between four of them */
  vec3 light = mean.rgb / max(mean.a, 1e-3);
  /* Shadow is a little warm, as light that has been through skin is. */
  light *= light * max(1.0 - contact() * vec3(0.92, 1.03, 1.08), 0.0);
  vec3 root = sqrt(light), fourth = sqrt(root); /* sRGB to within a step, without pow */
  vec3 shown = max(0.662002687 * root + 0.684122060 * fourth - 0.323583601 * sqrt(fourth)
                   - 0.0225411470 * light, 0.0);
  float behind = frame.background.a * (1.0 - mean.a);
  float alpha = mean.a + behind;
  result = vec4((shown * mean.a + frame.background.rgb * behind) / max(alpha, 1e-3), alpha);
}
"""

Named = Iterable[tuple[str, str]]  # types and names


def _shader(
    vertex: str, fragment: str, inputs: Named, passed: Named, samplers: Iterable[str]
) -> gpu.types.GPUShader:
    info, between = gpu.types.GPUShaderCreateInfo(), gpu.types.GPUStageInterfaceInfo("between")
    info.typedef_source(_FRAME)
    info.uniform_buf(0, "Frame", "frame")
    for slot, (kind, name) in enumerate(inputs):
        info.vertex_in(slot, kind, name)
    for kind, name in passed:
        between.smooth(kind, name)
    if passed:
        info.vertex_out(between)
    for slot, name in enumerate(samplers):
        info.sampler(slot, "FLOAT_2D", name)
    info.fragment_out(0, "VEC4", "result")
    info.vertex_source(vertex)
    info.fragment_source(fragment)
    return gpu.shader.create_from_info(info)


def surface(lamps: int, *features: str) -> gpu.types.GPUShader:
    """The features are IMAGE, CUT_OUT, TONED, EDGES, and COARSE, which lights every sample."""
    defined = f"LAMPS {lamps}", f"WIRE_COLOUR {WIRE_COLOUR}", *features
    head = "".join(f"#define {name}\n" for name in defined) + _LIGHT
    inputs = [("VEC3", "place")]
    passed = [("VEC3", "lit"), ("VEC3", "sheen")]
    if "EDGES" in features:
        passed = []
    else:
        inputs += [("VEC3", "normal"), ("VEC3", "colour"), ("VEC4", "finish")]
        if "COARSE" in features:
            passed = [("VEC3", name) for name in ("at", "facing", "own_colour")]
            passed += [("VEC4", "own_finish")]
    if "IMAGE" in features:
        inputs, passed = [*inputs, ("VEC2", "uv")], [*passed, ("VEC2", "spot")]
    samplers = ["image"] * ("IMAGE" in features)
    return _shader(head + _SURFACE_VERTEX, head + _SURFACE_FRAGMENT, inputs, passed, samplers)


def resolve() -> gpu.types.GPUShader:
    samplers = ["samples", "depth"]
    return _shader(_WHOLE_PICTURE, _RESOLVE, [("VEC2", "corner")], [("VEC2", "spot")], samplers)
