/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Encodes linear light as sRGB values, for display.",
  "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]
}*/
#include "../common/color.glsl"

void main() {
  vec4 pixel = IMG_THIS_PIXEL(inputImage);
  gl_FragColor = vec4(to_srgb(pixel.rgb), pixel.a);
}
