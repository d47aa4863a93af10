/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Fringes edges with color toward the corners, as a cheap lens does.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image",
     "X_REACH": "2 * $distance * (max(abs($center.x - 0.5), abs($center.y - 0.5)) + 0.5)"},
    {"NAME": "distance", "TYPE": "float", "DEFAULT": 3, "MIN": -200, "MAX": 200,
     "X_UNIT": "pixels", "DESCRIPTION": "How far red moves out, and blue in, at the corners."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "The point without fringes."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/weighted.glsl"

vec4 draw() {
  vec2 shift = 2.0 * distance * (gl_FragCoord.xy - center * RENDERSIZE) / length(RENDERSIZE);
  vec4 red = IMG_PIXEL(weighted, gl_FragCoord.xy - shift), green = IMG_THIS_PIXEL(weighted);
  vec4 blue = IMG_PIXEL(weighted, gl_FragCoord.xy + shift);
  return vec4(red.r, green.g, blue.b, max(green.a, max(red.a, blue.a)));
}
