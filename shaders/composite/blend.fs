/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Lays a layer over a picture, with a blend mode.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image",
     "DESCRIPTION": "Goes on top, stretched to the picture's size."},
    {"NAME": "mode", "TYPE": "long", "DEFAULT": 0,
     "VALUES": [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18],
     "LABELS": ["normal", "add", "multiply", "screen", "difference", "subtract", "divide",
                "darken", "lighten", "overlay", "hard-light", "soft-light", "color-dodge",
                "color-burn", "exclusion", "hue", "saturation", "color", "luminosity"],
     "DESCRIPTION": "As in CSS and PDF. add, subtract and divide are plain arithmetic."},
    {"NAME": "opacity", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Multiplies the layer's alpha."}
  ],
  "PASSES": [
    {"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height", "FLOAT": true},
    {}
  ]
}*/
#include "../common/layered.glsl"

vec3 hard_light(vec3 below, vec3 above) {
  vec3 screened = 1.0 - 2.0 * (1.0 - below) * (1.0 - above);
  return mix(2.0 * below * above, screened, greaterThan(above, vec3(0.5)));
}

vec3 soft_light(vec3 below, vec3 above) {
  vec3 dark = below * (4.0 + below * (16.0 * below - 12.0));
  vec3 lighter = mix(dark, sqrt(abs(below)), greaterThan(below, vec3(0.25))) - below;
  vec3 change = mix(below * (1.0 - below), lighter, greaterThan(above, vec3(0.5)));
  return below + (2.0 * above - 1.0) * change;
}

vec3 dodge(vec3 below, vec3 above) {
  return min(below / max(1.0 - above, 1e-6), 1.0);
}

float least(vec3 color) {
  return min(color.r, min(color.g, color.b));
}

float most(vec3 color) {
  return max(color.r, max(color.g, color.b));
}

// Takes one quality from each color, then weakens the result until it lies within 0 to 1.
vec3 assemble(vec3 hue, vec3 saturation, vec3 luminosity) {
  const vec3 WEIGHTS = vec3(0.3, 0.59, 0.11);
  float gray = dot(luminosity, WEIGHTS);
  vec3 tint = (hue - least(hue)) / max(most(hue) - least(hue), 1e-6);
  tint = (tint - dot(tint, WEIGHTS)) * (most(saturation) - least(saturation));
  vec2 room = vec2(gray, 1.0 - gray) / max(vec2(-least(tint), most(tint)), 1e-6);
  return gray + tint * clamp(min(room.x, room.y), 0.0, 1.0);
}

vec3 blended(vec3 below, vec3 above) {
  if (mode == 0) return above;
  if (mode == 1) return below + above;
  if (mode == 2) return below * above;
  if (mode == 3) return below + above - below * above;
  if (mode == 4) return abs(below - above);
  if (mode == 5) return below - above;
  if (mode == 6) return below / max(above, 1e-4);
  if (mode == 7) return min(below, above);
  if (mode == 8) return max(below, above);
  if (mode == 9) return hard_light(above, below);
  if (mode == 10) return hard_light(below, above);
  if (mode == 11) return soft_light(below, above);
  if (mode == 12) return dodge(below, above);
  if (mode == 13) return 1.0 - dodge(1.0 - below, 1.0 - above);
  if (mode == 14) return below + above - 2.0 * below * above;
  return assemble(mode == 15 || mode == 17 ? above : below,
                  mode == 16 || mode == 17 ? above : below, mode == 18 ? above : below);
}

vec4 combine(vec4 below, vec4 above) {
  vec3 color = blended(unpremultiply(below).rgb, unpremultiply(above).rgb);
  above.rgb = mix(above.rgb, color * above.a, below.a);
  return over(opacity * above, below);
}
