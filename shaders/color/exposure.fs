/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Multiplies the light, as a camera's exposure does.",
  "INPUTS": [
    {"NAME": "inputImage", "TYPE": "image"},
    {"NAME": "stops", "TYPE": "float", "DEFAULT": 0, "MIN": -16, "MAX": 16,
     "DESCRIPTION": "Each stop doubles the light."}
  ]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4(to_srgb(to_linear(pixel.rgb) * exp2(stops)), pixel.a);
}
