/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Makes dark parts transparent.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "level", "TYPE": "float", "DEFAULT": 0.2, "MIN": -1, "MAX": 2,
     "DESCRIPTION": "The luma that is half transparent."},
    {"NAME": "softness", "TYPE": "float", "DEFAULT": 0.1, "MIN": 0, "MAX": 2,
     "DESCRIPTION": "The range of luma over which it turns opaque."},
    {"NAME": "invert", "TYPE": "bool", "DEFAULT": false,
     "DESCRIPTION": "Keep what would be removed, and remove the rest."}
  ]
}*/
#include "../common/color.glsl"
#include "../common/math.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  float kept = soft_step(luma(pixel.rgb) - level, softness);
  gl_FragColor = vec4(pixel.rgb, pixel.a * (invert ? 1.0 - kept : kept));
}
