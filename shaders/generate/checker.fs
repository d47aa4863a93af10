/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Draws a checkerboard, from the top left.",
  "INPUTS": [
    {"NAME": "size", "TYPE": "float", "DEFAULT": 64, "MIN": 1, "MAX": 4096, "X_UNIT": "pixels",
     "DESCRIPTION": "The side of a square."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0.8, 0.8, 0.8, 1],
     "DESCRIPTION": "The first square's color."},
    {"NAME": "background", "TYPE": "color", "DEFAULT": [0.4, 0.4, 0.4, 1],
     "DESCRIPTION": "The other color."}
  ]
}*/
#include "../common/alpha.glsl"

// Of a wave that is 1 and -1 on alternate squares. Its rise over a pixel is the pixel's mean.
vec2 integral(vec2 at) {
  return size - abs(mod(at, 2.0 * size) - size);
}

void main() {
  vec2 at = vec2(gl_FragCoord.x, RENDERSIZE.y - gl_FragCoord.y);
  vec2 sides = integral(at + 0.5) - integral(at - 0.5);
  gl_FragColor = crossfade(background, color, 0.5 + 0.5 * sides.x * sides.y);
}
