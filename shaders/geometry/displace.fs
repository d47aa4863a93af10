/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Reads each pixel from a place that a map's red and green shift it to.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "map", "TYPE": "image", "DESCRIPTION": "Red shifts along x, and green along y."},
    {"NAME": "distance", "TYPE": "float", "DEFAULT": 20, "MIN": -4000, "MAX": 4000,
     "X_UNIT": "pixels", "DESCRIPTION": "The shift for a map value that is 1 above neutral."},
    {"NAME": "neutral", "TYPE": "float", "DEFAULT": 0.5, "MIN": -1, "MAX": 1,
     "DESCRIPTION": "The map value that shifts nothing."},
    {"NAME": "edge", "TYPE": "long", "DEFAULT": 1, "VALUES": [0, 1, 2, 3],
     "LABELS": ["transparent", "clamp", "repeat", "mirror"],
     "DESCRIPTION": "What lies beyond the picture's edges."}
  ],
  "PASSES": [{"TARGET": "weighted"}, {}]
}*/
#include "../common/edge.glsl"
#include "../common/weighted.glsl"

vec4 draw() {
  vec4 push = IMG_THIS_PIXEL(map);
  return sample_with_edge(gl_FragCoord.xy + distance * (push.rg - neutral) * push.a, 1.0);
}
