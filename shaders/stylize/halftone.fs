/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Prints the picture in dots of ink.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "size", "TYPE": "float", "DEFAULT": 6, "MIN": 2, "MAX": 256, "X_UNIT": "pixels",
     "DESCRIPTION": "The distance between dots."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 45, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "The angle of the black screen, in degrees."},
    {"NAME": "inks", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1], "LABELS": ["cmyk", "black"],
     "DESCRIPTION": "Four screens at different angles, or one."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/math.glsl"

// How much of this pixel one screen leaves bare, to show a tone.
float paper(float tone, float turned) {
  vec2 at = turn(gl_FragCoord.xy, direction(-angle - turned)) / size;
  vec2 waves = cos(TURN * fract(at));
  float height = 0.5 * (waves.x + waves.y);
  // Nearly the part of a cell that lies below this height, so that tones are kept.
  float level = 0.5 + height * (0.5 + 0.27 * (1.0 - abs(height)));
  float width = min(2.0 / size, 1.0);
  float bare = clamp(0.5 + (tone - level) / width, 0.0, 1.0);
  // Paper stays clean and solid ink stays solid, although the dots' edges are soft.
  return mix(tone, bare, clamp(2.0 * min(tone, 1.0 - tone) / width, 0.0, 1.0));
}

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 color = clamp(pixel.rgb, 0.0, 1.0);
  float lightest = max(color.r, max(color.g, color.b));
  // Black ink joins in only for dark tones, which keeps the others clean.
  float key = inks == 0 ? min(2.0 * lightest, 1.0) : luma(color);
  vec3 rest = color / max(key, 1e-4);
  vec3 tints = vec3(paper(rest.r, -30.0), paper(rest.g, 30.0), paper(rest.b, -45.0));
  gl_FragColor = vec4(paper(key, 0.0) * (inks == 0 ? tints : vec3(1.0)), pixel.a);
}
