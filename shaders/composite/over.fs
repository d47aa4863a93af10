/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Lays a layer over a picture, by its alpha.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "layer", "TYPE": "image",
     "DESCRIPTION": "Goes on top, stretched to the picture's size."},
    {"NAME": "opacity", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "Multiplies the layer's alpha."}
  ],
  "PASSES": [
    {"TARGET": "weighted", "WIDTH": "$layer.width", "HEIGHT": "$layer.height", "FLOAT": true},
    {}
  ]
}*/
#include "../common/layered.glsl"

vec4 combine(vec4 below, vec4 above) {
  return over(opacity * above, below);
}
