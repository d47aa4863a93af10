/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Adds or removes the bulge of a lens: radius r shows what was at r (1 + k1 r^2 + k2 r^4).",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "k1", "TYPE": "float", "DEFAULT": 0.2, "MIN": -2, "MAX": 2,
     "DESCRIPTION": "Above 0 gives a barrel, and below 0 removes one. r is 1 in the corners."},
    {"NAME": "k2", "TYPE": "float", "DEFAULT": 0, "MIN": -2, "MAX": 2,
     "DESCRIPTION": "The same, mostly near the corners."},
    {"NAME": "scale", "TYPE": "float", "DEFAULT": 1, "MIN": 0.1, "MAX": 10,
     "DESCRIPTION": "Enlarges the result, to hide its edges."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "The lens's axis."},
    {"NAME": "edge", "TYPE": "long", "DEFAULT": 0, "VALUES": [0, 1, 2, 3],
     "LABELS": ["transparent", "clamp", "repeat", "mirror"],
     "DESCRIPTION": "What lies beyond the picture's edges."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/warp.glsl"

vec2 source(vec2 xy) {
  vec2 pivot = center * RENDERSIZE, away = (xy - pivot) / scale;
  float square = 4.0 * dot(away, away) / dot(RENDERSIZE, RENDERSIZE);
  return pivot + away * (1.0 + square * (k1 + square * k2));
}
