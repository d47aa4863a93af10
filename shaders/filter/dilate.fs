/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Grows bright and opaque parts: each channel takes the greatest value in a square.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image", "X_FILTER": "nearest", "X_REACH": "$radius"},
    {"NAME": "radius", "TYPE": "long", "DEFAULT": 1, "MIN": 0, "MAX": 500, "X_UNIT": "pixels",
     "DESCRIPTION": "The pixels on each side of the middle one."},
    {"NAME": "alpha_only", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Change only the matte, and keep the colors that show."}
  ],
  "PASSES": [{"TARGET": "rows", "X_FILTER": "nearest"}, {}]
}*/
#include "../common/morphology.glsl"

vec4 extreme(vec4 a, vec4 b) {
  return max(a, b);
}
