/*{
  "ISFVSN": "2",
  "DESCRIPTION": "A transition in which a soft edge sweeps across.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "What comes next."},
    {"NAME": "progress", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "0 gives the picture, and 1 the layer."},
    {"NAME": "angle", "TYPE": "float", "DEFAULT": 0, "MIN": -360, "MAX": 360,
     "DESCRIPTION": "The direction in which the edge moves, in degrees."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The width of the edge, as a part of the way."}
  ],
  "PASSES": [
    {"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height", "FLOAT": true},
    {}
  ]
}*/
#include "../common/layered.glsl"

vec4 combine(vec4 below, vec4 above) {
  float front = progress * (1.0 + softness) - 0.5 * softness;
  return mix(below, above, soft_step(front - progress_along(direction(angle)), softness));
}
