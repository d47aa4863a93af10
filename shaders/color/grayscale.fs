/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Replaces colors with their luma.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of the effect to apply."}
  ]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4(mix(pixel.rgb, vec3(luma(pixel.rgb)), amount), pixel.a);
}
