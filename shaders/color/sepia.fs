/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Gives the brown tones of an old print.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "amount", "TYPE": "float", "DEFAULT": 1, "MIN": 0, "MAX": 1,
     "DESCRIPTION": "How much of the effect to apply."}
  ]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  vec3 toned = signed_pow(vec3(luma(pixel.rgb)), vec3(0.78, 1.0, 1.35));
  gl_FragColor = vec4(mix(pixel.rgb, toned, amount), pixel.a);
}
