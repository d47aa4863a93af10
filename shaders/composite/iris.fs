/*{
  "ISFVSN": "2",
  "DESCRIPTION": "A transition in which a circle opens.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "What comes next."},
    {"NAME": "progress", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "0 gives the picture, and 1 the layer."},
    {"NAME": "center", "TYPE": "point2D", "DEFAULT": [0.5, 0.5], "MIN": [-1, -1], "MAX": [2, 2],
     "DESCRIPTION": "Where it opens."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.05, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The width of the edge, as a part of the way."}
  ],
  "PASSES": [
    {"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height", "FLOAT": true},
    {}
  ]
}*/
#include "../common/layered.glsl"

vec4 combine(vec4 below, vec4 above) {
  float farthest = length(max(center, 1.0 - center) * RENDERSIZE);
  float away = distance(gl_FragCoord.xy, center * RENDERSIZE) / farthest;
  float front = progress * (1.0 + softness) - 0.5 * softness;
  return mix(above, below, soft_step(away - front, softness));
}
