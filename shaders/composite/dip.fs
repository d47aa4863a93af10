/*{
  "ISFVSN": "2",
  "DESCRIPTION": "A transition that fades out to a color, and in from it.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "What comes next."},
    {"NAME": "progress", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "0 gives the picture, and 1 the layer."},
    {"NAME": "color", "TYPE": "color", "DEFAULT": [0, 0, 0, 1],
     "DESCRIPTION": "What shows halfway."}
  ],
  "PASSES": [
    {"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height", "FLOAT": true},
    {}
  ]
}*/
#include "../common/layered.glsl"

vec4 combine(vec4 below, vec4 above) {
  return mix(premultiply(color), progress < 0.5 ? below : above, abs(2.0 * progress - 1.0));
}
