/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Scales, turns and moves the picture within its frame.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.01, "MAX": 100,
     "DESCRIPTION": "Multiplies the size."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": -3600, "MAX": 3600,
     "DESCRIPTION": "Degrees to turn."},
    {"NAME": "offset", "TYPE": "point2D", "DEFAULT": [0, 0], "MIN": [-16384, -16384],
     "MAX": [16384, 16384], "X_UNIT": "pixels", "DESCRIPTION": "How far to move, in pixels."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "The point to scale and turn around."},
    {"NAME": "edge", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3],
     "LABELS": ["transparent", "clamp", "repeat", "mirror"],
     "DESCRIPTION": "What lies beyond the picture's edges."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/warp.glsl"

vec2 source(vec2 xy) {
  vec2 pivot = center * RENDERSIZE;
  return pivot + turn(xy - offset - pivot, direction(-angle)) / scale;
}
