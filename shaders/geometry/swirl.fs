/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Twists the picture around a point.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 180, "MIN": -1440, "MAX": 1440,
     "DESCRIPTION": "Degrees of twist at the center."},
    {"NAME": "radius", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0.01, "MAX": 4,
     "DESCRIPTION": "Where the twist ends, as a part of the height."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "The middle of the twist."},
    {"NAME": "edge", "TYPE": "long", "DEFAULT": 3, "VALUES": [0, 1, 2, 3],
     "LABELS": ["transparent", "clamp", "repeat", "mirror"],
     "DESCRIPTION": "What lies beyond the picture's edges."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/warp.glsl"

vec2 source(vec2 xy) {
  vec2 pivot = center * RENDERSIZE, away = xy - pivot;
  float near = max(1.0 - length(away) / (radius * RENDERSIZE.y), 0.0);
  return pivot + turn(away, direction(-angle * near * near));
}
