/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Removes a green or blue screen, and its spill on what is left.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0.7, 0.25, 1],
     "DESCRIPTION": "The screen's color."},
    {"NAME": "tolerance", "TYPE": "float", "DEFAULT": 0.4, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much weaker than the screen a color may be, and still be removed."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.4, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The further range over which it turns opaque."},
    {"NAME": "spill", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of the screen's color to take out of what is left."}
  ]
}*/

float brightness(vec3 rgb) {
  return max(max(rgb.r, rgb.g), max(rgb.b, 0.2));
}

// 1 for the one or two channels that make the screen's hue.
vec3 strong_channels() {
  float low = min(color.r, min(color.g, color.b)), high = max(color.r, max(color.g, color.b));
  return step(mix(low, high, 0.75), color.rgb);
}

// How far all of those channels stand above all of the others.
float excess(vec3 rgb) {
  bvec3 is_strong = bvec3(strong_channels());
  vec3 strong = mix(vec3(1e4), rgb, is_strong), weak = mix(rgb, vec3(-1e4), is_strong);
  float above = min(strong.r, min(strong.g, strong.b)) - max(weak.r, max(weak.g, weak.b));
  return all(is_strong) ? 0.0 : above;
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  // Each is measured against its own brightness, so that shadows on the screen go too.
  float screen = max(excess(color.rgb) / brightness(color.rgb), 1e-3);
  float unlike = 1.0 - excess(pixel.rgb) / brightness(pixel.rgb) / screen;
  float kept = clamp((unlike - tolerance) / max(softness, 1e-6), 0.0, 1.0);
  vec3 cleaned = pixel.rgb - spill * max(excess(pixel.rgb), 0.0) * strong_channels();
  gl_FragColor = vec4(cleaned, pixel.a * kept);
}
