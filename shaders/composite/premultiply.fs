/*{
  "ISFVSN": "2",
  "DESCRIPTION": "Multiplies colors by alpha, for a shader or a file that expects that.",
  "INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]
}*/
#include "../common/alpha.glsl"

void main() {
  gl_FragColor = premultiply(IMG_THIS_PIXEL(inputImage));
}
