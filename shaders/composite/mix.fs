/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Fades from the picture to a layer. As a transition, it is a dissolve.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image", "DESCRIPTION": "What it fades to."},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 0.5, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "0 gives the picture, and 1 the layer."}
  ],
  "PASSES": [
    {"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height", "FLOAT": true},
    {}
  ]
}*/
#include "../common/layered.glsl"

vec4 combine(vec4 below, vec4 above) {
  return mix(below, above, amount);
}
