/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Maps one range of values to another, with a gamma between.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "in_black", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "The value that becomes out_black."},
    {"NAME": "in_white", "TYPE": "float", "DEFAULT": 1, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "The value that becomes out_white."},
    {"NAME": "gamma", "TYPE": "float", "DEFAULT": 1, "MIN": 0.1, "MAX": 10,
     "DESCRIPTION": "Above 1, brightens the middle."},
    {"NAME": "out_black", "TYPE": "float", "DEFAULT": 0, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "The darkest result."},
    {"NAME": "out_white", "TYPE": "float", "DEFAULT": 1, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "The brightest result."},
    {"NAME": "clip", "TYPE": "bool", "DEFAULT": true,
     "DESCRIPTION": "Stop at the ends of the range."}
  ]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float span = in_white - in_black;
  vec3 level = (pixel.rgb - in_black) / (abs(span) > 1e-6 ? span : 1e-6);
  level = signed_pow(clip ? clamp(level, 0.0, 1.0) : level, vec3(1.0 / gamma));
  gl_FragColor = vec4(mix(vec3(out_black), vec3(out_white), level), pixel.a);
}
