/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Decodes sRGB values to linear light, in which blurs and sums behave as light does.",
  "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4(to_linear(pixel.rgb), pixel.a);
}
