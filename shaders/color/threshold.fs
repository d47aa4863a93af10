/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Gives white where the luma reaches a level, and black elsewhere.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "level", "TYPE": "float", "DEFAULT": 0.5, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "The luma that divides black from white."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "The range of luma over which black turns to white."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/math.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4(vec3(soft_step(luma(pixel.rgb) - level, softness)), pixel.a);
}
